import { didYouMean, type Report } from '../diagnostic';
import { patternOf } from '../expressions/pattern';
import type { Keys, Reader } from '../source/keys';
import type { Node } from '../source/outline';
import { readNumber, readText, readTexts } from '../source/scalars';
import type { Field } from './gather';

const TYPES = {
  string: 'string',
  text: 'free_text',
  free_text: 'free_text',
  pattern: 'string',
  password: 'password',
  passcode: 'password',
  number: 'number',
  float: 'number',
  integer: 'integer',
  currency: 'currency',
  boolean: 'boolean',
  date: 'date',
  datetime: 'datetime',
  email: 'email',
  phone: 'phone',
  enum: 'enum',
  location: 'location',
} as const;

export type FieldType = (typeof TYPES)[keyof typeof TYPES];

export const readType =
  (code: string): Reader<FieldType> =>
  (node, report) => {
    const text = readText(node, report).toLowerCase();
    if (Object.hasOwn(TYPES, text)) return TYPES[text as keyof typeof TYPES];
    const names = Object.keys(TYPES);
    report.warn(
      code,
      node.valueRange,
      `"${text}" is not a field type, so answers are kept as text.`,
      didYouMean(text, names) ?? `Use one of: ${names.join(', ')}.`,
    );
    return 'string';
  };

export function readPattern(node: Node, report: Report): string {
  // Authors write both \d and \\d.
  const pattern = readText(node, report).replaceAll('\\\\', '\\');
  if (!patternOf(pattern))
    report.error(
      'INVALID_VALIDATION_PATTERN',
      node.valueRange,
      'This is not a pattern that RE2 accepts.',
      'Keep it under 500 characters, with no lookaround or backreferences.',
    );
  return pattern;
}

export type Rule = Pick<Partial<Field>, 'options' | 'pattern' | 'criterion'>;

export function readRule(node: Node, report: Report): Rule {
  const listed = /^["']?enum\((.*)\)["']?$/.exec(node.value)?.[1];
  if (listed !== undefined) return { options: readTexts({ ...node, value: listed }, report) };
  const pattern = readPattern(node, report);
  if (/^(min|max|range|length)\w*\(.*\)$/i.test(pattern))
    report.warn(
      'VALIDATION_IS_PATTERN',
      node.valueRange,
      `${pattern} is read as a regular expression, so it rejects nearly every answer.`,
      'Test the value in a CONSTRAINTS rule instead.',
    );
  else if (/^(\{\s*\w+\s*:.*\}|\[.*,\s.*\])$/.test(node.value))
    report.warn(
      'W175',
      node.valueRange,
      'This map or list is read as a regular expression.',
      'Write a quoted pattern, or list the choices under options.',
    );
  return { pattern };
}

/** Reads `validate` as its `validation_process` says. Undefined when the field has no rule of its own. */
export function readValidation(keys: Keys, process: string | undefined, report: Report): Rule | undefined {
  const node = keys.node('validate', 'validation');
  if (!node) return undefined;
  if (process === 'LLM') return { criterion: readText(node, report) };
  if (process === 'CODE') report.notRun(node.range, 'a rule under validation_process: CODE');
  else if (node.block || !node.value)
    report.warn('W174', node.range, 'A rule of several lines is skipped.', 'Write one pattern on one line.');
  else return readRule(node, report);
  return {};
}

export function readExtraction(keys: Keys, report: Report): Field['extraction'] {
  const pattern = keys.read(readPattern, 'extraction_pattern');
  const node = keys.node('extraction_group');
  const group = (node && readNumber(node, report)) ?? 0;
  const groups = pattern === undefined ? -1 : (patternOf(pattern)?.groupCount() ?? group);
  const exists = Number.isInteger(group) && group >= 0 && group <= groups;
  if (node && !exists)
    report.error(
      'INVALID_EXTRACTION_GROUP',
      node.valueRange,
      `No extraction_pattern here has a group ${group}.`,
      'Groups count from 1, by their opening brackets; 0 is the whole match.',
    );
  return pattern !== undefined && exists ? { pattern, group, everywhere: true } : undefined;
}
