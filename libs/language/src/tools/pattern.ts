import type { Range, Report } from '../diagnostic';
import type { Reader } from '../source/keys';
import { readText } from '../source/scalars';

export type Placeholder =
  /** Read from the settings or the environment when the call is made. */
  | { setting: string; secret: boolean }
  /** `bare`: written `{{name}}`, so it is a variable where the tool has no such parameter. */
  | { argument: string; bare?: boolean }
  | { variable: string };

/** Text in a request. It is kept in parts, so that each value can be encoded for the place that it lands in. */
export interface Pattern {
  parts: (string | Placeholder)[];
  range: Range;
}

function placeholderOf(path: string): Placeholder {
  const [, root, rest = ''] = /^(\w+)\.(.+)$/.exec(path) ?? [];
  if (root === 'config' || root === 'env' || root === 'secrets')
    return { setting: rest, secret: root === 'secrets' || /key|token|secret|pass|credential/i.test(rest) };
  if (root === 'input') return { argument: rest };
  return root === 'session' ? { variable: rest } : { argument: path, bare: true };
}

const PATH = String.raw`[\p{L}_][\p{L}\p{N}_.-]*`;
const DOUBLE = new RegExp(String.raw`\{\{\s*(${PATH})\s*\}\}`, 'u');
const SINGLE = new RegExp(String.raw`\{(${PATH})\}`, 'u');

const partsOf = (text: string, mark: RegExp, meaning: (path: string) => Placeholder): Pattern['parts'] =>
  text.split(mark).map((part, at) => (at % 2 ? meaning(part) : part));

export function compilePattern(text: string, range: Range, report: Report): Pattern {
  const parts = partsOf(text, DOUBLE, placeholderOf);
  if (parts.some((part) => typeof part === 'string' && /\{\{|\$\{\w+\}/.test(part)))
    report.error(
      'INVALID_TEMPLATE',
      range,
      'A placeholder in this request cannot be read.',
      'Write {{input.name}}, {{session.name}} or {{config.NAME}}.',
    );
  return { parts: parts.filter(Boolean), range };
}

export const readPattern: Reader<Pattern> = (node, report) =>
  compilePattern(readText(node, report), node.valueRange, report);

/** In an address, `{name}` takes an argument too. */
export const readUrlPattern: Reader<Pattern> = (node, report) => {
  const { parts, range } = readPattern(node, report);
  const split = parts.flatMap((part) =>
    typeof part === 'string' ? partsOf(part, SINGLE, (argument) => ({ argument })) : part,
  );
  return { parts: split.filter(Boolean), range };
};

/** Whether an address has got past its host, so that nothing added to it can change where it goes. */
export const isPastHost = (url: string): boolean => /^https?:\/\/[^/?#\\]+[/?#]/i.test(url);
