import { Settings } from '@handback/contracts';
import { isMap, isScalar, LineCounter, parseDocument } from 'yaml';
import type { ZodType } from 'zod';
import { didYouMean, startOf, type Range, type Report } from './diagnostic';

export const SETTINGS_FILE = 'handback.yaml';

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

/** Reads YAML or JSON against a schema, and reports each mistake at its place. */
export function readYaml<T>(
  file: string,
  source: string,
  schema: ZodType<T>,
  code: string,
  report: Report,
  knownKeys: string[] = [],
): YamlFile<T> {
  const lineCounter = new LineCounter();
  const document = parseDocument(asMeant(source), { lineCounter, prettyErrors: false });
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

  for (const { pos, message } of document.errors)
    report.error(
      code,
      rangeAt(...pos),
      message,
      'Indent with spaces, and quote text that holds a colon or a #.',
    );
  if (document.errors.length) return { placeOf };

  let data: unknown;
  try {
    data = document.toJS();
  } catch (error) {
    // yaml finds a missing or runaway alias only here.
    report.error(code, startOf(file), (error as Error).message, 'Quote text that starts with *.');
    return { placeOf };
  }
  const result = schema.safeParse(data ?? {});
  for (const issue of result.error?.issues ?? []) {
    if (issue.code !== 'unrecognized_keys')
      report.error(code, placeOf(...issue.path), `${issue.path.join('.') || file}: ${issue.message}`);
    else
      for (const key of issue.keys)
        report.error(
          code,
          placeOf(...issue.path, key),
          `"${key}" is not a known key here.`,
          didYouMean(key, knownKeys) ?? 'Check its spelling and its indent.',
        );
  }
  return { value: result.data, placeOf };
}

export const readSettings = (source: string, report: Report): YamlFile<Settings> =>
  readYaml(SETTINGS_FILE, source, Settings, 'INVALID_SETTINGS', report, Object.keys(Settings.shape));
