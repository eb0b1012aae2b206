import { z } from 'zod';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };

/** Milliseconds in text such as `20s` or `4h`. Undefined for other text, and for more than a century. */
export function parseDuration(text: string): number | undefined {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/.exec(text.trim().toLowerCase()) ?? [];
  const duration = Math.round(Number(amount) * (UNITS[unit ?? ''] ?? NaN));
  return duration <= 36_500 * DAY ? duration : undefined;
}

const EXPECTED = 'expected a length of time with its unit, such as 30s, 10m, 4h or 7d';

/** Written with a unit, and read as milliseconds. */
export const Duration = z
  .string({ error: EXPECTED })
  .transform((text) => parseDuration(text) ?? 0)
  .refine((duration) => duration > 0, EXPECTED);
