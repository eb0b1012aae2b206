import { join } from 'node:path';
import type { Diagnostic, Sources } from '@handback/language';

interface Checked {
  dir: string;
  sources: Sources;
  diagnostics: Diagnostic[];
}

const MAX_SHOWN_WIDTH = 160;

const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Source text must not steer the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');

/** The source line, cut to fit, with a caret under the place. */
function excerpt(line: string, { line: number, column, length }: Diagnostic['range']): string[] {
  const from = Math.max(0, column - MAX_SHOWN_WIDTH / 2);
  const text = line.slice(from, from + MAX_SHOWN_WIDTH);
  const lead = text.slice(0, column - 1 - from).replace(/[^\t]/gu, ' ');
  return [
    `  ${number} | ${text}`,
    `  ${' '.repeat(String(number).length)} | ${lead}${'^'.repeat(Math.max(1, Math.min(length, text.length - lead.length)))}`,
  ];
}

export function formatDiagnostics({ dir, sources, diagnostics }: Checked): string {
  const lines = new Map(Object.entries(sources).map(([file, source]) => [file, source.split(/\r\n|\r|\n/)]));
  const blocks = diagnostics.map(({ severity, code, range, message, hint }) => {
    const line = lines.get(range.file)?.[range.line - 1];
    const heading = `${join(dir, range.file)}:${range.line}:${range.column}: ${severity} ${code}: ${message}`;
    return [heading, ...(line ? excerpt(line, range) : []), ...(hint ? [`  hint: ${hint}`] : [])].join('\n');
  });
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  return printable(
    [...blocks, `${plural(errors, 'error')}, ${plural(diagnostics.length - errors, 'warning')}`].join('\n\n'),
  );
}
