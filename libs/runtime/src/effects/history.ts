import { MINUTE } from '@handback/contracts';
import { historyEffect, type Said, type Session } from '@handback/engine';
import { derived } from '@handback/language';
import { LRUCache } from 'lru-cache';
import type { Runtime } from '../runtime';
import { refOf, type TurnRecord } from '../sessions/stored';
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

function sizeOf({ turns }: Stretch): number {
  let size = (turns.length + 1) * TURN_OVERHEAD;
  for (const said of turns) for (const { content } of said) size += content.length;
  return size;
}

/** An id can come back after its session is erased. */
const keyOf = (runId: string, { createdAt }: Session): string => `${runId} ${createdAt}`;

/** The number of the first turn after it. */
const endOf = ({ from, turns }: Stretch): number => from + turns.length;

function extended(stretch: Stretch, records: TurnRecord[], reach = stretch.reach): Stretch {
  const turns = [...stretch.turns, ...records.map(({ said }) => said)].slice(-reach - SILENT_TURNS);
  return { from: endOf(stretch) + records.length - turns.length, turns, reach };
}

/** A record never changes, and unpacking forty of them costs more than the model's call. */
const keptIn = derived((runtime: Runtime): LRUCache<string, Stretch> => {
  const kept = new LRUCache<string, Stretch>({
    maxSize: MAX_KEPT_CHARACTERS,
    sizeCalculation: sizeOf,
    ttl: 5 * MINUTE,
    ttlResolution: 0,
    ttlAutopurge: true,
  });
  // What this process has just committed, it need not read back.
  runtime.news.on('turn', ({ runId, stored, record }) => {
    const key = keyOf(runId, stored.session);
    const stretch = kept.get(key);
    if (stretch && endOf(stretch) === record.seq) kept.set(key, extended(stretch, [record]));
  });
  return kept;
});

async function latestMessages(count: number, { runtime, work, session }: TurnContext): Promise<Said[]> {
  const key = keyOf(work.runId, session);
  const wanted = count + SILENT_TURNS;
  const from = Math.max(1, work.seq - wanted);
  const kept = keptIn(runtime).get(key);
  let known = kept && kept.from <= from && endOf(kept) >= from ? kept : { from, turns: [], reach: 0 };
  const unread = work.seq - endOf(known);
  const records = unread ? await runtime.archive.records(refOf(work.runId), endOf(known), unread) : [];
  if (unread || known.reach < wanted)
    keptIn(runtime).set(key, (known = extended(known, records, Math.max(known.reach, wanted))));
  return known.turns.slice(-wanted).flat().slice(-count);
}

export const HISTORY_PERFORMER: Performer = performer(historyEffect, ({ count }, step, context) =>
  step.read(() => latestMessages(count, context)),
);
