import type { Route } from '@handback/language';
import { runAgent } from '../agent-turn';
import type { Steps } from '../effect';
import { eraseTransient } from '../gather/fields';
import { guardHandoff } from '../lifecycle/guarded';
import { runHook } from '../lifecycle/hooks';
import { grant } from '../memory/grants';
import { initialize, resetVariables } from '../memory/write';
import { runOnFailure } from '../on-failure';
import { dispatch, takeReply } from '../remote/handoff';
import { parentOf, type Frame, type Utterance } from '../session';
import type { Turn } from '../turn';
import { isEnabled, refuseUnavailable } from './availability';
import { historyFrom, seedContext } from './context';
import { returnEarly, returnFinished } from './return';

const MAX_NESTING = 10;

/** Takes the target's paused thread, if it has one. */
function unpause(turn: Turn, agent: string): Frame | undefined {
  const { session } = turn;
  const frame = session.paused?.find((paused) => paused.agent === agent);
  if (!frame) return undefined;
  session.paused = session.paused?.filter((paused) => paused !== frame);
  turn.trace(frame, 'thread_resume', {
    preservedHistoryLength: session.counts.messages - frame.historyFrom,
    preservedDataKeys: Object.keys(frame.values),
  });
  return frame;
}

/** With `waits`, the child first runs on the customer's next message. */
export function* transfer(
  turn: Turn,
  parent: Frame,
  route: Route,
  utterance?: Utterance,
  { waits = false } = {},
): Steps<boolean> {
  if (yield* guardHandoff(turn, parent, route)) return true;
  const { session, now } = turn;
  const { to, returns, returnTimeout } = route;
  if (!returns) yield* runHook(turn, parent, 'after_agent');
  const paused = unpause(turn, to.text);
  const child: Frame = paused ?? {
    agent: to.text,
    values: {},
    historyFrom: historyFrom(turn, parent, route),
  };
  // An aside during the child's question does not replace the request that the parent still owes an answer.
  const original = utterance?.understood[parent.agent]?.intent
    ? utterance
    : (paused?.origin?.utterance ?? utterance);
  child.origin = {
    route: turn.agentOf(parent).routes.indexOf(route),
    returns,
    turn: session.counts.turns,
    utterance: returns ? original : undefined,
    deadline: returns && returnTimeout ? now + returnTimeout : undefined,
  };
  if (paused) resetVariables(turn, child, 'per_activation');
  grant(turn, parent, child, route.grants);
  const context = seedContext(turn, parent, child, route, utterance);
  initialize(turn, child);
  const reply = route.remote && (yield* dispatch(turn, parent, child, route, utterance));
  if (typeof reply === 'boolean') return reply;
  session.stack.push(child);
  session.counts.handoffs++;
  session.deadEnds = parent.pending = undefined;
  turn.trace(parent, 'handoff', {
    from: parent.agent,
    to: to.text,
    returnExpected: returns,
    reasonCode: returns ? 'handoff_return_expected' : 'handoff_permanent',
    experienceMode: route.experienceMode,
    context,
  });
  turn.trace(parent, 'handoff_completed', { to: to.text, outcome: 'success', durationMs: 0 });
  if (waits) child.unready = true;
  else
    yield* reply
      ? takeReply(turn, child, reply)
      : runAgent(turn, child, 'handoff', utterance?.sensitive ? undefined : utterance);
  return true;
}

/** A one-way child gives the conversation back, and its parent's thread opens again. */
function* handBack(turn: Turn, child: Frame, parent: Frame, utterance?: Utterance): Steps {
  yield* runHook(turn, child, 'after_agent');
  turn.session.stack.pop();
  turn.handedBack.push(child.agent);
  turn.trace(child, 'handoff', {
    from: child.agent,
    to: parent.agent,
    returnExpected: false,
    reasonCode: 'handoff_hand_back',
    context: {},
  });
  turn.trace(child, 'handoff_completed', { to: parent.agent, outcome: 'success', durationMs: 0 });
  turn.trace(child, 'return_to_parent', { from: child.agent, to: parent.agent });
  yield* runAgent(turn, parent, 'replay', utterance?.sensitive ? undefined : utterance);
}

/**
 * Follows a route whose condition holds. Gives false when it is refused and the agent carries on.
 * `finished` matters on a route to the waiting parent: it says whether the return's effects apply.
 */
export function* handOff(
  turn: Turn,
  frame: Frame,
  route: Route,
  utterance: Utterance | undefined,
  { finished }: { finished: boolean },
): Steps<boolean> {
  const { session, program } = turn;
  const to = route.to.text;
  const parent = parentOf(session, frame);
  const isToParent = parent?.agent === to;
  if (!isEnabled(turn, frame, route)) return yield* refuseUnavailable(turn, frame, route);
  if (isToParent && frame.origin?.returns) {
    if (finished) eraseTransient(turn, frame);
    // A request is the parent's to handle; an answer that finished the child is not.
    const isRequest = utterance?.understood[frame.agent]?.intent !== undefined;
    yield* finished
      ? returnFinished(turn, frame, isRequest ? utterance : undefined)
      : returnEarly(turn, frame, utterance);
  } else if (isToParent && (frame.origin?.turn === session.counts.turns || program.settings.late_hand_back)) {
    yield* handBack(turn, frame, parent, utterance);
  } else if (session.stack.length > MAX_NESTING || session.stack.some(({ agent }) => agent === to)) {
    const cause = session.stack.length > MAX_NESTING ? 'max_depth' : 'cycle';
    turn.trace(frame, 'handoff_completed', {
      to,
      outcome: 'rejected',
      code: 'recursion',
      cause,
      durationMs: 0,
    });
    return (
      (yield* runOnFailure(turn, frame, route.onFailure, 'Handoff failed')) ||
      route.onFailure?.action === 'respond'
    );
  } else {
    return yield* transfer(turn, frame, route, utterance);
  }
  return true;
}
