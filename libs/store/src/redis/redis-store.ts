import { crc32 } from 'node:zlib';
import { Listeners, type Listener } from '../listeners';
import type {
  Acceptance,
  Claim,
  Commit,
  Committed,
  Lease,
  Offer,
  Operation,
  PageQuery,
  Run,
  Scored,
  ScoreRange,
  Store,
} from '../store';
import { isUp, type Connection } from './connections';
import { ScriptCalls, type Argument } from './script-calls';

/** Part of the stored format: a run is found by them. One hashes into each sixteenth of a Redis Cluster's slots, where 0 to 15 would bunch. */
const SHARD_TAGS = [18, 3, 61, 58, 19, 2, 60, 141, 106, 1, 67, 49, 107, 0, 66, 48];

type AcceptAnswer = [status: Acceptance['status'], seq: number, idleOrFingerprint: Argument];
type ClaimAnswer = [seq: number, input: string, state: string, claims: number, journal?: string[]] | null;
type CommitAnswer = Exclude<Committed['status'], 'next'> | [nextInput: string];

const pairsOf = (flat: string[]): [string, string][] =>
  flat.flatMap((first, at) => (at % 2 ? [] : [[first, flat[at + 1] ?? '']]));

const byScore = (a: Scored, b: Scored): number =>
  a.score - b.score || Buffer.compare(Buffer.from(a.member), Buffer.from(b.member));

export class RedisStore implements Store {
  private readonly shards: string[];
  private readonly listeners = new Listeners();
  private readonly scripts: ScriptCalls;

  constructor(
    private readonly redis: Connection,
    private readonly subscriber: Connection,
    namespace: string,
  ) {
    this.shards = SHARD_TAGS.map((tag) => `${namespace}:{${tag}}:`);
    this.scripts = new ScriptCalls(redis);
    subscriber.on('smessage', (channel: string, message: string) => this.listeners.tell(channel, message));
  }

  private shardOf(id: string): string {
    const end = id.indexOf('/');
    return this.shards[crc32(end < 0 ? id : id.slice(0, end)) % SHARD_TAGS.length] as string;
  }

  async accept({ kind, id }: Run, { input, now, create, maxDepth, once, call }: Offer): Promise<Acceptance> {
    const args = [kind, id, String(input), now, create ? 1 : '', maxDepth];
    if (once) args.push(once.key, once.fingerprint);
    const [status, seq, detail] = await this.scripts.run<AcceptAnswer>('accept', this.shardOf(id), args);
    if (status === 'accepted' && detail === 1) call?.();
    if (status === 'accepted') return { status, seq };
    return status === 'duplicate' ? { status, seq, fingerprint: String(detail) } : { status };
  }

  async claim(
    { kind, id }: Run,
    { token, now, until }: Lease,
    wakeInput: string,
  ): Promise<Claim | undefined> {
    const args = [kind, id, token, now, until, wakeInput];
    const claimed = await this.scripts.run<ClaimAnswer>('claim', this.shardOf(id), args);
    if (!claimed) return undefined;
    const [seq, input, state, claims, journal] = claimed;
    return {
      seq,
      input,
      state: state || undefined,
      claims,
      journal: journal ? Object.fromEntries(pairsOf(journal)) : {},
    };
  }

  async commit(
    { kind, id }: Run,
    { token, now, until }: Lease,
    { mode, operations, journal, state, wakeAt }: Commit,
  ): Promise<Committed> {
    const slots = journal ? Object.entries(journal) : [];
    const head = [kind, id, token, now, until, mode, state ?? '', wakeAt ?? '', slots.length];
    const args = head.concat(...slots, ...operations);
    const answer = await this.scripts.run<CommitAnswer>('commit', this.shardOf(id), args);
    return typeof answer === 'string' ? { status: answer } : { status: 'next', input: answer[0] };
  }

  due(kind: string, now: number, limit: number): Promise<Scored[]> {
    return this.page([`due:${kind}`], { max: now, offset: 0, limit });
  }

  async write(home: string, operations: Operation[], now: number): Promise<void> {
    await this.scripts.run('write', this.shardOf(home), [now, ...operations.flat()]);
  }

  async writeEverywhere(operations: Operation[], now: number): Promise<void> {
    const args = [now, ...operations.flat()];
    await Promise.all(this.shards.map((shard) => this.scripts.run('write', shard, args)));
  }

  async state({ kind, id }: Run): Promise<string | undefined> {
    const [record, state] = await this.redis.hmget(`${this.shardOf(id)}run:${kind}:${id}`, 'r', 's');
    return record ? (state ?? '') : undefined;
  }

  async get(home: string, key: string): Promise<string | undefined> {
    return (await this.redis.get(this.shardOf(home) + key)) ?? undefined;
  }

  async log(home: string, key: string, from: number, count?: number): Promise<string[]> {
    // To Redis, a last place of -1 is the end of the list.
    if (count === 0) return [];
    const last = count === undefined ? -1 : from + count - 1;
    return this.redis.lrange(this.shardOf(home) + key, from, last);
  }

  private everywhere<T>(keys: string[], read: (key: string) => Promise<T>): Promise<T[]> {
    return Promise.all(this.shards.flatMap((shard) => keys.map((key) => read(shard + key))));
  }

  async page(indexes: string[], { min, max, offset, limit, descending }: PageQuery): Promise<Scored[]> {
    const [low, high, count] = [min ?? '-inf', max ?? '+inf', offset + limit];
    const parts = await this.everywhere(indexes, (key) =>
      descending
        ? this.redis.zrevrangebyscore(key, high, low, 'WITHSCORES', 'LIMIT', 0, count)
        : this.redis.zrangebyscore(key, low, high, 'WITHSCORES', 'LIMIT', 0, count),
    );
    const merged = parts.flatMap(pairsOf).map(([member, score]) => ({ member, score: Number(score) }));
    return merged.sort(descending ? (a, b) => byScore(b, a) : byScore).slice(offset, count);
  }

  async count(indexes: string[], { min, max }: ScoreRange = {}): Promise<number> {
    const counts = await this.everywhere(indexes, (key) =>
      this.redis.zcount(key, min ?? '-inf', max ?? '+inf'),
    );
    return counts.reduce((sum, count) => sum + count, 0);
  }

  async counters(key: string): Promise<Record<string, number>> {
    const totals = new Map<string, number>();
    for (const counters of await this.everywhere([key], (full) => this.redis.hgetall(full))) {
      for (const [field, amount] of Object.entries(counters))
        totals.set(field, (totals.get(field) ?? 0) + Number(amount));
    }
    return Object.fromEntries(totals);
  }

  private async subscribe(channels: string[], listener: Listener): Promise<() => void> {
    const stop = (): void => {
      for (const channel of channels)
        // While the connection is down there is nothing to unsubscribe from.
        if (this.listeners.remove(channel, listener))
          this.subscriber.sunsubscribe(channel).catch(() => undefined);
    };
    for (const channel of channels) this.listeners.add(channel, listener);
    try {
      await Promise.all(channels.map((channel) => this.subscriber.ssubscribe(channel)));
    } catch (error) {
      stop();
      throw error;
    }
    return stop;
  }

  listen(home: string, channel: string, listener: Listener): Promise<() => void> {
    return this.subscribe([this.shardOf(home) + channel], listener);
  }

  listenEverywhere(channel: string, listener: Listener): Promise<() => void> {
    return this.subscribe(
      this.shards.map((shard) => shard + channel),
      listener,
    );
  }

  async isHeard(home: string, channel: string): Promise<boolean> {
    return (await this.scripts.run<number>('listeners', this.shardOf(home), [channel])) > 0;
  }

  isUp(): boolean {
    return isUp(this.redis) && isUp(this.subscriber);
  }

  async close(): Promise<void> {
    this.redis.disconnect();
    this.subscriber.disconnect();
  }
}
