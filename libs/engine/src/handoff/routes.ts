import type { Route } from '@handback/language';
import { conditionHolds } from '../conditions';
import type { Steps } from '../effect';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';
import { isEnabled, traceRefusal } from './availability';
import { handOff } from './transfer';

/** Takes the first route that holds. Gives false when the agent keeps the turn. */
export function* takeRoute(
  turn: Turn,
  frame: Frame,
  utterance?: Utterance,
  isCandidate?: (route: Route) => boolean,
): Steps<boolean> {
  for (const route of turn.agentOf(frame).routes) {
    if (isCandidate && !isCandidate(route)) continue;
    const { when, to } = route;
    if (!when || turn.handedBack.includes(to.text)) continue;
    if (!isEnabled(turn, frame, route)) {
      traceRefusal(turn, frame, route);
      continue;
    }
    const result = conditionHolds(turn, frame, when, utterance);
    turn.trace(frame, 'handoff_condition_check', { target: to.text, condition: when.source, result });
    // An agent's own expression says that it has finished; a judgement in prose only that the subject has changed.
    if (result) return yield* handOff(turn, frame, route, utterance, { finished: !when.prose });
  }
  return false;
}
