import type { Steps } from './effect';
import { hasPerson } from './escalation/escalate';
import { sayLine, type LineKey } from './lines/lines';
import { hasFailed } from './reasoning/model';
import { endSession, type Frame } from './session';
import type { Turn } from './turn';
import type { Understanding } from './understand';

export const MAX_DEAD_ENDS = 2;

function smallTalk({ session }: Turn, unhandled?: Understanding): LineKey {
  if (session.counts.turns <= 1 || unhandled?.act === 'greeting' || unhandled?.remark === 'yes')
    return 'ask_need';
  return unhandled?.remark === 'done' ? 'farewell' : 'ask_more';
}

/** Answers for an agent that has nothing to say. `unhandled` is the customer's message, when it led nowhere. */
// eslint-disable-next-line require-yield
export function* deadEnd(
  turn: Turn,
  frame: Frame,
  reason: 'nothing_to_say' | 'max_retries_exceeded',
  unhandled?: Understanding,
): Steps {
  const { session } = turn;
  // Nobody hears a delegate, and a stock line must not pass for its result.
  if (session.delegation) return;
  const isFailure =
    (hasFailed(turn, 'reasoning') && !unhandled) ||
    reason === 'max_retries_exceeded' ||
    (unhandled !== undefined &&
      !unhandled.remark &&
      !['greeting', 'sign_off', 'decline'].includes(unhandled.act));
  turn.trace(frame, 'fallback_response', { reason, count: isFailure ? (session.deadEnds ?? 0) + 1 : 0 });
  if (!isFailure) return sayLine(turn, frame, smallTalk(turn, unhandled));

  // An outage is no fault of the customer's, and no reason to close the conversation.
  const isOutage = reason === 'nothing_to_say' && hasFailed(turn, 'reasoning');
  session.deadEnds = (session.deadEnds ?? 0) + 1;
  if (reason === 'nothing_to_say' && session.deadEnds <= MAX_DEAD_ENDS)
    return sayLine(turn, frame, isOutage ? 'error_default' : 'not_understood');
  if (hasPerson(turn, frame)) {
    session.deadEnds = undefined;
    session.offeredPerson = true;
    return sayLine(turn, frame, 'escalation_offer');
  }
  if (isOutage) return sayLine(turn, frame, 'error_default');
  sayLine(turn, frame, 'dead_end_close');
  endSession(session, turn.now, 'ended', 'dead_end');
}
