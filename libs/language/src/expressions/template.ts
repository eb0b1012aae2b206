import { didYouMean, type Range, type Report } from '../diagnostic';
import { Keys, type Reader } from '../source/keys';
import { below, type Node } from '../source/outline';
import { splitOutside } from '../source/quotes';
import { readText } from '../source/scalars';
import type { Ast } from './ast';
import { compileExpression, type Expression } from './compile';
import { capped, MAX_TEXT } from './limits';
import { parseExpression } from './parse';
import { ExpressionSyntaxError } from './tokens';
import { isMap, isTruthy, textOf, valueAt, type Scope, type Value, type Values } from './values';

export interface Template {
  source: string;
  range: Range;
  reads: string[];
  /**
   * Inserted text is never scanned again, so a customer's `{{ }}` stays text.
   * With `keepUnset`, as in a model's prompt, a placeholder with no value stays as written.
   */
  render(scope: Scope, keepUnset?: boolean): string;
}

interface Block {
  kind: string;
  subject?: Expression;
  body: Part[];
  otherwise?: Part[];
}

type Part = string | Block | { written: string; value: Expression };

const MAX_NESTING = 16;
const MAX_STEPS = 100_000;
const FILTERS = ['upper', 'lower', 'trim'];
const LOOP_NAMES = /^(this|@index|@first|@last)(\.|$)/;
const TAG = /\{\{((?:(?!\{\{).)*?)\}\}/s;
/** A block's tag on a line of its own leaves no blank line behind. */
const LONE_TAG = /^[ \t]*(\{\{(?:[#/][^{}\n]*|else)\}\})[ \t]*(?:\n|$)/gm;

/** An expression, the helper `add a b`, or either of them through `| filter`s. */
function parsePlaceholder(source: string): Ast | ExpressionSyntaxError {
  const [subject = '', ...filters] = source.includes('||') ? [source] : splitOutside(source, '|');
  const unknown = filters.find((filter) => !FILTERS.includes(filter));
  if (unknown !== undefined)
    return new ExpressionSyntaxError(`"${unknown}" is not a filter`, 0, `Use one of: ${FILTERS.join(', ')}.`);
  const plain = subject.replace(/^add\s+([\w@.-]+)\s+([\w@.-]+)$/, 'ADD($1, $2)');
  return parseExpression(filters.reduce((inner, filter) => `${filter.toUpperCase()}(${inner})`, plain));
}

function parseTemplate(source: string, range: Range, report: Report): { parts: Part[]; reads: string[] } {
  const root: Block = { kind: '', body: [] };
  const open = [root];
  const reads: string[] = [];
  const fail = (message: string, hint: string): void =>
    report.error('INVALID_TEMPLATE', range, message, hint);
  const expressionOf = (text: string): Expression | undefined => {
    const ast = parsePlaceholder(text);
    if (ast instanceof ExpressionSyntaxError) {
      fail(
        `{{${text}}} cannot be read: ${ast.message}.`,
        ast.hint ?? 'Write a variable between the braces, such as {{order_id}}.',
      );
      return undefined;
    }
    const expression = compileExpression(ast, text, range, report);
    reads.push(...expression.reads.filter((path) => !LOOP_NAMES.test(path)));
    return expression;
  };

  for (const [index, piece] of source.replace(LONE_TAG, '$1').split(TAG).entries()) {
    const block = open.at(-1) ?? root;
    const parts = block.otherwise ?? block.body;
    const tag = piece.trim();
    if (index % 2 === 0) {
      if (piece.includes('{{'))
        report.warn(
          'INVALID_TEMPLATE',
          range,
          'A {{ has no closing }}, so the customer would see it.',
          'Close the placeholder.',
        );
      if (piece) parts.push(piece);
    } else if (tag.startsWith('#')) {
      const [, kind = '', subject = ''] = /^#(\w*)\s*(.*)$/s.exec(tag) ?? [];
      if (!['if', 'unless', 'each'].includes(kind))
        fail(`{{#${kind}}} is not a block.`, 'Use #if, #unless or #each.');
      if (open.length > MAX_NESTING) {
        fail(`Blocks are nested more than ${MAX_NESTING} deep.`, 'Close each block that is opened.');
        return { parts: [], reads };
      }
      const inner = { kind, subject: expressionOf(subject), body: [] };
      parts.push(inner);
      open.push(inner);
    } else if (tag === 'else' && block !== root && !block.otherwise) block.otherwise = [];
    else if (tag === `/${block.kind}` && block !== root) open.pop();
    else if (tag === 'else' || tag.startsWith('/'))
      fail(
        `{{${tag}}} belongs to no open block.`,
        'Close blocks in the reverse of the order that opened them.',
      );
    else {
      const value = expressionOf(tag);
      if (value) parts.push({ written: `{{${piece}}}`, value });
    }
  }
  for (const { kind } of open.slice(1)) fail(`{{#${kind}}} is never closed.`, `Add {{/${kind}}}.`);
  return { parts: root.body, reads };
}

function itemScope(outer: Scope, items: Value[], index: number): Scope {
  const item = items[index] ?? null;
  const loop: Values = {
    this: item,
    '@index': index,
    '@first': index === 0,
    '@last': index === items.length - 1,
  };
  return {
    now: () => outer.now(),
    random: () => outer.random(),
    read(path) {
      const holder = [loop, item].find((each) => isMap(each) && Object.hasOwn(each, path[0] ?? ''));
      return holder ? valueAt(holder, path) : outer.read(path);
    },
  };
}

function renderParts(all: Part[], outermost: Scope, keepUnset: boolean): string {
  // Joined at the end, since a concatenated string sends JSON.stringify down its slow path.
  const pieces: string[] = [];
  let [length, steps] = [0, 0];
  const write = (piece: string): void => {
    pieces.push(piece);
    length += piece.length;
  };
  // Loops within loops multiply, so both the text and the work have a limit.
  const isSpent = (): boolean => length >= MAX_TEXT || ++steps > MAX_STEPS;
  const walk = (parts: Part[], scope: Scope): void => {
    for (const part of parts) {
      if (isSpent()) return;
      if (typeof part === 'string') write(part);
      else if ('value' in part) {
        const value = part.value.evaluate(scope);
        write(value == null && keepUnset ? part.written : textOf(value));
      } else {
        const subject = part.subject?.evaluate(scope);
        const items = Array.isArray(subject) ? subject : [];
        const applies = part.kind === 'each' ? items.length > 0 : isTruthy(subject) === (part.kind === 'if');
        if (!applies) walk(part.otherwise ?? [], scope);
        else if (part.kind !== 'each') walk(part.body, scope);
        else
          for (let at = 0; at < items.length && !isSpent(); at++)
            walk(part.body, itemScope(scope, items, at));
      }
    }
  };
  walk(all, outermost);
  return capped(pieces.join(''));
}

export function compileTemplate(source: string, range: Range, report: Report): Template {
  if (!source.includes('{{')) return { source, range, reads: [], render: () => source };
  const { parts, reads } = parseTemplate(source, range, report);
  return { source, range, reads, render: (scope, keepUnset = false) => renderParts(parts, scope, keepUnset) };
}

/** The `TEMPLATES` of the agent that each report is reading. */
const named = new WeakMap<Report, Map<string, Template>>();

export const readTemplate: Reader<Template> = (node, report) => {
  const name = node.block ? undefined : /^TEMPLATE\(\s*"?([^"\s)]*)"?\s*\)$/.exec(node.value)?.[1];
  if (name === undefined) return compileTemplate(readText(node, report), node.valueRange, report);
  const templates = named.get(report);
  const template = templates?.get(name);
  if (!template)
    report.error(
      'UNKNOWN_TEMPLATE',
      node.valueRange,
      `This agent has no template named "${name}".`,
      didYouMean(name, templates?.keys() ?? []) ?? 'Define it under TEMPLATES.',
    );
  return template ?? compileTemplate('', node.valueRange, report);
};

/** Reads `TEMPLATES`. Until the next agent's, `readTemplate` resolves `TEMPLATE(name)` against these. */
export function defineTemplates(nodes: Node[], report: Report): void {
  const templates = new Map<string, Template>();
  named.set(report, templates);
  for (const node of nodes) {
    const keys = new Keys(node.value ? [] : below(node), report, 'a template');
    const template = node.value
      ? readTemplate(node, report)
      : keys.require(readTemplate, node.range, 'DEFAULT');
    for (const { key, text, range } of keys.rest())
      report.notRun(range, `the ${key ?? text} form of a template`);
    templates.set(node.key ?? node.text, template ?? compileTemplate('', node.range, report));
  }
}
