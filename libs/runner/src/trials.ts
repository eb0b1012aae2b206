import { setTimeout as sleep } from 'node:timers/promises';
import type { Claim } from '@handback/store';

/** From this claim without progress on, an input is suspected of crashing its process. */
const SUSPECT_AT = 3;
/** For each trial, how long other suspects wait for it. The first is brief, since a crash can leave thousands. */
const ALONE_MS = [25, 5000];

export const MAX_ATTEMPTS = SUSPECT_AT - 1 + ALONE_MS.length;

/** Its slot in the journal says that it began. */
export interface Trial {
  slot: string;
  aloneMs: number;
}

/**
 * A crash takes every input in hand with it, and they are all claimed again together. So claims alone do not tell the
 * culprit: an input is given up only after it has failed trials of its own.
 */
export function nextTrial({ claims, journal }: Claim): Trial | 'unsuspected' | 'failed' {
  if (claims < SUSPECT_AT && !Object.keys(journal).length) return 'unsuspected';
  // Progress gives the slots new names, which clears the input.
  const progress = Object.keys(journal).filter((slot) => !slot.startsWith('t')).length;
  const slotOf = (trial: number): string => `t${progress}.${trial}`;
  if (claims < SUSPECT_AT && !(slotOf(0) in journal)) return 'unsuspected';
  const trial = ALONE_MS.findIndex((_, at) => !(slotOf(at) in journal));
  return trial < 0 ? 'failed' : { slot: slotOf(trial), aloneMs: ALONE_MS[trial] as number };
}

/** Starts one process's trials one after another. */
export class Trials {
  private free: Promise<unknown> = Promise.resolve();

  hold<T>({ aloneMs }: Trial, mark: () => Promise<void>, attempt: () => Promise<T>): Promise<T> {
    const marked = this.free.then(mark);
    const done = marked.then(attempt);
    this.free = marked
      .then(() => Promise.race([done, sleep(aloneMs, undefined, { ref: false })]))
      .catch(() => undefined);
    return done;
  }
}
