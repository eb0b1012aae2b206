import type { Times } from '@handback/contracts';

/** Each bin is this much wider than the one before, so a percentile is within 5% of the truth. */
const GROWTH = 1.1;

export type Timing = 'wait' | 'resolution';

/** Amounts by the name of what they count. */
export type Counts = Map<string, number>;

/** What one measured time adds to the totals. */
export const countTime = (timing: Timing, ms: number): [name: string, amount: number][] => [
  [`${timing}#${ms < 1 ? -1 : Math.ceil(Math.log(ms) / Math.log(GROWTH))}`, 1],
  [`${timing}.sum`, ms],
];

const middleOf = (bin: number): number => (bin < 0 ? 0 : Math.round((2 * GROWTH ** bin) / (GROWTH + 1)));

export function timesOf(counts: Counts, timing: Timing): Times {
  const bins = [...counts]
    .filter(([name]) => name.startsWith(`${timing}#`))
    .map(([name, amount]) => ({ bin: Number(name.slice(timing.length + 1)), amount }))
    .sort((a, b) => a.bin - b.bin);
  const count = bins.reduce((sum, { amount }) => sum + amount, 0);
  const percentile = (percent: number): number | null => {
    let below = 0;
    const found = bins.find(({ amount }) => (below += amount) * 100 >= count * percent);
    return found ? middleOf(found.bin) : null;
  };
  const mean = count ? Math.round((counts.get(`${timing}.sum`) ?? 0) / count) : null;
  return { count, mean, p50: percentile(50), p90: percentile(90), p95: percentile(95), p99: percentile(99) };
}
