import type { Listener } from './listeners';

/** A mailbox with a state. Runs whose ids agree up to the first `/` share a shard. */
export interface Run {
  kind: string;
  id: string;
}

/** One change within a shard. */
export type Operation =
  | [op: 'put', key: string, value: string]
  | [op: 'putIfAbsent', key: string, value: string]
  /** Removes a value, a log or a set of counters. */
  | [op: 'delete', key: string]
  /** With a channel, also announces `<tag>\n<value>` on it. */
  | [op: 'append', key: string, value: string, channel: string, tag: string]
  | [op: 'score', index: string, member: string, score: number]
  | [op: 'unscore', index: string, member: string]
  /** A counter that comes to zero is removed. */
  | [op: 'increment', key: string, field: string, amount: number]
  /** Adds an input to a run's mailbox, starting the run if need be. */
  | [op: 'send', kind: string, id: string, input: string]
  /** Fills a journal slot, if it is empty and the run is still on input `seq`, and wakes the run. */
  | [op: 'fill', kind: string, id: string, seq: number, slot: string, value: string]
  | [op: 'erase', kind: string, id: string]
  | [op: 'announce', channel: string, message: string];

/** An input is turned into text only to be kept. One that is claimed before then comes back as it came. */
export interface Packed {
  toString(): string;
}

export interface Offer {
  input: Packed;
  now: number;
  /** Whether a run that does not exist is started. */
  create: boolean;
  maxDepth: number;
  /** A later offer with the same key is a duplicate, and is told this one's fingerprint. */
  once?: { key: string; fingerprint: string };
  /** Calls the run's service, when nobody holds the run. It comes as soon as a claim would find the input, which may be before that is safe. */
  call?(): void;
}

export type Acceptance =
  | { status: 'accepted'; seq: number }
  | { status: 'duplicate'; seq: number; fingerprint: string }
  | { status: 'full' | 'missing' };

export interface Lease {
  token: string;
  now: number;
  until: number;
}

export interface Claim {
  /** The input's place in the mailbox, from 1. */
  seq: number;
  input: Packed;
  state?: string;
  /** Claims of this input since it last made progress, this one included. */
  claims: number;
  journal: Record<string, string>;
}

export interface Commit {
  /**
   * `keep` renews the lease. `park` releases it until `wakeAt` or a filled slot; `retry` does so without counting as progress.
   * `finish` stores the state, and moves on to the next input or releases the run until `wakeAt`.
   */
  mode: 'keep' | 'park' | 'retry' | 'finish';
  operations: Operation[];
  /** Slots that are already filled keep their value. */
  journal?: Record<string, string>;
  state?: string;
  wakeAt?: number;
}

export type Committed =
  /** `lost`: the lease has passed on, and nothing was written. `due`: released, with work that can be claimed at once. */
  { status: 'lost' | 'kept' | 'released' | 'due' } | { status: 'next'; input: Packed };

export interface Scored {
  member: string;
  score: number;
}

export interface ScoreRange {
  min?: number;
  max?: number;
}

export interface PageQuery extends ScoreRange {
  offset: number;
  limit: number;
  descending?: boolean;
}

/** It knows nothing of sessions or tasks, and callers pass the time. `home` is any id, and picks a shard as a run's does. */
export interface Store {
  accept(run: Run, offer: Offer): Promise<Acceptance>;
  /** Gives nothing while another lease is live or there is no work. A run woken with an empty mailbox is given `wakeInput`. */
  claim(run: Run, lease: Lease, wakeInput: string): Promise<Claim | undefined>;
  commit(run: Run, lease: Lease, commit: Commit): Promise<Committed>;
  /** The runs whose work was due by `now`, oldest first. The score is when. */
  due(kind: string, now: number, limit: number): Promise<Scored[]>;
  /** An atomic write under no lease. */
  write(home: string, operations: Operation[], now: number): Promise<void>;
  /** The same write in each shard, for what all of them hold a part of. */
  writeEverywhere(operations: Operation[], now: number): Promise<void>;

  /** Undefined for a run that does not exist, and empty for one that has finished no input yet. */
  state(run: Run): Promise<string | undefined>;
  get(home: string, key: string): Promise<string | undefined>;
  /** Entries of a log, counted from 0. */
  log(home: string, key: string, from: number, count?: number): Promise<string[]>;
  /** Merged over these indexes and all shards, by score and then by member. */
  page(indexes: string[], query: PageQuery): Promise<Scored[]>;
  count(indexes: string[], range?: ScoreRange): Promise<number>;
  /** Summed over all shards. */
  counters(key: string): Promise<Record<string, number>>;

  /** Announcements can be lost, so a listener also re-reads. Gives the function that stops listening. */
  listen(home: string, channel: string, listener: Listener): Promise<() => void>;
  /** To the channel of that name in each shard. */
  listenEverywhere(channel: string, listener: Listener): Promise<() => void>;
  /** Whether any process listens. */
  isHeard(home: string, channel: string): Promise<boolean>;
  isUp(): boolean;
  close(): Promise<void>;
}
