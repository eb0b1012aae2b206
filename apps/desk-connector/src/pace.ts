import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@handback/contracts';
import { DeskError } from '@handback/runtime';
import { LRUCache } from 'lru-cache';

/** A longer wait goes back to the run, which holds no process meanwhile. */
const MAX_WAIT_MS = 10 * SECOND;

/** Calls that share a desk's rate limit: `burst` at once, then one `every` so many milliseconds. */
export interface Lane {
  name: string;
  every: number;
  burst: number;
}

/** When each lane will be empty again. Copies of the service do not share this; the desk's 429 reaches them all. */
const drainedAt = new LRUCache<string, number>({ max: 10_000 });

const slack = ({ every, burst }: Lane): number => every * (burst - 1);

export async function takeTurn(lane: Lane, signal?: AbortSignal): Promise<void> {
  const now = Date.now();
  const drained = Math.max(now, drainedAt.get(lane.name) ?? 0);
  const wait = drained - slack(lane) - now;
  if (wait > MAX_WAIT_MS)
    throw new DeskError("The desk's rate limit is used up.", { lasting: false, retryAfter: wait });
  drainedAt.set(lane.name, drained + lane.every);
  if (wait > 0) await sleep(wait, undefined, { signal });
}

/** The desk asked for a pause, which holds for every transfer in the lane. */
export function pause(lane: Lane, duration: number): void {
  drainedAt.set(lane.name, Math.max(drainedAt.get(lane.name) ?? 0, Date.now() + duration + slack(lane)));
}
