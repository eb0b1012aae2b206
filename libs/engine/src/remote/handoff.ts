import { MINUTE } from '@handback/contracts';
import { textOf, valueAt, type Remote, type Route, type Values } from '@handback/language';
import { runAgent } from '../agent-turn';
import { complete } from '../complete';
import type { Deadline } from '../deadlines';
import { cleaned } from '../delegate/returns';
import type { Steps } from '../effect';
import { bringPerson } from '../escalation/escalate';
import { holdFlow, reactivateParent } from '../handoff/return';
import { sayLine } from '../lines/lines';
import { withValueAt } from '../memory/paths';
import { runOnFailure } from '../on-failure';
import { asksForSecret } from '../reasoning/secret-questions';
import { activeFrame, hasEnded, parentOf, type Frame, type Session, type Utterance } from '../session';
import type { Turn } from '../turn';
import { understand } from '../understand';
import { briefingOf, textFor } from './briefing';
import {
  remoteCancelEffect,
  remoteLookEffect,
  remoteSendEffect,
  type RemoteMessage,
  type RemoteReply,
  type RemoteTarget,
  type RemoteTask,
} from './effect';

const DEFAULT_WAIT = 5 * MINUTE;

/** What is kept of a remote child between turns. */
export interface RemoteThread extends RemoteTask {
  /** Names this handoff to its callbacks. Absent on a synchronous one. */
  ticket?: string;
  /** Set while a callback is awaited. */
  deadline?: number;
  /** The status whose question the customer has been shown. */
  seen?: string;
  /** That question asks for a secret, so the answer goes to it as written. */
  asksSecret?: boolean;
}

const routeOf = (turn: Turn, child: Frame): Route =>
  turn.agentOf(parentOf(turn.session, child) as Frame).routes[child.origin?.route ?? -1] as Route;

const targetOf = ({ to, remote }: Route): RemoteTarget => ({ name: to.text, remote: remote as Remote });

const isAnswer = ({ state }: RemoteReply): boolean =>
  ['completed', 'replied', 'input_required', 'working'].includes(state);

function send(
  route: Route,
  { taskId, contextId, ticket }: RemoteThread,
  content: Pick<RemoteMessage, 'text' | 'briefing'>,
): Steps<RemoteReply> {
  const async = ticket ? { ticket, wait: route.timeout ?? DEFAULT_WAIT } : undefined;
  return remoteSendEffect.perform(route.to.text, {
    ...targetOf(route),
    ...content,
    taskId,
    contextId,
    timeout: route.remote?.timeout,
    async,
  });
}

/** The remote agent took the work and will not finish it. The parent carries on, with no return effects. */
function* abandon(turn: Turn, child: Frame, { state, code, cause }: RemoteReply): Steps {
  const outcome = state === 'timeout' ? 'timeout' : 'failure';
  const { parent, route } = reactivateParent(turn, child, 'handoff_completed', {
    from: parentOf(turn.session, child)?.agent,
    to: child.agent,
    outcome,
    code,
    cause,
  });
  child.remote = {};
  holdFlow(turn, { parent, route }, true);
  turn.handedBack.push(child.agent);
  if (state !== 'rejected' || !route.onFailure)
    sayLine(turn, parent, outcome === 'timeout' ? 'remote_timeout' : 'remote_failed');
  else if (yield* runOnFailure(turn, parent, route.onFailure, 'Handoff failed')) return;
  yield* runAgent(turn, parent, 'resume');
}

/** The child's thread holds just what came back, so that `MAP` cannot read anything else under a missing name. */
function returned(route: Route, returnValues: Values = {}): Values {
  const sources = (route.onReturn?.map ?? []).map(({ left }) => left.text.split('.'));
  return sources.reduce(
    (values, path) => (valueAt(values, path) === undefined ? withValueAt(values, path, null) : values),
    cleaned('values', returnValues) as Values,
  );
}

/** Acts on what the remote agent has answered. */
export function* takeReply(turn: Turn, child: Frame, reply: RemoteReply): Steps {
  const { state, statusId, text = '', taskId, contextId } = reply;
  const thread = child.remote as RemoteThread;
  if (!isAnswer(reply)) return yield* abandon(turn, child, reply);
  // Just after an answer, a task may still show the question that it answers.
  if (state === 'working' || (thread.ticket && state === 'input_required' && statusId === thread.seen)) {
    Object.assign(thread, { taskId, contextId, deadline: reply.deadline });
    return sayLine(turn, child, 'remote_waiting');
  }
  turn.say(child, text);
  if (state === 'completed' || (state === 'replied' && child.origin?.returns)) {
    Object.assign(child, {
      values: returned(routeOf(turn, child), reply.returnValues),
      masks: undefined,
      remote: {},
    });
    return yield* complete(turn, child);
  }
  const asksSecret = reply.sensitive || asksForSecret(turn.program, text, 'any') || undefined;
  turn.session.secretAsked = asksSecret;
  child.remote = { ticket: thread.ticket, taskId, contextId, seen: statusId, asksSecret };
  if (!text.trim()) sayLine(turn, child, 'remote_needs_input');
}

/** Sends a remote child its first message. Gives the reply, or whether the parent's turn is over when the child never took the work. */
export function* dispatch(
  turn: Turn,
  parent: Frame,
  child: Frame,
  route: Route,
  utterance?: Utterance,
): Steps<RemoteReply | boolean> {
  const { counts, delegation } = turn.session;
  const to = child.agent;
  child.remote = { ticket: route.async ? `${counts.turns}-${counts.handoffs}` : undefined };
  turn.trace(parent, 'a2a_mode_resolved', {
    to,
    mode: route.async ? 'async' : 'sync',
    reason: route.async ? 'async_requested' : 'default',
  });
  const reply: RemoteReply =
    route.async && delegation
      ? { state: 'unreachable', code: 'async_unavailable', cause: 'A delegate cannot wait for a callback.' }
      : yield* send(route, child.remote, {
          text: textFor(turn, utterance) || textOf(child.values['_handoff_summary']),
          briefing: yield* briefingOf(turn, parent, child, route, utterance),
        });
  const { state, code, cause, taskId } = reply;
  if (isAnswer(reply) || (state === 'timeout' && taskId)) return reply;

  if (code === 'async_unavailable') turn.trace(parent, 'a2a_mode_resolution_failed', { to, cause });
  turn.trace(parent, 'handoff_completed', {
    to,
    outcome: state === 'rejected' ? 'rejected' : 'failure',
    code,
    cause,
  });
  turn.handedBack.push(to);
  const onFailure = route.onFailure ?? { action: 'respond' };
  if (onFailure.action !== 'continue') holdFlow(turn, { parent, route }, false);
  return (yield* runOnFailure(turn, parent, onFailure, 'Handoff failed')) || onFailure.action === 'respond';
}

/** The turn of a remote child that has the conversation. */
export function* runRemote(turn: Turn, child: Frame, utterance?: Utterance): Steps {
  const thread = child.remote as RemoteThread;
  if (!utterance) return;
  const text = thread.asksSecret ? utterance.text : textFor(turn, utterance);
  if (turn.program.settings.escalation.on_request) {
    const { wantsPerson } = yield* understand(turn, child, utterance, { open: [], filled: [] });
    if (wantsPerson && (yield* bringPerson(turn, child, 'The customer asked for a person'))) return;
  }
  if (thread.deadline) return sayLine(turn, child, 'remote_waiting');
  yield* takeReply(turn, child, yield* send(routeOf(turn, child), thread, { text }));
}

const look = (turn: Turn, child: Frame, cancel?: boolean): Steps<RemoteReply> =>
  remoteLookEffect.perform(child.agent, {
    ...targetOf(routeOf(turn, child)),
    taskId: child.remote?.taskId ?? '',
    cancel,
  });

/** A callback only says that there is news. The news is read from the task, so an old or doctored body changes nothing. */
export function* takeCallback(turn: Turn, ticket: string): Steps {
  const { session } = turn;
  const child = activeFrame(session);
  // While a person has the conversation the news keeps, until the deadline reads it.
  if (hasEnded(session) || session.flagged || child.remote?.ticket !== ticket || !child.remote.deadline)
    return;
  const reply = yield* look(turn, child);
  if (reply.state === 'unreachable')
    turn.answer = { refusal: 'SERVICE_UNAVAILABLE', message: 'The task could not be read. Send this again.' };
  if (
    ['unreachable', 'working'].includes(reply.state) ||
    (reply.state === 'input_required' && reply.statusId === child.remote.seen)
  )
    return;
  session.activeAt = turn.now;
  yield* takeReply(turn, child, reply);
}

/** A task that finished in time counts, even though its callback was lost. */
function* expire(turn: Turn, child: Frame, deadline: number): Steps {
  const reply = yield* look(turn, child, true);
  turn.session.activeAt = Math.max(turn.session.activeAt, deadline);
  const wasInTime = reply.state === 'completed' && (reply.since ?? Infinity) <= deadline;
  yield* takeReply(turn, child, wasInTime ? reply : { state: 'timeout' });
}

/** While a callback is awaited the customer is not idle, so this stands in for the idle deadline. */
export function remoteDeadline(session: Session): Deadline | undefined {
  const child = activeFrame(session);
  const at = child.remote?.deadline;
  return at ? { at, fire: (turn) => expire(turn, child, at) } : undefined;
}

interface RemoteChild {
  child: Frame;
  route: Route;
}

/** The remote child that has the conversation. */
export function remoteChildOf(turn: Turn): RemoteChild | undefined {
  const child = activeFrame(turn.session);
  return child.remote && { child, route: routeOf(turn, child) };
}

/** However the turn took the conversation from a remote child, its task is not left to go on. */
export function* cancelIfDropped({ session }: Turn, { child, route }: RemoteChild): Steps {
  const taskId = child.remote?.taskId;
  if (!taskId || (session.stack.includes(child) && !hasEnded(session))) return;
  child.remote = {};
  yield* remoteCancelEffect.perform(child.agent, { ...targetOf(route), taskId });
}
