import type { Completion } from '@handback/language';
import { sayLine } from '../lines/lines';
import { shownValues } from '../memory/masking';
import { store } from '../memory/write';
import type { Frame } from '../session';
import type { Turn } from '../turn';

/** `STORE`: keeps the agent's values as `_stored_<name>`, and in the trace. Sensitive ones are masked. */
export function storeSnapshot(turn: Turn, frame: Frame, name: string): void {
  const values = Object.fromEntries(
    Object.entries(shownValues(frame)).filter(([key]) => !key.startsWith('_')),
  );
  store(turn, frame, `_stored_${name}`, { value: values });
  turn.trace(frame, 'data_stored', { name, values });
}

/** Whether a `TERMINAL: false` entry keeps the agent. A child that somebody waits for always finishes. */
export function staysOpen(turn: Turn, frame: Frame, completion: Completion): boolean {
  if (completion.terminal || frame.origin?.returns || turn.session.delegation) return false;
  const { lingered } = turn;
  if (lingered?.frame !== frame || lingered.entry !== turn.agentOf(frame).completions.indexOf(completion))
    return true;
  turn.trace(frame, 'warning', {
    code: 'NON_TERMINAL_COMPLETION_NO_PROGRESS',
    condition: completion.when.source,
  });
  return false;
}

/** The next message is a new request. */
export function reopen(turn: Turn, frame: Frame, completion: Completion): void {
  if (!turn.hasReplied) sayLine(turn, frame, 'ask_more');
  frame.lingers = turn.agentOf(frame).completions.indexOf(completion);
  frame.flow = frame.pending = frame.asked = turn.session.deadEnds = undefined;
  turn.trace(frame, 'decision', { decisionKind: 'completion', decision: 'non_terminal' });
}
