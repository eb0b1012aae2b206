import { derived, holds, ownFieldsRead, type Action, type Step } from '@handback/language';
import { complete, completionOf } from '../complete';
import type { Steps } from '../effect';
import { returnEarly } from '../handoff/return';
import { respond } from '../lines/lines';
import { scopeOf } from '../memory/scope';
import { write } from '../memory/write';
import { runActions, type Ran } from './actions';
import type { Stage } from './cursor';
import { rest, spendAttempt, takeFlowRoute, type FlowTurn, type Move, type RunStage } from './flow-turn';
import { gatherStage } from './gather-stage';
import { reasonStage } from './reason-stage';
import { applyTransform } from './transform';

/** A step that asks says its `RESPOND` first, unless that speaks of the answers or of a call's result. */
const respondsFirst = derived(
  (step: Step): boolean =>
    step.fields.length > 0 && !step.call && !step.onInput.length && !ownFieldsRead(step, step.respond).length,
);

/** A `CHECK` on the step's own fields can only mean "once they are filled". */
const checksLate = derived((step: Step): boolean => ownFieldsRead(step, step.check).length > 0);

/** Runs a stage's actions from where they paused, and notes where they pause next. */
function* runStageActions({ turn, frame, cursor, input }: FlowTurn, actions: Action[]): Steps<Ran> {
  const ran = yield* runActions(turn, frame, actions, { utterance: input }, cursor.path);
  cursor.path = ran.path;
  return ran;
}

function* sayResponse(run: FlowTurn, { respond: text }: Step): Steps<Move> {
  return (
    text &&
    (yield* runActions(run.turn, run.frame, [{ type: 'respond', text }], { utterance: run.input })).exit
  );
}

function check({ turn, frame, input }: FlowTurn, step: Step): Move {
  if (!step.check || holds(step.check, scopeOf(turn, frame, { utterance: input }))) return undefined;
  turn.trace(frame, 'flow_check_failed', { step: step.name.text, condition: step.check.source });
  // The answers that failed are asked for again.
  for (const { name } of ownFieldsRead(step, step.check)) write(turn, frame, name.text, { value: undefined });
  return 'onFail';
}

function* call(run: FlowTurn, step: Step): Steps<Move> {
  const { exit } = yield* runStageActions(run, step.call ? [step.call] : []);
  if (exit?.type !== 'failed') return exit;
  if (step.onFail.length) return 'onFail';
  if (!step.onResult.length) return exit;
  run.cursor.stage = 'onResult';
  run.cursor.path = undefined;
  const { exit: branchExit, branched } = yield* runStageActions(run, step.onResult);
  if (branchExit) return branchExit;
  // A failure that no branch takes must not go on as if the call had worked.
  run.cursor.stage = 'call';
  return branched ? yield* rest(run) : exit;
}

/** With no way out, the step stays where the next message can try again. */
function* onFail(run: FlowTurn, step: Step): Steps<Move> {
  if (step.onFail.length && !run.cursor.path)
    run.turn.trace(run.frame, 'flow_on_fail', { step: step.name.text });
  const { exit } = yield* runStageActions(run, step.onFail);
  if (exit) return exit;
  if (step.fields.length && checksLate(step)) return 'gather';
  run.cursor.stage = 'check';
  return yield* rest(run);
}

/** A branch that is taken replaces the step's own reply and `THEN`. */
const resultBranches = (key: 'onSuccess' | 'onResult'): RunStage =>
  function* (run, step) {
    const { exit, branched } = yield* runStageActions(run, step[key]);
    if (exit || !branched) return exit;
    run.input = undefined;
    return step.onInput.length ? 'input' : 'end';
  };

function* respondStage(run: FlowTurn, step: Step): Steps<Move> {
  if (respondsFirst(step)) return undefined;
  if (!step.onInput.length) return yield* sayResponse(run, step);
  if (step.fields.length && run.input && !step.respond) return undefined;
  // ON_INPUT reads the reply to its own question, and not the message that came before it.
  const { saidBefore, turn, frame } = run;
  yield* sayResponse(run, step);
  if (!step.fields.length)
    for (const text of [step.present, step.prompt]) if (text) respond(turn, frame, text);
  if (turn.said.length > saidBefore) run.input = undefined;
  return undefined;
}

function* input(run: FlowTurn, step: Step): Steps<Move> {
  if (!step.onInput.length) return undefined;
  const question = step.prompt ?? step.respond;
  // The message that leads back to a paused child asks to go on, and is no reply to its question.
  const isTakenUp = run.cause === 'handoff' && !run.moved && question;
  if (run.input && !isTakenUp) return 'onInput';
  // Control has come back to a question that the customer saw some time ago.
  if (run.turn.said.length === run.saidBefore && question) respond(run.turn, run.frame, question);
  return yield* rest(run);
}

function* onInput(run: FlowTurn, step: Step): Steps<Move> {
  const { turn, frame, cursor, utterance, collected, input: message } = run;
  const wasPaused = cursor.path !== undefined;
  if (!wasPaused) cursor.choice = step.name.text;
  const { exit, branched } = yield* runStageActions(run, step.onInput);
  run.viaInput = true;
  const loopsBack = exit?.type === 'goto' && exit.step.text === step.name.text;
  if (exit && !loopsBack) return exit;
  // The message that took up a paused branch has not been read as input yet.
  if (wasPaused && !exit && message && turn.said.length === run.saidBefore) return 'input';
  run.input = undefined;
  if (!branched && frame.origin?.returns && collected?.understanding.act === 'request') {
    cursor.stage = 'input';
    yield* returnEarly(turn, frame, utterance);
    return 'wait';
  }
  return spendAttempt(run, step) ?? exit ?? 'input';
}

/** A step with nowhere to go: a route or a `COMPLETE` entry may hold, and otherwise it waits. */
function* end(run: FlowTurn): Steps<Move> {
  const { turn, frame, utterance } = run;
  if (run.moved && (yield* takeFlowRoute(run, run.answeredQuestion ? undefined : utterance))) return 'wait';
  const completion = completionOf(turn, frame, 'terminal_step', utterance);
  if (!completion) return yield* rest(run);
  yield* complete(turn, frame, completion);
  return 'wait';
}

export const RUN_STAGE: Record<Stage, RunStage> = {
  *enter(run, step) {
    return (yield* runStageActions(run, step.enter)).exit;
  },
  check: (run, step) => (checksLate(step) ? undefined : check(run, step)),
  announce: (run, step) => (respondsFirst(step) ? sayResponse(run, step) : undefined),
  gather: gatherStage,
  recheck: (run, step) => (checksLate(step) ? check(run, step) : undefined),
  reason: reasonStage,
  call,
  *result(run, step) {
    yield* runStageActions(run, step.deferred);
    if (step.transform) applyTransform(run.turn, run.frame, step.transform);
    return undefined;
  },
  onSuccess: resultBranches('onSuccess'),
  onResult: resultBranches('onResult'),
  onFail,
  respond: respondStage,
  input,
  onInput,
  then({ cursor }, step) {
    // After a handoff or an escalation from here, the flow is at its end.
    cursor.stage = 'end';
    return step.then ?? 'end';
  },
  end,
};
