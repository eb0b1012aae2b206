import type { Field, ReturnHandler, Route } from '@handback/language';
import { runAgent } from '../agent-turn';
import type { Steps } from '../effect';
import { scriptedTargets } from '../flow/flow-turn';
import { runHook } from '../lifecycle/hooks';
import { runOnFailure } from '../on-failure';
import { activeFrame, type Frame, type Utterance } from '../session';
import type { Turn } from '../turn';
import { messageToReplay } from './replay';
import { applyReturnEffects } from './return-effects';

interface Waiting {
  parent: Frame;
  route: Route;
  handler?: ReturnHandler;
}

/** Takes a child, and any children of its own, off the stack. */
export function reactivateParent(
  turn: Turn,
  child: Frame,
  event: string,
  data?: Record<string, unknown>,
): Waiting {
  const { session } = turn;
  session.stack.length = session.stack.indexOf(child);
  const parent = activeFrame(session);
  const { routes, returnHandlers } = turn.agentOf(parent);
  const route = routes[child.origin?.route ?? -1] as Route;
  turn.trace(child, event, { from: child.agent, to: parent.agent, ...data });
  return {
    parent,
    route,
    handler: returnHandlers.find(({ name }) => name.text === route.onReturn?.handler?.text),
  };
}

function* resumeParent(
  turn: Turn,
  child: Frame,
  { parent, route, handler }: Waiting,
  forwarded?: Utterance,
): Steps {
  const action = route.onReturn?.action ?? handler?.action;
  // Under `continue` too, a request that the child could not handle must not go unanswered.
  const replayed =
    action === 'resume_intent' || forwarded
      ? messageToReplay(
          turn,
          parent,
          child,
          action === 'resume_intent' ? route.onReturn?.resumeWith : undefined,
          forwarded,
        )
      : undefined;
  yield* runAgent(turn, parent, replayed ? 'replay' : 'resume', replayed);
}

/** A flow that handed off from a step goes on only once that child has finished. */
export function holdFlow(turn: Turn, { parent, route }: Waiting, gaveUp: boolean): void {
  const agent = turn.agentOf(parent);
  if (parent.flow && parent.flow.stage !== 'reason' && scriptedTargets(agent).has(route.to.text))
    parent.flow.unfinished = { route: agent.routes.indexOf(route), gaveUp };
}

/** The child has finished: its thread closes and its values return. */
export function* returnFinished(turn: Turn, child: Frame, forwarded?: Utterance): Steps {
  yield* runHook(turn, child, 'after_agent');
  const waiting = reactivateParent(turn, child, 'thread_return');
  const cursor = waiting.parent.flow;
  if (cursor && cursor.unfinished?.route === child.origin?.route) cursor.unfinished = undefined;
  // A child may have acted, so there is no going back to the choice that led to it.
  if (cursor) cursor.choice = undefined;
  applyReturnEffects(turn, waiting.parent, child, waiting.route, waiting.handler);
  yield* resumeParent(turn, child, waiting, forwarded);
}

/** The child has not finished: its thread is paused, and only the message returns, so changing the subject opens no gate. */
export function* returnEarly(turn: Turn, child: Frame, forwarded?: Utterance, asked?: Field): Steps {
  yield* runHook(turn, child, 'after_agent');
  const waiting = reactivateParent(turn, child, 'return_to_parent', {
    forwardedMessage: forwarded?.sensitive ? undefined : forwarded?.text,
  });
  child.asked = undefined;
  (turn.session.paused ??= []).push(child);
  const isGivingUp = !forwarded || forwarded.understood[child.agent]?.act === 'decline';
  child.interruption = isGivingUp
    ? undefined
    : { turn: turn.session.counts.turns, parent: waiting.parent.agent, asked: asked?.name.text };
  holdFlow(turn, waiting, isGivingUp);
  if (isGivingUp) yield* runAgent(turn, waiting.parent, 'resume');
  else yield* resumeParent(turn, child, waiting, forwarded);
}

/** `RETURN_TIMEOUT` has passed: the child is dropped with what it gathered. */
export function* takeBack(turn: Turn, child: Frame): Steps {
  const waiting = reactivateParent(turn, child, 'handoff_return_timeout');
  const { parent, route } = waiting;
  holdFlow(turn, waiting, true);
  const stopped = yield* runOnFailure(turn, parent, route.onFailure, 'Handoff timed out', {
    type: 'timeout_error',
    subtype: 'return_timeout',
  });
  // A silent parent waits for the customer; it does not speak up unasked.
  if (!stopped && turn.hasReplied) yield* runAgent(turn, parent, 'resume');
}
