import { conditionHolds } from '../conditions';
import { deadEnd, MAX_DEAD_ENDS } from '../dead-end';
import type { Steps } from '../effect';
import { hasPerson } from '../escalation/escalate';
import { sayLine } from '../lines/lines';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';
import { isEnabled } from './availability';
import { transfer } from './transfer';

/**
 * A parent with nothing to say takes the customer back to the question that they broke off from:
 * at once, or when they go on with it in the next turn. Gives false when there is none.
 */
export function* resumeInterrupted(turn: Turn, parent: Frame, utterance?: Utterance): Steps<boolean> {
  const { session } = turn;
  const child = session.paused?.findLast(({ interruption }) => interruption?.parent === parent.agent);
  const understanding = utterance?.understood[parent.agent];
  if (!child?.interruption || !understanding) return false;
  const { turn: pausedIn, asked } = child.interruption;
  child.interruption = undefined;

  const isAside = pausedIn === session.counts.turns;
  const goesOn =
    pausedIn === session.counts.turns - 1 && understanding.act === 'statement' && understanding.yes !== false;
  const asides = (session.deadEnds ?? 0) + 1;
  if (!isAside && !goesOn) return false;
  if (isAside && asides > MAX_DEAD_ENDS && hasPerson(turn, parent)) {
    yield* deadEnd(turn, parent, 'nothing_to_say', understanding);
    return true;
  }
  // What happened in between may have shut the way to the child.
  const route = turn.agentOf(parent).routes[child.origin?.route ?? -1];
  if (
    !route?.when ||
    !isEnabled(turn, parent, route) ||
    !conditionHolds(turn, parent, route.when, child.origin?.utterance)
  )
    return false;

  if (isAside) {
    turn.trace(parent, 'fallback_response', { reason: 'nothing_to_say', count: asides });
    sayLine(turn, child, 'gather_not_an_answer');
  }
  // A yes may be meant for whatever was said in between, so it answers nothing.
  const answer = isAside || understanding.yes ? undefined : utterance;
  if (answer) child.asked = asked;
  const resumed = yield* transfer(turn, parent, route, answer);
  if (isAside) session.deadEnds = asides;
  return resumed;
}
