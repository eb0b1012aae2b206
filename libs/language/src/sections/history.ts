import type { Report } from '../diagnostic';
import { Keys } from '../source/keys';
import type { Node } from '../source/outline';
import { itemsOf, readNumber, readText } from '../source/scalars';

/** How much of the conversation so far a child is shown. A number is the count of latest messages. */
export type History = 'full' | 'none' | 'summary_only' | 'auto' | number;

const MODES = ['full', 'none', 'summary_only', 'auto'] as const;

/** A mistyped value is an error and shows nothing; it never falls back to showing more. */
export function readHistory(node: Node, report: Report): History {
  const isBlock = !node.value || node.value.startsWith('{');
  const keys = new Keys(isBlock ? itemsOf(node) : [], report, 'HISTORY');
  const mode = ((isBlock ? keys.read(readText, 'mode') : readText(node, report)) ?? '').toLowerCase();
  const count = keys.read(readNumber, 'count');
  keys.done();

  const last = /^last_(\d+)$/.exec(mode)?.[1];
  const history = last ? Number(last) : mode === 'last_n' ? count : MODES.find((known) => known === mode);
  if (history !== undefined) return history;
  if (mode === 'last_n') report.error('E331', node.range, 'last_n needs a count.', 'Write HISTORY: last_5.');
  else
    report.error(
      'E330',
      node.valueRange,
      `"${mode}" is not a HISTORY value.`,
      `Use ${MODES.join(', ')} or last_5.`,
    );
  return 'none';
}
