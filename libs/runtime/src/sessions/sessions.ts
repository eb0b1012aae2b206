import { randomUUIDv7 } from 'node:crypto';
import { HOUR, Refusal, SECOND, type NewSession } from '@handback/contracts';
import type { Input } from '@handback/engine';
import { didYouMean } from '@handback/language';
import { deliver, type Ground } from '@handback/runner';
import { LRUCache } from 'lru-cache';
import type { Projects } from '../projects';
import { Replies } from './replies';
import { runIdOf, SESSION, SESSION_FULL, type Envelope, type SessionRef, type TurnRecord } from './stored';

const MAX_QUEUE_DEPTH = 10;
/** Deeper, so that a customer who fills the queue cannot shut out a reviewer, the desk or an erasure. */
const MAX_STAFF_QUEUE_DEPTH = 200;

export interface Sending {
  /** An input with the same key is taken once, and every sender gets its first answer. */
  idempotencyKey?: string;
  /** Set when the input starts the session. */
  opening?: NewSession;
  /** Told the number of the input's turn, once the input is safe in the mailbox. */
  onAccepted?(seq: number): void;
}

export const sessionNotFound = (): Refusal => new Refusal('NOT_FOUND', 'Session not found');

/** Puts inputs in sessions' mailboxes, and waits for their turns. */
export class Sessions {
  readonly replies: Replies;
  /** Even a refused input leaves a record, so further messages to these sessions are not offered. */
  private readonly full = new LRUCache<string, true>({ max: 1000, ttl: HOUR });

  constructor(
    private readonly ground: Ground,
    private readonly projects: Projects,
    private readonly maxWaiting: number,
  ) {
    this.replies = new Replies(ground);
  }

  /** The requests that wait for their turns here. */
  get waiting(): number {
    return this.replies.waiting;
  }

  /** A retry has no session to name, so the same sender and key lead to the same id. */
  newRef(projectId: string, sender: string, idempotencyKey?: string): SessionRef {
    const derived =
      idempotencyKey &&
      this.ground.vault.sign('session id', projectId, sender, idempotencyKey).toString('hex', 0, 16);
    return {
      projectId,
      // Ordered by time, so that sessions which start together share the pages of SQLite's indexes.
      // Joined, since a concatenated string sends JSON.stringify down its slow path.
      sessionId: [
        's',
        derived ? derived.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') : randomUUIDv7(),
      ].join('-'),
    };
  }

  private async openingOf(
    { projectId, sessionId }: SessionRef,
    opening: NewSession,
  ): Promise<Envelope['opening']> {
    const version = await this.projects.current(projectId);
    if (opening.agentId !== undefined) {
      const { agents } = await this.projects.program(projectId, version);
      if (!agents.has(opening.agentId))
        throw new Refusal(
          'NOT_FOUND',
          `No agent is named ${opening.agentId}. ${didYouMean(opening.agentId, agents.keys()) ?? ''}`.trim(),
        );
    }
    return { ...opening, id: sessionId, projectId, version };
  }

  private async offer(
    ref: SessionRef,
    input: Envelope['input'],
    { idempotencyKey, opening: start, onAccepted }: Sending,
  ): Promise<TurnRecord | undefined> {
    const { ground } = this;
    const runId = runIdOf(ref);
    const opening = start && (await this.openingOf(ref, start));
    // Keyed, since the input may hold a PIN that a plain hash would give away.
    const once = idempotencyKey
      ? {
          key: idempotencyKey,
          fingerprint: ground.vault.sign('fingerprint', input, start).toString('base64url', 0, 12),
        }
      : undefined;
    return this.replies.await(runId, async (replyTo) => {
      if (this.waiting > this.maxWaiting)
        throw new Refusal(
          'SERVICE_UNAVAILABLE',
          'This server has too many turns waiting. Try again.',
          SECOND,
        );
      const acceptance = await deliver(
        ground,
        { kind: SESSION, id: runId },
        { input, opening, replyTo } satisfies Envelope,
        {
          create: opening !== undefined,
          maxDepth:
            (['task', 'desk', 'erase'].includes(input.type) ? MAX_STAFF_QUEUE_DEPTH : MAX_QUEUE_DEPTH) + 1,
          once,
        },
      );
      if (!('seq' in acceptance))
        throw acceptance.status === 'full'
          ? new Refusal('QUEUE_FULL', 'Execution queue full', SECOND)
          : sessionNotFound();
      if (acceptance.status === 'duplicate' && acceptance.fingerprint !== once?.fingerprint)
        throw new Refusal('IDEMPOTENCY_KEY_REUSED', 'This Idempotency-Key was first used with another body.');
      ground.log.debug?.({ runId, seq: acceptance.seq, input: input.type }, 'An input was accepted');
      onAccepted?.(acceptance.seq);
      return { seq: acceptance.seq, duplicate: acceptance.status === 'duplicate' };
    });
  }

  /** Gives the record of the input's turn. Throws the refusal, if the turn made one. */
  async send(ref: SessionRef, input: Input, sending: Sending = {}): Promise<TurnRecord> {
    if (this.full.size && input.type === 'message' && !sending.opening && this.full.has(runIdOf(ref)))
      throw new Refusal(SESSION_FULL.refusal, SESSION_FULL.message);
    const record = await this.offer(ref, input, sending);
    if (!record) throw sessionNotFound();
    if (!record.answer || !('refusal' in record.answer)) return record;
    if (record.answer.refusal === SESSION_FULL.refusal) this.full.set(runIdOf(ref), true);
    throw new Refusal(record.answer.refusal, record.answer.message);
  }

  async erase(ref: SessionRef): Promise<void> {
    await this.offer(ref, { type: 'erase' }, {});
  }

  close(): void {
    this.replies.close();
  }
}
