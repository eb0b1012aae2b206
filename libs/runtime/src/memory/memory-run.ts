import { DAY } from '@handback/contracts';
import { withoutExpired, withWrite, type Facts, type FactWrite } from '@handback/engine';
import { isMap, type Value } from '@handback/language';
import type { Ground, Result, RunKind, Work } from '@handback/runner';
import type { Operation } from '@handback/store';

export const MEMORY = 'memory';

/** How long a batch is known to be done: far longer than its turn can be run again. */
const RECEIPT_LIFE = 7 * DAY;
const SWEEP_BATCH = 500;
const MAX_STORED_LENGTH = 1_000_000;

export interface StoredMemory {
  format: 1;
  facts: Facts;
  /** When old receipts are next removed. */
  sweepAt?: number;
}

/** The writes of one turn. It may arrive more than once. */
export interface Batch {
  id: string;
  /** Erases all that came before. */
  forget?: true;
  writes: FactWrite[];
}

export type Receipt = 'saved' | 'refused';

export const receiptKey = (owner: string, batchId: string): string => `receipt:${owner}:${batchId}`;
const receiptsIndex = (owner: string): string => `receipts:${owner}`;

type MemoryWork = Work<StoredMemory, Batch>;

/** Clearing a path leaves the maps above it. */
const isHollow = (value: Value): boolean => isMap(value) && Object.values(value).every(isHollow);

function resultOf(facts: Facts, sweepAt: number | undefined, operations: Operation[]): Result<StoredMemory> {
  const wakeAt = Math.min(sweepAt ?? Infinity, ...Object.values(facts.expiries ?? {}));
  const isOver = sweepAt === undefined && isHollow(facts.values);
  return {
    state: isOver ? undefined : { format: 1, facts, sweepAt },
    operations,
    wakeAt: wakeAt < Infinity ? wakeAt : undefined,
  };
}

async function sweep(
  { store }: Ground,
  { runId, at, state }: MemoryWork,
  facts: Facts,
): Promise<Result<StoredMemory>> {
  if (state?.sweepAt === undefined || state.sweepAt > at) return resultOf(facts, state?.sweepAt, []);
  const index = receiptsIndex(runId);
  const oldest = await store.page([index], { offset: 0, limit: SWEEP_BATCH + 1 });
  const due = oldest.slice(0, SWEEP_BATCH).filter(({ score }) => score <= at);
  const next = oldest[due.length]?.score;
  return resultOf(
    facts,
    // Receipts go a day's worth at a time, and not one by one.
    next === undefined || next <= at ? next : Math.max(next, at + DAY),
    due.flatMap(({ member }): Operation[] => [
      ['delete', receiptKey(runId, member)],
      ['unscore', index, member],
    ]),
  );
}

async function take(ground: Ground, work: MemoryWork, refuse: boolean): Promise<Result<StoredMemory>> {
  const { runId, at, input, state } = work;
  const facts = withoutExpired(state?.facts ?? { values: {} }, at);
  if (!input || (await ground.store.get(runId, receiptKey(runId, input.id))))
    return sweep(ground, work, facts);
  const written = refuse ? undefined : input.writes.reduce(withWrite, input.forget ? { values: {} } : facts);
  const fits = written && JSON.stringify(written).length <= MAX_STORED_LENGTH;
  return resultOf(fits ? written : facts, state?.sweepAt ?? at + RECEIPT_LIFE, [
    ['put', receiptKey(runId, input.id), (fits ? 'saved' : 'refused') satisfies Receipt],
    ['score', receiptsIndex(runId), input.id, at + RECEIPT_LIFE],
  ]);
}

/**
 * The memory of one user or one project, as a run: its sessions lie in any shard, so it takes their writes one at a
 * time, and leaves a receipt in the same commit. It wakes to erase what has expired.
 */
export const memoryRun = (ground: Ground): RunKind<StoredMemory, Batch> => ({
  kind: MEMORY,
  handle: (work) => take(ground, work, false),
  setAside: (work) => take(ground, work, true),
});
