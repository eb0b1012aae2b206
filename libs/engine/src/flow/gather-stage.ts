import { holds, type Step } from '@handback/language';
import { changesTopic, giveUp } from '../agent-turn';
import type { Steps } from '../effect';
import { ask } from '../gather/ask';
import { isExhausted } from '../gather/collect';
import { missingFields } from '../gather/fields';
import { returnEarly } from '../handoff/return';
import { labelOf, line, render, respond } from '../lines/lines';
import { scopeOf } from '../memory/scope';
import { spendAttempt, takeFlowRoute, type FlowTurn, type Move } from './flow-turn';

/** Asks for the step's fields one at a time, until none is missing or `COMPLETE_WHEN` holds. */
export function* gatherStage(run: FlowTurn, step: Step): Steps<Move> {
  const { turn, frame, collected, utterance } = run;
  if (!step.fields.length) return undefined;
  const missing = missingFields(turn, frame, step.fields);
  if (!missing.length && step.corrections && run.viaInput) {
    // The customer was sent back here to change something, so the full step does not pass straight through.
    turn.say(
      frame,
      step.prompt ? render(turn, frame, step.prompt) : line(turn, frame, 'gather_what_to_change'),
    );
    return 'wait';
  }
  if (step.completeWhen ? holds(step.completeWhen, scopeOf(turn, frame)) : !missing.length) return undefined;

  if (collected && frame.origin?.returns && changesTopic(collected)) {
    yield* returnEarly(turn, frame, utterance, collected.unanswered);
    return 'wait';
  }
  const exhausted = collected?.unanswered && !collected.answered ? spendAttempt(run, step) : undefined;
  if (exhausted) return exhausted;
  if (collected?.rejection && isExhausted(turn, frame, collected.rejection.field)) {
    if (step.attempts) return step.attempts.onExhausted;
    yield* giveUp(turn, frame);
    return 'wait';
  }
  // An answer may have made a route true.
  if (run.cause === 'message' && utterance && run.answeredQuestion && (yield* takeFlowRoute(run)))
    return 'wait';

  // COMPLETE_WHEN may want more than the required fields.
  const wanted = missing.length
    ? missing
    : missingFields(
        turn,
        frame,
        step.fields.map((field) => ({ ...field, required: true, default: undefined })),
      );
  if (!wanted.length) return undefined;
  const labels = wanted.map(({ name }) => labelOf(turn, frame, name.text));
  const locals = { _missing: labels, _missingList: labels.join(', ') };
  const isFirstQuestion = !collected?.unanswered && !collected?.answered;
  if (step.present && isFirstQuestion) respond(turn, frame, step.present, { locals });
  ask(turn, frame, wanted, collected, step.prompt && render(turn, frame, step.prompt, { locals }));
  return 'wait';
}
