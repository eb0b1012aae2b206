import type { SessionDetail, SessionQuery, SessionSummary, TraceEvent } from '@handback/contracts';
import { threadsOf } from '@handback/engine';
import type { Ground } from '@handback/runner';
import { sessionIndexes } from './listings';
import { readRecord } from './records';
import { sessionNotFound } from './sessions';
import { runIdOf, SESSION, turnsKey, type SessionRef, type StoredSession, type TurnRecord } from './stored';
import { messagesOf, summaryOf, traceOf } from './views';

/** Reads what sessions have committed. It changes nothing. */
export class Archive {
  constructor(private readonly ground: Ground) {}

  async find(ref: SessionRef): Promise<StoredSession | undefined> {
    const sealed = await this.ground.store.state({ kind: SESSION, id: runIdOf(ref) });
    return sealed ? this.ground.vault.open<StoredSession>(sealed) : undefined;
  }

  async stored(ref: SessionRef): Promise<StoredSession> {
    const stored = await this.find(ref);
    if (!stored) throw sessionNotFound();
    return stored;
  }

  /** The turns from number `from` on. */
  async records(ref: SessionRef, from = 1, count?: number): Promise<TurnRecord[]> {
    const runId = runIdOf(ref);
    return (await this.ground.store.log(runId, turnsKey(runId), from - 1, count)).map(readRecord);
  }

  async detail(ref: SessionRef): Promise<SessionDetail> {
    const stored = await this.stored(ref);
    const records = await this.records(ref, 1, stored.session.counts.turns);
    return {
      ...summaryOf(stored),
      messages: records.flatMap(messagesOf),
      threads: threadsOf(stored.session),
    };
  }

  async trace(ref: SessionRef): Promise<TraceEvent[]> {
    const records = await this.records(ref);
    if (!records.length) throw sessionNotFound();
    return records.flatMap((record) => traceOf(ref.sessionId, record));
  }

  /** Newest first. */
  async list(
    projectId: string,
    { status, channel, offset, limit }: SessionQuery,
  ): Promise<{ total: number; sessions: SessionSummary[] }> {
    const { store } = this.ground;
    const indexes = sessionIndexes(projectId, status, channel);
    const [total, page] = await Promise.all([
      store.count(indexes),
      store.page(indexes, { offset, limit, descending: true }),
    ]);
    const found = await Promise.all(page.map(({ member }) => this.find({ projectId, sessionId: member })));
    return { total, sessions: found.flatMap((stored) => (stored ? summaryOf(stored) : [])) };
  }
}
