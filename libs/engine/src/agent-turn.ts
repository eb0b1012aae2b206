import { complete, completionOf } from './complete';
import { deadEnd } from './dead-end';
import { runDueDelegates } from './delegate/due';
import type { Steps } from './effect';
import { runFlow } from './flow/flow';
import { checkTriggers } from './escalation/triggers';
import { askToConfirmCorrection } from './gather/ask';
import { collect, isExhausted, type Collected } from './gather/collect';
import { missingFields } from './gather/fields';
import { resumeInterrupted } from './handoff/interruption';
import { returnEarly } from './handoff/return';
import { takeRoute } from './handoff/routes';
import { beforeAgent } from './lifecycle/around';
import { enforce, withReopened } from './lifecycle/constraints';
import { takeDetour } from './lifecycle/detour';
import { handleError, TOO_MANY_RETRIES } from './lifecycle/errors';
import { sayHookReply } from './lifecycle/hooks';
import { sayLine } from './lines/lines';
import { takeConfirmation } from './reasoning/confirmation';
import { answerByModel, askAfterAside } from './reasoning/flowless';
import { runRemote } from './remote/handoff';
import type { Frame, Utterance } from './session';
import type { Turn } from './turn';

/** Why an agent is running. */
export type Cause =
  /** The customer wrote to it. */
  | 'message'
  /** It has just been handed the conversation. */
  | 'handoff'
  /** A return sends a message back through its routes. */
  | 'replay'
  /** Control came back, and it goes on where it paused. */
  | 'resume';

/** The customer met a question with a request of their own, or gave up on it. */
export function changesTopic({
  unanswered,
  answered,
  rejection,
  understanding: { act },
}: Collected): boolean {
  return unanswered !== undefined && !answered && !rejection && (act === 'request' || act === 'decline');
}

/** The customer cannot get past a question. A waiting parent takes over, with no return effects. */
export function* giveUp(turn: Turn, frame: Frame): Steps {
  const handled = handleError(turn, frame, TOO_MANY_RETRIES);
  if (handled) return handled === 'continue' ? yield* runAgent(turn, frame, 'resume') : undefined;
  frame.pending = undefined;
  if (!frame.origin?.returns) return yield* deadEnd(turn, frame, 'max_retries_exceeded');
  sayLine(turn, frame, 'gather_given_up');
  yield* returnEarly(turn, frame);
}

/** One turn of an agent without a flow. Each stage that answers or passes control on ends it. */
function* runFlowless(turn: Turn, frame: Frame, cause: Cause, utterance?: Utterance): Steps {
  const fields = withReopened(turn, frame, turn.agentOf(frame).fields);
  const collected = utterance && (yield* collect(turn, frame, fields, utterance));
  const confirmed = yield* takeConfirmation(turn, frame, utterance);
  if (askToConfirmCorrection(turn, frame, fields)) return;

  // A broken rule does not stand between the customer and a person.
  const wantsPerson = collected?.understanding.wantsPerson;
  if (!wantsPerson && (yield* enforce(turn, frame, 'extraction', collected))) return;
  if (yield* checkTriggers(turn, frame, utterance)) return;
  if (wantsPerson && (yield* enforce(turn, frame, 'extraction', collected))) return;

  // An answer is routed as the request that led to the question.
  const request = collected?.answered ? (frame.pending ?? utterance) : utterance;
  if (cause !== 'resume' && (yield* takeRoute(turn, frame, request))) return;

  const saidBefore = turn.said.length;
  if (yield* runDueDelegates(turn, frame, request)) return;

  const completion = completionOf(turn, frame, 'post_turn_eval', request);
  if (completion) return yield* complete(turn, frame, completion);
  if (sayHookReply(turn, frame, utterance)) return;

  if (collected && frame.origin?.returns && changesTopic(collected))
    return yield* returnEarly(turn, frame, utterance, collected.unanswered);
  if (collected?.rejection && isExhausted(turn, frame, collected.rejection.field))
    return yield* giveUp(turn, frame);
  const missing = missingFields(turn, frame, fields);
  const isRequest =
    collected?.understanding.intent && !utterance?.sensitive && (!collected.answered || !frame.pending);
  frame.pending = !missing.length ? undefined : isRequest ? utterance : frame.pending;
  const task = { utterance: request, confirmed };
  if (missing.length) return yield* askAfterAside(turn, frame, missing, task, collected);
  if (yield* answerByModel(turn, frame, cause, task)) return;

  if (cause === 'resume' ? turn.hasReplied : turn.said.length > saidBefore) return;
  if (!collected?.answered && (yield* resumeInterrupted(turn, frame, utterance))) return;
  yield* deadEnd(
    turn,
    frame,
    'nothing_to_say',
    (cause === 'message' || collected?.understanding.act === 'greeting') && !collected?.answered
      ? collected?.understanding
      : undefined,
  );
}

/** Runs the active agent until it waits for the customer, passing control on as often as its rules say. */
export function* runAgent(turn: Turn, frame: Frame, cause: Cause, utterance?: Utterance): Steps {
  turn.hop();
  turn.ran.add(frame);
  frame.latest = utterance ?? frame.latest;
  if (frame.remote) return yield* runRemote(turn, frame, utterance);
  const { flow } = turn.agentOf(frame);
  if (!(yield* beforeAgent(turn, frame, cause, utterance)))
    yield* flow ? runFlow(turn, frame, flow, cause, utterance) : runFlowless(turn, frame, cause, utterance);
  yield* takeDetour(turn);
}
