import { Settings } from '@handback/contracts';
import { isMap, isScalar, LineCounter, parseDocument, visit, type Document, type Node } from 'yaml';
import { toJSONSchema, type core, type ZodType } from 'zod';
import { didYouMean, startOf, type Range, type Report } from './diagnostic';
import { isQuoted, opensQuote } from './source/quotes';

export const SETTINGS_FILE = 'handback.yaml';

/** Those after them are echoes. */
const MAX_SYNTAX_ERRORS = 10;

export interface YamlFile<T> {
  /** Undefined when the file has errors. */
  value?: T;
  /** The place of the value at a path of keys, or of the nearest one above it. */
  placeOf(...path: PropertyKey[]): Range;
}

/** Pasted text has no-break spaces in its indents and after its keys. Every character keeps its place. */
const asMeant = (source: string): string =>
  source
    .replace(/\r(?!\n)/g, '\n')
    .replace(/^[ \u00a0-]*(?:[\w.]+:[ \u00a0]+)?/gm, (lead) => lead.replaceAll('\u00a0', ' '));

export type Complain = (node: Node, message: string, hint: string) => void;

/** To YAML, curly quotes are part of the text. Within brackets they do not even hold its commas together. */
function dropCurlyQuotes(document: Document, complain: Complain): void {
  visit(document, {
    Scalar(_, node, path) {
      const { type, value } = node;
      if (type !== 'PLAIN' || typeof value !== 'string' || !opensQuote(value)) return;
      if (isQuoted(value)) node.value = value.slice(1, -1);
      else if (path.some((parent) => 'flow' in parent && parent.flow))
        complain(node, 'A curly quote does not hold this text together.', 'Use straight quotes: "text".');
    },
  });
}

/** Of a union's complaints, those of the one form that the value was plainly meant to have. */
function meant(issue: core.$ZodIssue): core.$ZodIssue[] {
  if (issue.code !== 'invalid_union' || !issue.errors.length) return [issue];
  const isOtherForm = ({ code, path }: core.$ZodIssue): boolean =>
    !path.length && ['invalid_type', 'invalid_value', 'invalid_union'].includes(code);
  const forms = issue.errors.map((issues) => issues.flatMap(meant));
  const [form, other] = forms.filter((issues) => !issues.some(isOtherForm));
  if (form && !other) return form.map((each) => ({ ...each, path: [...issue.path, ...each.path] }));
  const wanted = forms
    .flat()
    .map(({ message }) => message.replace(/^Invalid \w+: expected |, received .*/g, ''));
  const isOwn = issue.message !== 'Invalid input';
  return [
    form || isOwn
      ? issue
      : { ...issue, message: `Invalid input: expected ${[...new Set(wanted)].join(', or ')}` },
  ];
}

/** Every key that the schema has, at any depth. */
function keysOf(schema: ZodType): string[] {
  const keys: string[] = [];
  toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override: ({ jsonSchema }) => keys.push(...Object.keys(jsonSchema.properties ?? {})),
  });
  return keys;
}

/** Reads YAML or JSON against a schema, and reports each mistake at its place. */
export function readYaml<T>(
  file: string,
  source: string,
  schema: ZodType<T>,
  code: string,
  report: Report,
  prepare?: (document: Document, complain: Complain) => void,
): YamlFile<T> {
  const text = asMeant(source);
  let document: Document;
  try {
    document = parseDocument(text, { prettyErrors: false });
  } catch (error) {
    // The parser recurses once for each level of nesting.
    if (!(error instanceof RangeError)) throw error;
    report.error(
      code,
      startOf(file),
      'This file is nested too deeply to be read.',
      'Check its brackets and indents.',
    );
    return { placeOf: () => startOf(file) };
  }
  // The parser counts no line ends inside text that it cannot read.
  const lineCounter = new LineCounter();
  lineCounter.addNewLine(0);
  for (const { index } of text.matchAll(/\n/g)) lineCounter.addNewLine(index + 1);
  const rangeAt = (start: number, end: number): Range => {
    const { line, col } = lineCounter.linePos(start);
    return {
      file,
      line,
      column: col,
      length: Math.max(1, source.slice(start, end).split(/[\r\n]/, 1)[0]?.length ?? 1),
    };
  };
  const placeOf = (...path: PropertyKey[]): Range => {
    const parent = document.getIn(path.slice(0, -1), true);
    const pair = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === String(path.at(-1)))
      : undefined;
    const range = ((pair?.key ?? document.getIn(path, true)) as { range?: [number, number] } | undefined)
      ?.range;
    return range ? rangeAt(range[0], range[1]) : path.length ? placeOf(...path.slice(0, -1)) : startOf(file);
  };

  // One slip in a line draws several complaints, and the first names it.
  const byLine = Map.groupBy(document.errors, ({ pos }) => lineCounter.linePos(pos[0]).line);
  for (const { pos, message } of [...byLine.values()]
    .flatMap(([first]) => first ?? [])
    .slice(0, MAX_SYNTAX_ERRORS))
    report.error(
      code,
      rangeAt(...pos),
      message,
      /\.json$/i.test(file)
        ? 'Write plain JSON: straight double quotes, commas between entries, and no comments.'
        : 'Indent with spaces, and put straight quotes around text that holds a colon or a #.',
    );
  if (document.errors.length) return { placeOf };

  const complain: Complain = ({ range }, message, hint) =>
    report.error(code, rangeAt(range?.[0] ?? 0, range?.[1] ?? 0), message, hint);
  dropCurlyQuotes(document, complain);
  prepare?.(document, complain);

  let data: unknown;
  try {
    data = document.toJS();
  } catch (error) {
    // yaml finds a missing or runaway alias only here.
    report.error(code, startOf(file), (error as Error).message, 'Quote text that starts with *.');
    return { placeOf };
  }
  const result = schema.safeParse(data ?? {});
  const issues = result.error?.issues.flatMap(meant) ?? [];
  const knownKeys = issues.length ? keysOf(schema) : [];
  for (const issue of issues) {
    if (issue.code !== 'unrecognized_keys')
      report.error(
        code,
        placeOf(...issue.path),
        `${issue.path.join('.') || file}: ${issue.message}`,
        'Correct the value, and check its indent.',
      );
    else
      for (const key of issue.keys)
        report.error(
          code,
          placeOf(...issue.path, key),
          `"${key}" is not a known key here.`,
          (!knownKeys.includes(key) && didYouMean(key, knownKeys)) || 'Check its spelling and its indent.',
        );
  }
  return { value: result.data, placeOf };
}

export const readSettings = (source: string, report: Report): YamlFile<Settings> =>
  readYaml(SETTINGS_FILE, source, Settings, 'INVALID_SETTINGS', report);
