import { Keys, type Reader } from '../source/keys';
import { itemsOf, readChoice, readText } from '../source/scalars';

export interface RetryPolicy {
  strategy?: 'fixed' | 'exponential';
  initialDelay?: number;
  multiplier?: number;
  maxDelay?: number;
  maxRetries?: number;
  jitter?: 'none' | 'full';
}

/** How hard a back end is tried. Times are in milliseconds. */
export interface Limits {
  retry?: number;
  retryDelay?: number;
  retryPolicy?: RetryPolicy;
  breaker?: { threshold: number; resetMs: number };
  /** Calls a second. */
  rateLimit?: number;
}

const MAX_WAIT = 120_000;

const readBetween =
  (least: number, most: number, unit: string, code = 'INVALID_NUMBER'): Reader<number | undefined> =>
  (node, report) => {
    const text = readText(node, report);
    if (/^\d+(\.\d+)?$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    report.error(
      code,
      node.valueRange,
      `${node.key} takes a plain number of ${unit}, not "${text}".`,
      `Write a number from ${least} to ${most}, with no unit.`,
    );
    return undefined;
  };

const readDelay = readBetween(0, MAX_WAIT, 'milliseconds');
const readRetries = readBetween(0, 10, 'retries');
export const readTimeout = readBetween(1, MAX_WAIT, 'milliseconds', 'INVALID_TIMEOUT_SYNTAX');

const readRetryPolicy: Reader<RetryPolicy> = (node, report) => {
  const keys = new Keys(itemsOf(node), report, 'retry_policy');
  const policy = {
    strategy: keys.require(readChoice(['fixed', 'exponential']), node.range, 'strategy'),
    initialDelay: keys.read(readDelay, 'initial_delay_ms'),
    multiplier: keys.read(readBetween(1, 100, 'times'), 'multiplier'),
    maxDelay: keys.read(readDelay, 'max_delay_ms'),
    maxRetries: keys.read(readRetries, 'max_retries'),
    jitter: keys.read(readChoice(['none', 'full']), 'jitter'),
  };
  keys.done();
  return policy;
};

const readBreaker: Reader<Limits['breaker']> = (node, report) => {
  const keys = new Keys(itemsOf(node), report, 'circuit_breaker');
  const breaker = {
    threshold: keys.read(readBetween(1, 10_000, 'failures'), 'threshold') ?? 5,
    resetMs: keys.read(readBetween(1, 86_400_000, 'milliseconds'), 'resetMs') ?? 60_000,
  };
  keys.done();
  return breaker;
};

export const readLimits = (keys: Keys): Limits => ({
  retry: keys.read(readRetries, 'retry'),
  retryDelay: keys.read(readDelay, 'retry_delay'),
  retryPolicy: keys.read(readRetryPolicy, 'retry_policy'),
  breaker: keys.read(readBreaker, 'circuit_breaker'),
  rateLimit: keys.read(readBetween(0.01, 100_000, 'calls a second'), 'rate_limit'),
});
