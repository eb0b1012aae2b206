import { placeOfTarget, type Step, type Target } from '@handback/language';
import { complete, completionOf } from '../complete';
import type { Steps } from '../effect';
import { escalate } from '../escalation/escalate';
import { recheckAfterTools } from '../escalation/triggers';
import { routeTo } from '../handoff/availability';
import { handOff } from '../handoff/transfer';
import { afterFailedCall, beforeStage } from '../lifecycle/steps';
import { LoopLimit } from '../turn';
import type { Exit } from './actions';
import { STAGES, type Stage } from './cursor';
import { digress } from './digress';
import { takeFlowRoute, type FlowTurn, type Move } from './flow-turn';
import { RUN_STAGE } from './stages';
import { afterUnfinished } from './unfinished';

const isSteps = (result: Steps<Move> | Move): result is Steps<Move> =>
  typeof result === 'object' && Symbol.iterator in result;

/** A lower-case `complete` or `escalate` means the step of that name only where there is one. */
function targetOf({ flow }: FlowTurn, exit: Exit): Exit {
  if (exit.type !== 'goto' || flow.steps.has(exit.step.text)) return exit;
  if (exit.step.text.toLowerCase() !== 'escalate') return { type: 'complete' };
  return {
    type: 'escalate',
    reason: 'Escalated via flow step transition',
    priority: 'medium',
    range: exit.step.range,
  };
}

function* finish(run: FlowTurn): Steps<'wait'> {
  const { turn, frame, cursor, utterance, answeredQuestion } = run;
  cursor.stage = 'end';
  cursor.path = undefined;
  // A returning child comes back whatever its routes say.
  if (frame.origin?.returns || !(yield* takeFlowRoute(run, answeredQuestion ? undefined : utterance))) {
    yield* complete(turn, frame, completionOf(turn, frame, 'terminal_step', utterance));
  }
  return 'wait';
}

/** Hands off or escalates. Where that is refused, the step goes on from after the action, unless it awaits a return. */
function* passOn(
  run: FlowTurn,
  target: Extract<Target, { type: 'handoff' | 'escalate' }>,
): Steps<Stage | 'wait' | 'stay'> {
  const { turn, frame, cursor, utterance, answeredQuestion } = run;
  turn.trace(frame, `flow_${target.type}`, { step: cursor.step, line: placeOfTarget(target).line });
  if (target.type === 'escalate') return (yield* escalate(turn, frame, target)) ? 'wait' : 'stay';
  const route = routeTo(turn, frame, target.to.text);
  // An answer to the flow's own question is no request for the child; the message that began the flow is.
  const request = answeredQuestion ? (frame.pending ?? utterance) : utterance;
  if (!route) return 'stay';
  // Only the child's finish lifts this, so a handoff that is refused holds the flow too.
  if (route.returns) cursor.unfinished = { route: turn.agentOf(frame).routes.indexOf(route) };
  if (yield* handOff(turn, frame, route, request, { finished: true })) return 'wait';
  if (route.onFailure?.action === 'continue') cursor.unfinished = undefined;
  return 'stay';
}

/** Runs stages and steps from the cursor, until the flow waits or the agent passes control on. */
export function* drive(run: FlowTurn): Steps {
  const { turn, frame, flow, cursor } = run;
  const entered: string[] = [];

  function* enter(name: string): Steps<Stage | 'wait'> {
    if (entered.length >= turn.agentOf(frame).execution.maxFlowIterations) throw new LoopLimit();
    turn.trace(frame, 'flow_step_exit', { step: cursor.step });
    // Only a loop gives COMPLETE entries a say between steps.
    const completion = entered.includes(name)
      ? completionOf(turn, frame, 'flow_transition', run.utterance)
      : undefined;
    if (completion) {
      yield* complete(turn, frame, completion);
      return 'wait';
    }
    turn.trace(frame, 'flow_transition', { from: cursor.step, to: name });
    turn.trace(frame, 'flow_step_enter', { step: name });
    if (name !== cursor.step) delete cursor.attempts?.[cursor.step];
    entered.push(name);
    run.viaInput &&= entered.length === 1;
    run.input = run.collected = frame.asked = undefined;
    cursor.step = name;
    if (stepAt().reasoning) cursor.choice = undefined;
    return 'enter';
  }

  /** `stay` runs the same stage again, from its noted place. */
  function* follow(exit: Exit): Steps<Stage | 'wait' | 'stay'> {
    switch (exit.type) {
      case 'goto':
        return yield* enter(exit.step.text);
      case 'retry':
        return yield* enter(cursor.step);
      case 'complete':
        return yield* finish(run);
      case 'handoff':
      case 'escalate':
        return yield* passOn(run, exit);
      case 'failed':
        return afterFailedCall(run, stepAt(), exit.error);
      case 'stop':
        return 'end';
      case 'resume':
        return 'gather';
      case 'held':
      case 'flagged':
        return 'wait';
    }
  }

  const stepAt = (): Step => flow.steps.get(cursor.step) as Step;
  let digressed = yield* digress(run, stepAt());
  for (; ; digressed = undefined) {
    const traced = turn.traced.length;
    const result =
      digressed ??
      (yield* beforeStage(run)) ??
      (cursor.unfinished
        ? afterUnfinished(run, stepAt(), cursor.unfinished)
        : RUN_STAGE[cursor.stage](run, stepAt()));
    const move = isSteps(result) ? yield* result : result;
    const next =
      typeof move === 'object'
        ? yield* follow(targetOf(run, move))
        : (move ?? STAGES[STAGES.findIndex((stage) => stage === cursor.stage) + 1]);
    if (next === 'wait' || !next || turn.detour) return;
    run.moved = true;
    if (next === 'stay') turn.hop();
    else [cursor.stage, cursor.path, cursor.unfinished] = [next, undefined, undefined];
    if (yield* recheckAfterTools(turn, frame, traced)) return;
  }
}
