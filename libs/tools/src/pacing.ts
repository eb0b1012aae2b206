import { SECOND } from '@handback/contracts';
import type { Limits } from '@handback/language';
import { Failure } from './failure';

/** No customer waits longer than this between two attempts. */
const MAX_DELAY = 120 * SECOND;
const MAX_RETRY_AFTER = 10 * SECOND;

/** The wait before the next attempt, or undefined when there is to be none. */
export function retryDelay(
  { retry, retryDelay: fixed = SECOND, retryPolicy = {} }: Limits,
  attempts: number,
  { transient, retryAfterMs }: Failure,
): number | undefined {
  const { strategy, initialDelay = fixed, multiplier = 2, maxDelay = MAX_DELAY, jitter } = retryPolicy;
  const { maxRetries = retry ?? (strategy ? 3 : 0) } = retryPolicy;
  if (!transient || attempts > maxRetries || retryAfterMs > MAX_RETRY_AFTER) return undefined;
  const delay = Math.min(
    maxDelay,
    initialDelay * (strategy === 'exponential' ? multiplier ** (attempts - 1) : 1),
  );
  return Math.max(retryAfterMs, jitter === 'full' ? Math.random() * delay : delay);
}

/** One binding's circuit breaker and rate limit, in this process. */
export class Pacing {
  private failures = 0;
  private openUntil = 0;
  /** When the calls admitted so far would have ended, had they come evenly. */
  private bookedUntil = 0;

  constructor(private readonly limits: Limits) {}

  /** Gives the time to wait before an attempt, or throws when it must not be made. */
  admit(now: number, timeout: number): number {
    const { breaker, rateLimit } = this.limits;
    if (breaker && this.failures >= breaker.threshold) {
      if (now < this.openUntil)
        throw new Failure({
          code: 'circuit_open',
          message: 'The back end keeps failing, so it was not called.',
        });
      // This call is the trial. The others fail until it succeeds.
      this.openUntil = now + breaker.resetMs;
    }
    if (!rateLimit) return 0;
    const gap = SECOND / rateLimit;
    const wait = Math.max(0, this.bookedUntil - now - Math.max(0, SECOND - gap));
    if (wait >= timeout)
      throw new Failure({ code: 'rate_limit', message: 'The tool is over its rate_limit.' });
    this.bookedUntil = Math.max(this.bookedUntil, now) + gap;
    return wait;
  }

  /** A refusal such as a 404 shows a back end that works, so that one customer's typos cannot open the breaker. */
  record(now: number, healthy: boolean): void {
    this.failures = healthy ? 0 : this.failures + 1;
    this.openUntil = now + (this.limits.breaker?.resetMs ?? 0);
  }
}
