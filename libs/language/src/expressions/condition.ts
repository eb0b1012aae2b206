import type { Range, Report } from '../diagnostic';
import type { Reader } from '../source/keys';
import type { Node } from '../source/outline';
import { isQuoted, unquote, withoutComment } from '../source/quotes';
import { linesOf } from '../source/scalars';
import { nodesOf, type Ast } from './ast';
import { compileExpression, type Expression } from './compile';
import { parseExpression } from './parse';
import { reportSyntax } from './syntax-error';
import { ExpressionSyntaxError } from './tokens';

/** A `WHEN`: a part that code decides, a part in plain words that a model judges, or both. Both must hold. */
export interface Condition {
  source: string;
  range: Range;
  test?: Expression;
  prose?: string;
}

const OPERATOR = /[=<>]|&&|\|\||\b(AND|OR|NOT|IS|IN)\b/;
/** Unquoted, these are a slip in an expression sooner than a sentence. */
const MISCASED = /^[\p{L}\p{N}_.]+ is (not )?set\b/iu;

const conjunctsOf = (ast: Ast): Ast[] =>
  ast.type === 'binary' && ast.operator === 'AND'
    ? [...conjunctsOf(ast.left), ...conjunctsOf(ast.right)]
    : [ast];

const proseOf = (ast: Ast): string | undefined =>
  ast.type === 'literal' && typeof ast.value === 'string' ? ast.value : undefined;

/** Text under `OR` or `NOT` would count as true, with nobody having judged it. */
const hasLooseProse = (ast: Ast): boolean =>
  nodesOf(ast).some((node) =>
    node.type === 'unary'
      ? node.operator === 'NOT' && proseOf(node.operand) !== undefined
      : node.type === 'binary' &&
        ['AND', 'OR'].includes(node.operator) &&
        (proseOf(node.left) ?? proseOf(node.right)) !== undefined,
  );

export function compileCondition(written: string, range: Range, report: Report): Condition {
  const quoted = isQuoted(written);
  const source = unquote(written);
  const parsed = parseExpression(['*', 'always'].includes(source) ? 'true' : source);
  if (parsed instanceof ExpressionSyntaxError) {
    const isProse =
      /\p{L}\s+\S/u.test(source) && !OPERATOR.test(source) && (quoted || !MISCASED.test(source));
    if (isProse) return { source, range, prose: source };
    return {
      source,
      range,
      test: compileExpression(reportSyntax(parsed, range, report), source, range, report),
    };
  }
  if (quoted && parsed.type === 'path') return { source, range, prose: source };

  const conjuncts = conjunctsOf(parsed);
  const code = conjuncts.filter((part) => proseOf(part) === undefined);
  if (code.some(hasLooseProse)) {
    report.error(
      'PLAIN_ENGLISH_CONDITION',
      range,
      'Quoted text stands alone under OR or NOT, where no model judges it.',
      'Repeat the comparison, as in a == "x" OR a == "y". Join plain words with AND, or give them an entry of their own.',
    );
    return {
      source,
      range,
      test: compileExpression({ type: 'literal', value: false }, source, range, report),
    };
  }
  const test = code.length
    ? code.reduce((left, right) => ({ type: 'binary', operator: 'AND', left, right }))
    : undefined;
  const prose = conjuncts.flatMap((part) => proseOf(part) ?? []).join(', and ');
  return {
    source,
    range,
    test: test && compileExpression(test, source, range, report),
    prose: prose || undefined,
  };
}

export function readCondition(node: Node, report: Report): Condition {
  const stray = node.children.find((child) => child.key);
  if (stray)
    report.error(
      'UNEXPECTED_INDENT',
      stray.range,
      `${stray.key} is indented under a condition.`,
      `Line it up with ${node.key}.`,
    );
  else if (node.value && node.children.length) {
    report.warn(
      'ROUTE_WHEN_MULTILINE_JOINED',
      node.range,
      'This condition spans lines, which are joined with a space.',
      `Write "${node.key}: >" and the condition below it.`,
    );
  }
  // A // comment ends with its line, so it goes before the lines are joined.
  const lines = (stray ? [node.value] : linesOf(node)).map((line) => withoutComment(line, '//'));
  return compileCondition(lines.join(' ').trim(), node.valueRange, report);
}

/** For places where only code may decide; prose there is the error `code`. */
export const readTest =
  (code = 'PLAIN_ENGLISH_CONDITION'): Reader<Expression> =>
  (node, report) => {
    const { source, range, test, prose } = readCondition(node, report);
    if (test && !prose) return test;
    report.error(
      code,
      range,
      `${node.key} here must be an expression; no model judges it.`,
      'Test a variable, such as order_id IS SET.',
    );
    return compileExpression({ type: 'literal', value: false }, source, range, report);
  };
