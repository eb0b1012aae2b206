import { distance } from 'fastest-levenshtein';

/** A stretch of one source line. Lines and columns count from 1. */
export interface Range {
  file: string;
  line: number;
  column: number;
  length: number;
}

export interface Diagnostic {
  severity: 'error' | 'warning';
  code: string;
  range: Range;
  message: string;
  hint?: string;
  /** A warning that a sound project may have. Only a strict check shows it. */
  advice?: true;
}

/** A name as the author wrote it, with its place. */
export interface Name {
  text: string;
  range: Range;
}

/** Collects an author's mistakes, so that reading goes on past each one. */
export class Report {
  readonly diagnostics: Diagnostic[] = [];

  error(code: string, range: Range, message: string, hint?: string): void {
    this.diagnostics.push({ severity: 'error', code, range, message, hint });
  }

  warn(code: string, range: Range, message: string, hint?: string): void {
    this.diagnostics.push({ severity: 'warning', code, range, message, hint });
  }

  advise(code: string, range: Range, message: string, hint: string): void {
    this.diagnostics.push({ severity: 'warning', code, range, message, hint, advice: true });
  }

  /** For source that is read without complaint and then has no effect. */
  notRun(range: Range, what: string): void {
    this.warn(
      'NOT_RUN',
      range,
      `Handback does not run ${what}; it has no effect.`,
      'Remove it, or keep it for other runtimes.',
    );
  }
}

export const startOf = (file: string): Range => ({ file, line: 1, column: 1, length: 1 });

/** A hint that names the candidate which `text` is most likely a slip for. */
export function didYouMean(text: string, candidates: Iterable<string>): string | undefined {
  let nearest: string | undefined;
  let least = Math.max(2, Math.floor(text.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - text.length) >= least) continue;
    const edits = distance(text.toLowerCase(), candidate.toLowerCase());
    if (edits < least) [nearest, least] = [candidate, edits];
  }
  return nearest && `Did you mean "${nearest}"?`;
}

/** A part of a range, or all of it where the text runs on past its line and the part is not within it. */
export const partOf = (range: Range, offset: number, length: number): Range =>
  offset + length <= range.length ? { ...range, column: range.column + offset, length } : range;
