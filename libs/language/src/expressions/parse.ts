import type { Ast, BinaryOperator } from './ast';
import { ExpressionSyntaxError, tokenize, type Token } from './tokens';

const MAX_DEPTH = 64;

/** Loosest binding first. Each level maps what authors write to the operator that it means. */
const LEVELS: [string[], BinaryOperator][][] = (
  [
    { OR: 'OR', '||': 'OR' },
    { AND: 'AND', '&&': 'AND' },
    {
      '==': '==',
      '!=': '!=',
      '<': '<',
      '<=': '<=',
      '>': '>',
      '>=': '>=',
      IN: 'IN',
      in: 'IN',
      'NOT IN': 'NOT IN',
      'not in': 'NOT IN',
      contains: 'contains',
      matches: 'matches',
      MATCHES: 'matches',
      startsWith: 'startsWith',
      endsWith: 'endsWith',
    },
    { '+': '+', '-': '-' },
    { '*': '*', '/': '/', '%': '%' },
  ] as Record<string, BinaryOperator>[]
).map((level) => Object.entries(level).map(([spelling, operator]) => [spelling.split(' '), operator]));

const CONSTANTS = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);
const COMPARISON_LEVEL = 2;
const OPERATOR_WORDS = new Set(['AND', 'OR', 'NOT', 'IS', 'IN', 'IMPLIES']);

class Parser {
  private at = 0;
  private depth = 0;
  private readonly end: Token;

  constructor(
    private readonly tokens: Token[],
    length: number,
  ) {
    this.end = { kind: 'end', text: '', offset: length };
  }

  whole(): Ast {
    const ast = this.expression();
    if (this.peek().kind !== 'end') throw this.unexpected();
    return ast;
  }

  private peek(ahead = 0): Token {
    return this.tokens[this.at + ahead] ?? this.end;
  }

  private eat(...texts: string[]): boolean {
    const found = texts.every(
      (text, ahead) => this.peek(ahead).text === text && this.peek(ahead).kind !== 'string',
    );
    if (found) this.at += texts.length;
    return found;
  }

  private expect(text: string): void {
    if (!this.eat(text))
      throw new ExpressionSyntaxError(`${text} is missing`, this.peek().offset, `Add the ${text}.`);
  }

  private unexpected(): ExpressionSyntaxError {
    const { kind, text, offset } = this.peek();
    if (kind === 'end')
      return new ExpressionSyntaxError('it ends too soon', offset, 'Add the missing value.');
    const miscased = kind === 'word' && !OPERATOR_WORDS.has(text) && OPERATOR_WORDS.has(text.toUpperCase());
    return new ExpressionSyntaxError(
      `${text} is unexpected`,
      offset,
      miscased ? 'Write AND, OR, NOT and IS SET in upper case.' : undefined,
    );
  }

  private nested(read: () => Ast): Ast {
    if (++this.depth > MAX_DEPTH)
      throw new ExpressionSyntaxError(`it is nested more than ${MAX_DEPTH} deep`, this.peek().offset);
    const ast = read();
    this.depth--;
    return ast;
  }

  private expression(): Ast {
    return this.nested(() => {
      const test = this.binary(0);
      if (this.eat('IMPLIES')) {
        const left: Ast = { type: 'unary', operator: 'NOT', operand: test };
        return { type: 'binary', operator: 'OR', left, right: this.expression() };
      }
      if (!this.eat('?')) return test;
      const yes = this.binary(0);
      this.expect(':');
      return { type: 'choice', test, yes, no: this.expression() };
    });
  }

  private binary(level: number): Ast {
    const operators = LEVELS[level];
    if (!operators) return this.unary();
    let left = this.binary(level + 1);
    for (let count = 0; ; count++) {
      const { offset } = this.peek();
      const operator = operators.find(([spelling]) => this.eat(...spelling))?.[1];
      if (!operator) return left;
      if (count && level === COMPARISON_LEVEL)
        throw new ExpressionSyntaxError('comparisons do not chain', offset, 'Write a < b AND b < c.');
      left = { type: 'binary', operator, left, right: this.binary(level + 1) };
    }
  }

  private unary(): Ast {
    const operator = this.eat('NOT') || this.eat('!') ? 'NOT' : this.eat('-') ? '-' : undefined;
    if (operator) return { type: 'unary', operator, operand: this.nested(() => this.unary()) };
    const operand = this.member();
    const test = (['IS SET', 'IS NOT SET', 'is_number'] as const).find((words) =>
      this.eat(...words.split(' ')),
    );
    return test ? { type: 'unary', operator: test, operand } : operand;
  }

  private member(): Ast {
    let ast = this.primary();
    for (;;) {
      if (this.eat('[')) {
        ast = { type: 'member', of: ast, key: this.expression() };
        this.expect(']');
      } else if (this.eat('.')) ast = this.dotted(ast);
      else return ast;
    }
  }

  private dotted(of: Ast): Ast {
    const { kind, text } = this.peek();
    if (kind !== 'word' && kind !== 'number') throw this.unexpected();
    this.at++;
    if (this.eat('(')) {
      const args = this.sequence(')', () => this.expression());
      const builtIn = of.type === 'path' && of.path.join('.') === 'abl';
      return builtIn
        ? { type: 'call', name: `abl.${text}`, method: false, args }
        : { type: 'call', name: text, method: true, args: [of, ...args] };
    }
    // "rows.0.1" reaches here as the number 0.1.
    const keys = text.split('.');
    if (of.type === 'path') return { type: 'path', path: [...of.path, ...keys] };
    return keys.reduce<Ast>(
      (inner, value) => ({ type: 'member', of: inner, key: { type: 'literal', value } }),
      of,
    );
  }

  private primary(): Ast {
    if (this.eat('[')) return { type: 'list', items: this.sequence(']', () => this.expression()) };
    if (this.eat('{')) return { type: 'map', entries: this.sequence('}', () => this.entry()) };
    if (this.eat('(')) {
      const inner = this.expression();
      this.expect(')');
      return inner;
    }
    const { kind, text } = this.peek();
    if (kind === 'symbol' || kind === 'end' || (kind === 'word' && OPERATOR_WORDS.has(text)))
      throw this.unexpected();
    this.at++;
    if (kind !== 'word') return { type: 'literal', value: kind === 'number' ? Number(text) : text };
    if (this.eat('('))
      return { type: 'call', name: text, method: false, args: this.sequence(')', () => this.expression()) };
    const constant = CONSTANTS.get(text.toLowerCase());
    return constant === undefined ? { type: 'path', path: [text] } : { type: 'literal', value: constant };
  }

  private entry(): [string, Ast] {
    const { kind, text } = this.peek();
    if (kind !== 'word' && kind !== 'string') throw this.unexpected();
    this.at++;
    this.expect(':');
    return [text, this.expression()];
  }

  private sequence<T>(closer: string, read: () => T): T[] {
    const items: T[] = [];
    while (!this.eat(closer)) {
      items.push(read());
      if (this.eat(',')) continue;
      this.expect(closer);
      break;
    }
    return items;
  }
}

export function parseExpression(source: string): Ast | ExpressionSyntaxError {
  try {
    return new Parser(tokenize(source), source.length).whole();
  } catch (error) {
    if (error instanceof ExpressionSyntaxError) return error;
    throw error;
  }
}
