import type { Steps } from '../effect';
import { sayLine } from '../lines/lines';
import type { Frame } from '../session';
import type { Turn } from '../turn';

/** Marks the session as escalated, with no transfer to a desk. */
// eslint-disable-next-line require-yield
export function* flag(turn: Turn, frame: Frame, reason: string): Steps {
  turn.session.flagged = true;
  turn.session.status = 'escalated';
  turn.action = 'escalate';
  turn.trace(frame, 'escalation_flagged', { reason });
  sayLine(turn, frame, 'flagged');
}
