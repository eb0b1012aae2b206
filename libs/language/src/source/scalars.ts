import { parseDuration } from '@handback/contracts';
import { didYouMean, partOf, type Name, type Report } from '../diagnostic';
import { keyword, type Reader } from './keys';
import { below, nodeOf, type Node } from './outline';
import { hasOpenQuote, isQuoted, splitOutside, unquote } from './quotes';

const PATH = /^[\p{L}_][\p{L}\p{M}\p{N}_]*(\.[\p{L}\p{M}\p{N}_]+)*$/u;

export const isPath = (text: string): boolean => PATH.test(text);

export function linesOf(node: Node): string[] {
  const continued = (child: Node): string[] => [child.text, ...below(child).flatMap(continued)];
  return node.block && node.lines ? node.lines : [node.value, ...node.children.flatMap(continued)];
}

/** The value with any deeper lines that continue it, quotes kept. */
export const rawValue = (node: Node): string => (node.block ? node.value : linesOf(node).join(' ')).trim();

export function readText(node: Node, report: Report): string {
  if (node.block) return node.value;
  const raw = rawValue(node);
  const swallowed = node.value && node.children.find((child) => child.key && /^[A-Z_]+$/.test(child.key));
  if (hasOpenQuote(raw)) {
    report.error('UNCLOSED_QUOTE', node.valueRange, 'This text has no closing quote.', 'End it with ".');
  } else if (swallowed || (isQuoted(node.value) && node.children[0])) {
    const { range } = swallowed || node.children[0] || node;
    report.error(
      'UNEXPECTED_INDENT',
      range,
      `This line is indented under ${node.key ?? 'a value'}, which takes no keys.`,
      'Line it up with the line above.',
    );
    return unquote(node.value);
  }
  return unquote(raw);
}

export function readName(node: Node, report: Report): Name {
  const text = readText(node, report);
  if (!isPath(text)) {
    report.error(
      'INVALID_NAME',
      node.valueRange,
      `"${text}" is not a name.`,
      'Use letters, digits and underscores, starting with a letter.',
    );
  }
  return { text, range: node.valueRange };
}

export function readBoolean(node: Node, report: Report): boolean | undefined {
  const word = readText(node, report).toLowerCase();
  const value = ['true', 'yes'].includes(word) ? true : ['false', 'no'].includes(word) ? false : undefined;
  if (value === undefined) {
    report.error(
      'INVALID_BOOLEAN',
      node.valueRange,
      `${node.key} takes true or false, not "${word}".`,
      'Write true or false.',
    );
  } else if (value && node.value !== 'true') {
    report.warn(
      'NOT_PORTABLE',
      node.valueRange,
      `Handback reads ${node.value} as true; Kore.ai's runtime reads it as false.`,
      'Write true.',
    );
  }
  return value;
}

export function readNumber(node: Node, report: Report): number | undefined {
  const text = readText(node, report);
  if (/^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  report.error(
    'INVALID_NUMBER',
    node.valueRange,
    `${node.key} takes a number, not "${text}".`,
    'Write digits only, such as 3.',
  );
  return undefined;
}

/** Reads a duration as milliseconds. `bareUnit` is the unit of a number written without one. */
export const readDuration =
  (bareUnit?: 'ms' | 's'): Reader<number | undefined> =>
  (node, report) => {
    const text = readText(node, report);
    const duration = parseDuration(/^[\d.]+$/.test(text) ? text + (bareUnit ?? '') : text);
    if (duration) return duration;
    report.error(
      'INVALID_TIMEOUT_SYNTAX',
      node.valueRange,
      `"${text}" is not a length of time.`,
      'Write a number above zero with a unit, such as 500ms, 20s or 10m.',
    );
    return undefined;
  };

export const readChoice =
  <const T extends string>(choices: readonly T[], code = 'INVALID_VALUE'): Reader<T | undefined> =>
  (node, report) => {
    const text = readText(node, report);
    const choice = choices.find((candidate) => keyword(candidate) === keyword(text));
    if (choice === undefined) {
      const hint = didYouMean(text, choices) ?? `Use one of: ${choices.join(', ')}.`;
      report.error(code, node.valueRange, `"${text}" is not a value of ${node.key}.`, hint);
    }
    return choice;
  };

/** The members of `[a, b]`, `{a: b}` or `a, b`, each as a line of its own. */
export function inlineItems(node: Node): Node[] {
  const raw = rawValue(node);
  const inner = /^[[{].*[\]}]$/s.test(raw) ? raw.slice(1, -1) : raw;
  let from = 0;
  return splitOutside(inner, ',')
    .filter(Boolean)
    .map((text) => {
      const at = node.block ? -1 : node.value.indexOf(text, from);
      if (at < 0 || at + text.length > node.valueRange.length)
        return { ...nodeOf(text, node.valueRange), range: node.valueRange, valueRange: node.valueRange };
      from = at + text.length;
      return nodeOf(text, { ...node.valueRange, column: node.valueRange.column + at });
    });
}

/** The members of a list or map, written inline or on deeper lines. */
export const itemsOf = (node: Node): Node[] => (node.value ? inlineItems(node) : below(node));

/** A list item read whole, colons included. */
export const wholeOf = (item: Node): Node => ({
  ...item,
  key: undefined,
  value: item.text,
  valueRange: item.range,
  children: below(item),
});

export const readTexts: Reader<string[]> = (node, report) =>
  node.block ? [node.value] : itemsOf(node).map((item) => readText(wholeOf(item), report));

export const readNames: Reader<Name[]> = (node, report) =>
  itemsOf(node).map((item) => readName(wholeOf(item), report));

/** One side named from the other: `child: parent` in `map` and `RETURNS`, and in `INPUT`. */
export interface Pair {
  left: Name;
  right: Name;
}

export const readPairs: Reader<Pair[]> = (node, report) =>
  itemsOf(node).flatMap((item) => {
    if (item.key)
      return {
        left: { text: item.key, range: partOf(item.range, 0, item.key.length) },
        right: readName(item, report),
      };
    report.error(
      'INVALID_MAPPING',
      item.range,
      `"${item.text}" is not a pair.`,
      'Write child_field: parent_variable.',
    );
    return [];
  });

/** Splits `VERB argument` or `VERB: argument` into the upper-cased verb and a line that holds the argument. */
export function verbOf(node: Node): { verb: string; argument: Node } {
  const [first] = node.children;
  if (!node.value && first && node.children.length === 1)
    return verbOf({
      ...first,
      value: first.block ? `${first.key} ${first.value}` : first.text,
      valueRange: first.range,
    });
  const [lead = '', verb = ''] = /^(\w*):?\s*/.exec(node.value) ?? [];
  const value = node.value.slice(lead.length);
  const valueRange =
    value && !node.block ? partOf(node.valueRange, lead.length, value.length) : node.valueRange;
  return { verb: verb.toUpperCase(), argument: { ...node, value, valueRange } };
}
