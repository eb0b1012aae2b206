import {
  DAY,
  Priority,
  Refusal,
  type Attainment,
  type Interval,
  type SlaFigures,
  type SlaQuery,
  type Target,
  type TaskFigures,
  type Volume,
} from '@handback/contracts';
import type { Runtime } from '../runtime';
import { isoTime } from '../sessions/views';
import { timesOf, type Counts } from './histogram';
import { bucketOf, KEPT, LENGTH_OF, oldestKept, openKey, readField, totalsKey } from './totals';

const HOURLY_UP_TO = 2 * DAY;

const shareOf = (part: number, whole: number): number | null => (whole ? part / whole : null);

const reader =
  (counts: Counts) =>
  (name: string): number =>
    counts.get(name) ?? 0;

function volumeOf(counts: Counts): Volume {
  const count = reader(counts);
  return {
    created: count('created'),
    resolved: count('resolved'),
    expired: count('expired'),
    cancelled: count('cancelled'),
    raised: count('raised'),
    breaches: count('breaches'),
  };
}

function taskFiguresOf(counts: Counts): TaskFigures {
  const count = reader(counts);
  const attainmentOf = (...targets: Target[]): Attainment => {
    const sum = (end: string): number =>
      targets.reduce((total, target) => total + count(`${target}.${end}`), 0);
    const [met, missed] = [sum('met'), sum('missed')];
    return { met, missed, rate: shareOf(met, met + missed) };
  };
  return {
    open: count('on_track') + count('at_risk') + count('breached'),
    atRisk: count('at_risk'),
    breached: count('breached'),
    ...volumeOf(counts),
    attainment: attainmentOf('first_response', 'resolution').rate,
    targets: { firstResponse: attainmentOf('first_response'), resolution: attainmentOf('resolution') },
    waitMs: timesOf(counts, 'wait'),
    resolutionMs: timesOf(counts, 'resolution'),
  };
}

function projectFiguresOf(counts: Counts): Pick<SlaFigures, 'conversations' | 'delegates'> {
  const count = reader(counts);
  const finished = count('finished');
  const withoutPerson = finished - count('withPerson');
  const withoutPersonRate = shareOf(withoutPerson, finished);
  return {
    conversations: { finished, withoutPerson, timedOut: count('timedOut'), withoutPersonRate },
    delegates: {
      calls: count('delegate.calls'),
      failures: count('delegate.failures'),
      timeouts: count('delegate.timeouts'),
    },
  };
}

/** The period, widened to whole hours or days, from bucket `first` up to `end`. */
function periodOf(query: SlaQuery, now: number): { interval: Interval; first: number; end: number } {
  const { to = now + 1, period = DAY, from = to - period } = query;
  const { interval = now - from <= HOURLY_UP_TO ? 'hour' : 'day' } = query;
  const [first, end] = [bucketOf(interval, from), bucketOf(interval, Math.min(to - 1, now)) + 1];
  if (from >= to || first >= end)
    throw new Refusal('VALIDATION_ERROR', 'The period must start before its end, and not in the future.');
  const oldest = oldestKept(interval, now);
  if (first < oldest) {
    const since = isoTime(oldest * LENGTH_OF[interval]);
    throw new Refusal(
      'VALIDATION_ERROR',
      `Totals by the ${interval} reach back ${KEPT} ${interval}s with this one, to ${since}.`,
    );
  }
  return { interval, first, end };
}

const countsIn = <Key>(groups: Map<Key, Counts>, key: Key): Counts =>
  groups.getOrInsertComputed(key, () => new Map());

/** Reads running totals only, so its cost does not depend on the number of tasks. */
export async function slaFigures(
  { store, now }: Runtime,
  projectId: string,
  query: SlaQuery,
): Promise<SlaFigures> {
  const { interval, first, end } = periodOf(query, now());
  const keys = Array.from({ length: end - first }, (_, place) =>
    totalsKey(projectId, interval, first + place),
  );
  const stored = await Promise.all([...keys, openKey(projectId)].map((key) => store.counters(key)));

  const all: Counts = new Map();
  const [queues, priorities] = [new Map<string, Counts>(), new Map<Priority, Counts>()];
  const points = stored.map((counters) => {
    const point: Counts = new Map();
    for (const [field, amount] of Object.entries(counters)) {
      const { name, cell } = readField(field);
      const { queue = cell?.queue, priority = cell?.priority } = query;
      if (cell && (cell.queue !== queue || cell.priority !== priority)) continue;
      const groups = cell ? [countsIn(queues, cell.queue), countsIn(priorities, cell.priority), point] : [];
      for (const counts of [all, ...groups]) counts.set(name, (counts.get(name) ?? 0) + amount);
    }
    return point;
  });

  const startOf = (bucket: number): string => isoTime(bucket * LENGTH_OF[interval]);
  return {
    from: startOf(first),
    to: startOf(end),
    interval,
    ...taskFiguresOf(all),
    byQueue: [...queues.keys()].sort().map((queue) => ({ queue, ...taskFiguresOf(countsIn(queues, queue)) })),
    byPriority: Priority.options
      .filter((priority) => priorities.has(priority))
      .map((priority) => ({ priority, ...taskFiguresOf(countsIn(priorities, priority)) })),
    series: points.slice(0, -1).map((point, place) => ({
      at: startOf(first + place),
      ...volumeOf(point),
      waitMs: timesOf(point, 'wait'),
      resolutionMs: timesOf(point, 'resolution'),
    })),
    ...projectFiguresOf(all),
  };
}

/** How many of a project's tasks are open now, by queue, priority and standing. */
export async function openTaskCounts(
  { store }: Runtime,
  projectId: string,
): Promise<{ queue?: string; priority?: Priority; standing: string; count: number }[]> {
  return Object.entries(await store.counters(openKey(projectId))).map(([field, count]) => {
    const { name, cell } = readField(field);
    return { ...cell, standing: name, count };
  });
}
