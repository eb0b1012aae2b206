import type { Route, Step } from '@handback/language';
import { conditionHolds } from '../conditions';
import type { Steps } from '../effect';
import { returnEarly } from '../handoff/return';
import { handOff } from '../handoff/transfer';
import { sayLine } from '../lines/lines';
import { runActions } from './actions';
import type { Unfinished } from './cursor';
import { rest, type FlowTurn, type Move } from './flow-turn';

/** Whether a message picks one of a step's `ON_INPUT` branches, and not only its `ELSE`. */
const picksBranch = ({ turn, frame, input }: FlowTurn, { onInput }: Step): boolean =>
  onInput.some(
    (action) =>
      action.type === 'branch' &&
      action.branches.some(({ when }) => when && conditionHolds(turn, frame, when, input)),
  );

/** A step's child has come back without finishing. What follows the handoff may rest on it, so that does not run. */
export function* afterUnfinished(run: FlowTurn, step: Step, unfinished: Unfinished): Steps<Move> {
  const { turn, frame, flow, cursor, cause, input } = run;
  const { gaveUp } = unfinished;
  unfinished.gaveUp = undefined;
  const isAside = cause === 'replay' && input !== undefined;

  if (gaveUp && step.onFail.length && !step.call && !step.check)
    return (yield* runActions(turn, frame, step.onFail)).exit ?? (yield* rest(run));
  const menu = flow.steps.get(cursor.choice ?? '');
  if (menu && (gaveUp || (isAside && picksBranch(run, menu)))) {
    cursor.step = menu.name.text;
    return 'input';
  }
  if (frame.origin?.returns && (isAside || (gaveUp && cause === 'resume'))) {
    yield* returnEarly(turn, frame, input);
    return 'wait';
  }
  if (gaveUp && cause === 'resume') return yield* rest(run);

  if (isAside) sayLine(turn, frame, 'gather_not_an_answer');
  const route = turn.agentOf(frame).routes[unfinished.route] as Route;
  const request = cause === 'message' ? input : undefined;
  return (yield* handOff(turn, frame, route, request, { finished: true })) ? 'wait' : yield* rest(run);
}
