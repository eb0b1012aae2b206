import type { Name } from '@handback/language';
import { runAgent } from '../agent-turn';
import { conditionHolds } from '../conditions';
import { callDelegate } from '../delegate/delegate';
import { SKIPPED, type Steps } from '../effect';
import { entryFor, isEnabled, routeTo } from '../handoff/availability';
import { transfer } from '../handoff/transfer';
import { respond } from '../lines/lines';
import { activeFrame, hasEnded, type Frame } from '../session';
import type { Turn } from '../turn';
import { runAside } from './aside';
import { takeDetour } from './detour';
import { handleToolError } from './errors';
import { runHook } from './hooks';

/** The child becomes active, and first runs on the customer's message. */
function* handOffAtStart(turn: Turn, frame: Frame, { text: target }: Name): Steps<boolean> {
  const route = target === frame.agent ? undefined : routeTo(turn, frame, target);
  const taken =
    route !== undefined &&
    !route.remote &&
    isEnabled(turn, frame, route) &&
    (!route.when || conditionHolds(turn, frame, route.when));
  turn.trace(frame, 'dsl_on_start_handoff', { target, taken });
  return taken && (yield* transfer(turn, frame, route, undefined, { waits: true }));
}

/** Gives false when it failed. One whose `WHEN` is false is skipped. */
function* delegateAtStart(turn: Turn, frame: Frame, to: Name): Steps<boolean> {
  const entry = entryFor(turn, frame, turn.agentOf(frame).delegates, to.text);
  if (!entry || !isEnabled(turn, frame, entry) || (entry.when && !conditionHolds(turn, frame, entry.when)))
    return true;
  return (yield* callDelegate(turn, frame, { to, map: [] })).ok;
}

/** Gives whether the flow's entry step may follow at once. */
function* runOnStart(turn: Turn, frame: Frame, welcomes: boolean): Steps<boolean> {
  const start = turn.agentOf(frame).onStart;
  if (!start) return false;
  turn.trace(frame, 'dsl_on_start');
  // The customer is welcomed even though a look-up has failed.
  const { exit: failed } = yield* runAside(turn, frame, start.prepare);
  if (failed?.type === 'failed') handleToolError(turn, frame, failed.error, { quiet: true });
  if (turn.detour) return false;

  const index = start.branches.findIndex(({ when }) => !when || conditionHolds(turn, frame, when));
  const branch = start.branches[index];
  let { handoff } = start;
  if (branch) {
    turn.trace(frame, 'dsl_on_start_branch', { index, condition: branch.when?.source });
    const { exit } = yield* runAside(
      turn,
      frame,
      branch.actions.filter(({ type }) => welcomes || type !== 'respond'),
    );
    if (exit?.type === 'failed')
      turn.trace(frame, 'dsl_on_start_branch_error', { index, message: exit.error.message });
    handoff = exit?.type === 'handoff' ? exit.to : undefined;
  } else if (start.respond && welcomes) {
    turn.trace(frame, 'dsl_respond', { source: 'on_start' });
    respond(turn, frame, start.respond);
  }
  if (!welcomes && (branch ?? start.respond))
    turn.trace(frame, 'dsl_on_start_skipped', { skipped: 'welcome' });
  if (handoff && (yield* handOffAtStart(turn, frame, handoff))) return false;
  if (start.delegate && !(yield* delegateAtStart(turn, frame, start.delegate))) return false;
  return !branch;
}

export function awaitStart(turn: Turn): void {
  const { onStart, hooks } = turn.agentOf(activeFrame(turn.session));
  if (onStart || hooks.before_agent) turn.session.starting = true;
}

/** Starts the entry agent, once in a session. With `welcomes`, it has opened ahead of its first message. */
export const start = (turn: Turn, { welcomes }: { welcomes: boolean }): Steps =>
  turn.session.starting && !hasEnded(turn.session) ? startEntry(turn, welcomes) : SKIPPED;

function* startEntry(turn: Turn, welcomes: boolean): Steps {
  const { session } = turn;
  const frame = activeFrame(session);
  turn.ran.add(frame);
  yield* runHook(turn, frame, 'before_agent');
  session.starting = undefined;
  const goesOn = yield* runOnStart(turn, frame, welcomes);
  yield* takeDetour(turn);
  if (goesOn && welcomes && turn.agentOf(frame).flow && !session.flagged)
    yield* runAgent(turn, frame, 'resume');
}
