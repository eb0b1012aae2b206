import type { Target } from '@handback/language';
import { runAgent } from '../agent-turn';
import { complete, completionOf } from '../complete';
import { SKIPPED, type Steps } from '../effect';
import { escalate } from '../escalation/escalate';
import { flag } from '../escalation/flag';
import { routeTo } from '../handoff/availability';
import { handOff } from '../handoff/transfer';
import { sayLine } from '../lines/lines';
import { activeFrame, hasEnded, type Frame } from '../session';
import type { Turn } from '../turn';

/** Where a constraint or an error handler sends an agent. It is taken once the interrupted work has noted its place. */
export interface Detour {
  frame: Frame;
  to: Target;
  /** An escalation from a flow step reaches a person; any other only flags the session. */
  fromStep?: boolean;
  /** A flag is announced to the customer as a full escalation is. */
  confirms?: boolean;
}

export function takeDetour(turn: Turn): Steps {
  const { detour, session } = turn;
  turn.detour = undefined;
  return detour && !hasEnded(session) && activeFrame(session) === detour.frame
    ? follow(turn, detour)
    : SKIPPED;
}

function* follow(turn: Turn, detour: Detour): Steps {
  const { session } = turn;
  const { frame, to } = detour;
  if (to.type === 'goto') {
    turn.trace(frame, 'flow_transition', { from: frame.flow?.step, to: to.step.text });
    turn.trace(frame, 'flow_step_enter', { step: to.step.text });
    frame.flow = { attempts: frame.flow?.attempts, step: to.step.text, stage: 'enter' };
    frame.asked = undefined;
    yield* runAgent(turn, frame, 'resume');
  } else if (to.type === 'handoff') {
    const route = routeTo(turn, frame, to.to.text);
    // The agent has been stopped, so a parent that waits for it gets no return effects.
    if (route) yield* handOff(turn, frame, route, turn.utterance, { finished: false });
  } else if (to.type === 'complete') yield* complete(turn, frame, completionOf(turn, frame, 'terminal_step'));
  else if (detour.fromStep) yield* escalate(turn, frame, to);
  else yield* flag(turn, frame, to.reason, { priority: to.priority, confirms: detour.confirms });
  yield* takeDetour(turn);
  if (!turn.hasReplied && !hasEnded(session)) sayLine(turn, frame, 'error_default');
}
