import { EvaluationError, type Value } from './values';

/** The longest text that a function or a template gives. */
export const MAX_TEXT = 100_000;
const MAX_SIZE = 2_000_000;
const MAX_DEPTH = 64;

export const capped = (text: string): string => text.slice(0, MAX_TEXT);

/** Refuses a value past the limits. Without them, `x = [x, x]` in a loop would double for ever. */
export function bounded<T extends Value>(value: T): T {
  let left = MAX_SIZE;
  const measure = (part: Value, depth: number): void => {
    left -= typeof part === 'string' ? part.length + 1 : 1;
    if (left < 0 || depth > MAX_DEPTH) throw new EvaluationError('The result is too large.');
    if (typeof part === 'object' && part)
      for (const member of Object.values(part)) measure(member, depth + 1);
  };
  measure(value, 0);
  return value;
}
