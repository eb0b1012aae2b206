import { DAY, HOUR, Interval, type Priority } from '@handback/contracts';
import type { Operation } from '@handback/store';
import type { Runtime } from '../runtime';

export const LENGTH_OF: Record<Interval, number> = { hour: HOUR, day: DAY };

/** So many hours are kept, and so many days. */
export const KEPT = 400;

const PRUNED = 'totals:pruned';

/** The part of a project that an amount belongs to. */
export interface Cell {
  queue: string;
  priority: Priority;
}

/** Something counted at a time. Without a cell it is the whole project's. */
export interface Tally {
  at: number;
  name: string;
  amount: number;
  cell?: Cell;
}

/** The number of the hour or the UTC day that holds `at`. */
export const bucketOf = (interval: Interval, at: number): number => Math.floor(at / LENGTH_OF[interval]);

export const oldestKept = (interval: Interval, now: number): number => bucketOf(interval, now) - KEPT + 1;

export const totalsKey = (projectId: string, interval: Interval, bucket: number): string =>
  `totals:${projectId}:${interval}:${bucket}`;

/** How many tasks are open now, with their standing as the name. */
export const openKey = (projectId: string): string => `totals:${projectId}:open`;

/** The queue comes last, since it may hold anything. */
export const fieldOf = (name: string, cell?: Cell): string =>
  cell ? `${name} ${cell.priority} ${cell.queue}` : name;

export function readField(field: string): { name: string; cell?: Cell } {
  const [name = '', priority, ...queue] = field.split(' ');
  return { name, cell: priority ? { priority: priority as Priority, queue: queue.join(' ') } : undefined };
}

export const increments = (projectId: string, { at, name, amount, cell }: Tally, now: number): Operation[] =>
  Interval.options.flatMap((interval): Operation[] => {
    const bucket = bucketOf(interval, at);
    // Nothing would ever remove a bucket that is started after its time.
    if (bucket < oldestKept(interval, now)) return [];
    return [['increment', totalsKey(projectId, interval, bucket), fieldOf(name, cell), amount]];
  });

/** Removes the buckets that have grown too old since the last time. Any number of processes may do so at once. */
export async function pruneTotals({ store, projects, now }: Runtime): Promise<void> {
  const at = now();
  const last = Number((await store.get(PRUNED, PRUNED)) ?? at);
  for (const projectId of await projects.ids()) {
    const operations: Operation[] = [];
    for (const interval of Interval.options)
      for (let bucket = oldestKept(interval, last) - 1; bucket < oldestKept(interval, at); bucket++)
        operations.push(['delete', totalsKey(projectId, interval, bucket)]);
    await store.writeEverywhere(operations, at);
  }
  await store.write(PRUNED, [['put', PRUNED, String(at)]], at);
}
