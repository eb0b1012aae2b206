import type { ActionType, SessionState, Thread } from '@handback/contracts';
import type { Value, Values } from '@handback/language';
import { scrub, shownValues } from './memory/masking';
import type { Outgoing } from './outbox';
import { activeFrame, hasEnded, type Frame, type Session } from './session';
import type { Answer, Said, Traced, Turn } from './turn';

/** What a turn leaves on record. Every sensitive value in it is masked. */
export interface Outcome {
  said: Said[];
  traced: Traced[];
  action: ActionType;
  state: SessionState;
  answer?: Answer;
  /** Sent with the commit, and not kept. */
  outbox: Outgoing[];
}

const ERROR_EVENTS = new Set(['error', 'memory_error']);

/** An agent's variables as callers see them: masked, and without the runtime's own. */
function visibleValues(session: Session, frame: Frame): Values {
  const shown = shownValues(frame);
  const own: Values = {};
  for (const name in shown)
    if (!name.startsWith('_') && name !== 'handoff_from') own[name] = shown[name] as Value;
  return scrub(session, own);
}

export function threadsOf(session: Session): Thread[] {
  const threadOf = (frame: Frame, status: Thread['status']): Thread => ({
    agent: frame.agent,
    status,
    values: visibleValues(session, frame),
  });
  const statusAt = (at: number): Thread['status'] => {
    const child = session.stack[at + 1];
    return hasEnded(session) || child?.origin?.returns === false ? 'finished' : child ? 'waiting' : 'active';
  };
  return [
    ...session.stack.map((frame, at) => threadOf(frame, statusAt(at))),
    ...(session.paused ?? []).map((frame) => threadOf(frame, 'paused')),
  ];
}

function actionOf({ session, action }: Turn, agentBefore: string): ActionType {
  if (hasEnded(session)) return 'complete';
  if (action) return action;
  if (session.status === 'escalated') return 'waiting';
  return activeFrame(session).agent === agentBefore ? 'continue' : 'handoff';
}

/** A sensitive answer is hidden whole, since it may be spelt in ways that no search would find. */
export function shownSaid({ session, utterance }: Turn, said: Said): Said {
  const content = scrub(session, said.content);
  if (said.role !== 'user' || !(utterance?.sensitive || utterance?.withheld)) return { ...said, content };
  return {
    ...said,
    content: session.secrets?.find((secret) => secret.shown === content)?.shown ?? '[REDACTED]',
  };
}

export function outcomeOf(turn: Turn, agentBefore: string): Outcome {
  const { session, said, traced, answer } = turn;
  const frame = activeFrame(session);
  session.counts.messages += said.length;
  session.counts.events += traced.length;
  session.counts.errors += traced.filter(({ type }) => ERROR_EVENTS.has(type)).length;
  return {
    said: said.map((message) => shownSaid(turn, message)),
    traced: session.secrets
      ? traced.map((event) => ({ ...event, data: scrub(session, event.data) }))
      : traced,
    action: actionOf(turn, agentBefore),
    state: { agent: frame.agent, status: session.status, values: visibleValues(session, frame) },
    answer,
    outbox: turn.outbox,
  };
}
