import type { BusinessHours } from '@handback/contracts';
import { DateTime } from 'luxon';

/** A target that is not reached in this many days falls due then, so that no search runs on. */
const HORIZON_DAYS = 3660;

/** When a team works. With no hours it always does. */
export class Calendar {
  private readonly zone: string;

  constructor(
    private readonly hours: BusinessHours | undefined,
    projectZone: string,
  ) {
    this.zone = hours?.time_zone ?? projectZone;
  }

  /** The stretches of open time from `from` on, in order and without overlap. The last never ends. */
  private *stretches(from: number): Generator<[start: number, end: number]> {
    const { hours, zone } = this;
    if (!hours) return yield [from, Infinity];
    const { year, month, day } = DateTime.fromMillis(from, { zone });
    // Days are counted in UTC, where all have 24 hours. Yesterday's night shift may still be on.
    let date = DateTime.utc(year, month, day).minus({ days: 1 });
    const instant = (minutes: number): number =>
      date.plus({ minutes }).setZone(zone, { keepLocalTime: true }).toMillis();
    let reached = from;
    for (let days = 0; days < HORIZON_DAYS; days++, date = date.plus({ days: 1 })) {
      if (hours.holidays.includes(date.toISODate() ?? '')) continue;
      for (const [opens, closes] of hours.week[date.weekday - 1] ?? []) {
        const [start, end] = [Math.max(reached, instant(opens)), instant(closes)];
        if (start < end) yield [start, (reached = end)];
      }
    }
    yield [Math.max(reached, instant(0)), Infinity];
  }

  /** `at` itself when open then. */
  nextOpening(at: number): number {
    return (this.stretches(at).next().value as [number, number])[0];
  }

  isOpen(at: number): boolean {
    return this.nextOpening(at) === at;
  }

  /** When `duration` of open time has passed since `from`. */
  add(from: number, duration: number): number {
    let left = duration;
    for (const [start, end] of this.stretches(from)) {
      if (left <= end - start) return start + left;
      left -= end - start;
    }
    return Infinity;
  }

  /** The open time from one instant to another. */
  between(from: number, to: number): number {
    let open = 0;
    for (const [start, end] of this.stretches(from)) {
      open += Math.max(0, Math.min(end, to) - start);
      if (end >= to) break;
    }
    return open;
  }
}
