import type { CreatedSession, NewSession } from '@handback/contracts';
import { isoTime, messagesOf, sessionToken, type Runtime, type SessionRef } from '@handback/runtime';

export async function createSession(
  { sessions, vault }: Runtime,
  ref: SessionRef,
  opening: NewSession,
  idempotencyKey?: string,
): Promise<CreatedSession> {
  const record = await sessions.send(ref, { type: 'open' }, { opening, idempotencyKey });
  const { agent } = record.state;
  const session = { id: ref.sessionId, agentId: agent, agentName: agent, createdAt: isoTime(record.at) };
  return { success: true, session, token: sessionToken(vault, ref), messages: messagesOf(record) };
}
