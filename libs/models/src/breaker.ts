import { SECOND } from '@handback/contracts';

const FAILURES_TO_OPEN = 5;
const REST_MS = 10 * SECOND;

/** Keeps customers from each waiting out a model that is known to be down. */
export class Breaker {
  private failures = 0;
  private restsUntil = 0;

  /** After each rest, one call is let through to find out. */
  allows(now: number): boolean {
    if (this.failures < FAILURES_TO_OPEN) return true;
    if (now < this.restsUntil) return false;
    this.restsUntil = now + REST_MS;
    return true;
  }

  record(isUp: boolean, now: number): void {
    this.failures = isUp ? 0 : this.failures + 1;
    this.restsUntil = now + REST_MS;
  }
}
