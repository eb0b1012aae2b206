import { derived, fieldsOf, stepsOf, type Agent, type Field, type Flow } from '@handback/language';
import { changesTopic, giveUp, type Cause } from '../agent-turn';
import { runDueDelegates } from '../delegate/due';
import type { Steps } from '../effect';
import { checkTriggers } from '../escalation/triggers';
import { ask, askToConfirmCorrection } from '../gather/ask';
import { collect, isExhausted } from '../gather/collect';
import { missingFields } from '../gather/fields';
import { returnEarly } from '../handoff/return';
import { breaksRule, withReopened } from '../lifecycle/constraints';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';
import { drive } from './drive';
import { takeFlowRoute } from './flow-turn';

/** Top-level fields that no step asks for. They are gathered before the flow starts. */
const ownFields = derived((agent: Agent): Field[] =>
  agent.fields.filter(
    ({ name }) =>
      !stepsOf(agent.flow).some(({ fields }) => fields.some((field) => field.name.text === name.text)),
  ),
);

/** The fields of the first question that the flow is sure to come to. An opening message may name them. */
const firstFields = derived(({ steps, entry }: Flow): Field[] => {
  let step = steps.get(entry.text);
  for (let left = steps.size; left && step && !step.fields.length && !step.onInput.length; left--)
    step = step.then?.type === 'goto' ? steps.get(step.then.step.text) : undefined;
  return step?.fields ?? [];
});

/** The fields that a message may fill or correct where the flow stands. */
export function fieldsInReach(agent: Agent, flow: Flow, { flow: cursor, given }: Frame): Field[] {
  const step = cursor && flow.steps.get(cursor.step);
  if (!step) return [...ownFields(agent), ...firstFields(flow)];
  const earlier = step.corrections
    ? fieldsOf(agent).filter(
        ({ name }) =>
          given?.includes(name.text) && !step.fields.some((field) => field.name.text === name.text),
      )
    : [];
  return cursor.stage === 'gather' || cursor.stage === 'reason' ? [...step.fields, ...earlier] : [];
}

/** One turn of an agent with a flow. */
export function* runFlow(turn: Turn, frame: Frame, flow: Flow, cause: Cause, utterance?: Utterance): Steps {
  const agent = turn.agentOf(frame);
  const saidBefore = turn.said.length;
  const fields = withReopened(turn, frame, fieldsInReach(agent, flow, frame));
  const wasAsking = frame.asked !== undefined || frame.correction !== undefined;
  const collected = utterance && (yield* collect(turn, frame, fields, utterance));
  if (askToConfirmCorrection(turn, frame, fields)) return;

  if (yield* checkTriggers(turn, frame, utterance)) return;

  const answeredQuestion = (wasAsking && collected?.answered) || frame.held !== undefined;
  // A rule is enforced within the step, after digressions; until then nothing else may act on what breaks it.
  const isSound = !breaksRule(turn, frame);
  if (
    isSound &&
    cause !== 'resume' &&
    !answeredQuestion &&
    (yield* takeFlowRoute({ turn, frame, cause }, utterance))
  )
    return;
  if (isSound && !frame.held && (yield* runDueDelegates(turn, frame, utterance))) return;

  if (!frame.flow) {
    frame.pending ??= utterance?.sensitive ? undefined : utterance;
    const missing = missingFields(turn, frame, ownFields(agent));
    if (missing.length && collected && frame.origin?.returns && changesTopic(collected))
      return yield* returnEarly(turn, frame, utterance, collected.unanswered);
    if (missing.length && collected?.rejection && isExhausted(turn, frame, collected.rejection.field))
      return yield* giveUp(turn, frame);
    if (missing.length) return ask(turn, frame, missing, collected);
    frame.flow = { step: flow.entry.text, stage: 'enter' };
    turn.trace(frame, 'flow_step_enter', { step: flow.entry.text });
  }
  yield* drive({
    turn,
    frame,
    flow,
    cursor: frame.flow,
    cause,
    utterance,
    input: utterance,
    collected,
    answeredQuestion,
    saidBefore,
  });
}
