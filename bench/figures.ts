import { isDeepStrictEqual } from 'node:util';

/** To three significant digits, or to the whole number. */
export const rounded = (value: number): number =>
  value >= 1000 ? Math.round(value) : Number(value.toPrecision(3));

export const percentile = (values: number[], share: number): number =>
  Float64Array.from(values).sort()[Math.ceil(values.length * share) - 1] ?? NaN;

export const median = (values: number[]): number => percentile(values, 0.5);

/** How long the job took, in ms. */
export async function timed(job: () => unknown): Promise<number> {
  const from = performance.now();
  await job();
  return performance.now() - from;
}

/** Runs job 0 to `count` - 1, `atOnce` at a time, and gives their results in order. */
export async function repeat<T>(count: number, atOnce: number, job: (n: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  let next = 0;
  const work = async (): Promise<void> => {
    for (let n = next++; n < count; n = next++) results[n] = await job(n);
  };
  await Promise.all(Array.from({ length: atOnce }, work)).finally(() => (next = count));
  return results;
}

/** A fast wrong answer counts for nothing. */
export function check(got: unknown, expected: unknown): void {
  if (!isDeepStrictEqual(got, expected))
    throw new Error(`Got ${JSON.stringify(got)} instead of ${JSON.stringify(expected)}.`);
}
