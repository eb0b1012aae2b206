import { SECOND } from '@handback/contracts';
import type { Runtime } from '../runtime';
import { eventsChannel, runIdOf, type SessionRef, type TurnRecord } from './stored';

const REREAD_EVERY_MS = 5 * SECOND;
/** A slow reader holds no more than this in memory. */
const BATCH = 100;

/** Yields a session's turns from number `from` on, as they are committed, until `signal` aborts or the session is erased. */
export async function* follow(
  { store, archive }: Runtime,
  ref: SessionRef,
  from: number,
  signal: AbortSignal,
): AsyncGenerator<TurnRecord> {
  let stale: boolean;
  let wake: (() => void) | undefined;
  const nudge = (): void => {
    stale = true;
    wake?.();
  };
  const stop = await store.listen(runIdOf(ref), eventsChannel(runIdOf(ref)), nudge);
  // An announcement can be lost.
  const ticker = setInterval(nudge, REREAD_EVERY_MS).unref();
  signal.addEventListener('abort', nudge);
  try {
    for (let next = from; !signal.aborted;) {
      stale = false;
      const records = await archive.records(ref, next, BATCH);
      if (!records.length && !(await archive.find(ref))) return;
      next += records.length;
      yield* records;
      if (!stale && records.length < BATCH) await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    clearInterval(ticker);
    stop();
  }
}
