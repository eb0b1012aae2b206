import type { ChatReply, Message, SessionSummary, TraceEvent } from '@handback/contracts';
import { activeFrame } from '@handback/engine';
import type { StoredSession, TurnRecord } from './stored';

let latest = { at: NaN, text: '' };

/** The parts of a reply share one time, and writing it out is slow. */
export const isoTime = (at: number): string =>
  (at === latest.at ? latest : (latest = { at, text: new Date(at).toISOString() })).text;

/** An id is the turn and the place in it, so a stream can resume from one. */
export function messagesOf({ seq, at, said }: TurnRecord): Message[] {
  const timestamp = isoTime(at);
  return said.map(({ role, name, content }, index) => ({
    id: `${seq}-${index}`,
    role,
    name,
    content,
    timestamp,
  }));
}

export function traceOf(sessionId: string, { seq, at, traced }: TurnRecord): TraceEvent[] {
  const timestamp = isoTime(at);
  return traced.map(({ type, agent, data }, index) => ({
    id: `${seq}-${index}`,
    seq,
    type,
    timestamp,
    sessionId,
    agentName: agent,
    data,
  }));
}

/** What a customer may see of a turn. */
export function replyOf(sessionId: string, record: TurnRecord): ChatReply {
  const messages = messagesOf(record).filter(({ role }) => role !== 'user');
  return {
    sessionId,
    response: messages.map(({ content }) => content).join('\n\n'),
    messages,
    action: { type: record.action },
  };
}

export function summaryOf({ version, session }: StoredSession): SessionSummary {
  const { id, status, disposition, channel, counts, createdAt, activeAt } = session;
  return {
    id,
    runtimeSessionId: id,
    agentName: activeFrame(session).agent,
    status,
    disposition,
    channel,
    version,
    messageCount: counts.messages,
    traceEventCount: counts.events,
    handoffCount: counts.handoffs,
    tokenCount: counts.tokens,
    errorCount: counts.errors,
    durationMs: activeAt - createdAt,
    createdAt: isoTime(createdAt),
    lastActivityAt: isoTime(activeAt),
  };
}
