import type { HumanAction } from '@handback/contracts';
import {
  actionsOfFlow,
  derived,
  holds,
  type Agent,
  rootOf,
  type Completion,
  type Expression,
  type Route,
} from '@handback/language';
import { runAgent } from '../agent-turn';
import { complete } from '../complete';
import type { Steps } from '../effect';
import { handOff } from '../handoff/transfer';
import { scopeOf } from '../memory/scope';
import type { Frame } from '../session';
import type { Turn } from '../turn';

const readsOutcome = ({ reads }: Expression): boolean => reads.some((path) => rootOf(path) === 'escalation');

const branchesOnOutcome = derived((agent: Agent): boolean =>
  actionsOfFlow(agent.flow).some(
    (action) =>
      action.type === 'branch' && action.branches.some(({ when }) => when?.test && readsOutcome(when.test)),
  ),
);

/** A `COMPLETE` entry that was written for this outcome. Any other might announce a success that nobody granted. */
function completionForOutcome(turn: Turn, frame: Frame): Completion | undefined {
  const scope = scopeOf(turn, frame);
  return turn.agentOf(frame).completions.find(({ when }) => readsOutcome(when) && holds(when, scope));
}

/** Nobody answered. The agent speaks up only where its author has said what that means. */
export function* resumeUnanswered(turn: Turn, frame: Frame): Steps {
  const completion = completionForOutcome(turn, frame);
  if (completion) yield* complete(turn, frame, completion);
  else if (branchesOnOutcome(turn.agentOf(frame))) yield* runAgent(turn, frame, 'resume');
}

/** Performs an `on_human_complete` action. */
export function* applyAction(turn: Turn, frame: Frame, { action, target }: HumanAction): Steps {
  if (action === 'complete') return yield* complete(turn, frame, completionForOutcome(turn, frame));
  if (target) {
    const { routes, name } = turn.agentOf(frame);
    const { range } = name;
    const oneWay: Route = { range, to: { text: target, range }, returns: false, pass: [], set: [] };
    const route = routes.find(({ to }) => to.text === target) ?? oneWay;
    if (yield* handOff(turn, frame, route, undefined, { finished: true })) return;
  }
  yield* runAgent(turn, frame, 'resume');
}
