import { MINUTE } from '@handback/contracts';
import { historyEffect, type Said } from '@handback/engine';
import { derived } from '@handback/language';
import { LRUCache } from 'lru-cache';
import type { Runtime } from '../runtime';
import { refOf } from '../sessions/stored';
import { performer, type Performer, type TurnContext } from './perform';

/** Turns in which nothing was said take up places in the log, so this many more are read, and no more. */
const SILENT_TURNS = 4;
const MAX_KEPT_CHARACTERS = 20_000_000;
/** What a turn is counted as beside its text. */
const TURN_OVERHEAD = 200;

/** What was said in each turn from number `from` on. */
interface Stretch {
  from: number;
  turns: Said[][];
  /** The most turns that one read has wanted. */
  reach: number;
}

const sizeOf = ({ turns }: Stretch): number =>
  turns.flat().reduce((size, { content }) => size + content.length, (turns.length + 1) * TURN_OVERHEAD);

/** A record never changes, and unpacking forty of them costs more than the model's call. */
const keptIn = derived<Runtime, LRUCache<string, Stretch>>(
  () =>
    new LRUCache({
      maxSize: MAX_KEPT_CHARACTERS,
      sizeCalculation: sizeOf,
      ttl: 5 * MINUTE,
      ttlAutopurge: true,
    }),
);

async function latestMessages(count: number, { runtime, work, session }: TurnContext): Promise<Said[]> {
  // An id can come back after its session is erased.
  const key = `${work.runId} ${session.createdAt}`;
  const wanted = count + SILENT_TURNS;
  const from = Math.max(1, work.seq - wanted);
  const kept = keptIn(runtime).get(key);
  const known =
    kept && kept.from <= from && kept.from + kept.turns.length >= from ? kept : { from, turns: [], reach: 0 };
  const next = known.from + known.turns.length;
  const records = await runtime.archive.records(refOf(work.runId), next, work.seq - next);
  const reach = Math.max(known.reach, wanted);
  const turns = [...known.turns, ...records.map(({ said }) => said)].slice(-reach - SILENT_TURNS);
  keptIn(runtime).set(key, { from: next + records.length - turns.length, turns, reach });
  return turns.slice(-wanted).flat().slice(-count);
}

export const HISTORY_PERFORMER: Performer = performer(historyEffect, ({ count }, step, context) =>
  step.read(() => latestMessages(count, context)),
);
