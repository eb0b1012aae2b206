import { median, percentile, rounded } from './figures';
import type { Row, Scenario } from './scenario';
import { serve } from './served';
import { agentsSdk, handback, langGraph, type Setup } from './setups';
import { takeTurns, type Slice, type Slices } from './slices';

const MANY = 64;

function report(ours: Setup[], peers: Setup[], many: Slices, one: Slices): Row[] {
  const each = (slices: Slices, setup: Setup, figure: (slice: Slice) => number): number[] =>
    slices.get(setup)?.map(figure) ?? [];
  const rates = (setup: Setup): number[] => each(many, setup, ({ perSecond }) => perSecond);
  const alone = (setup: Setup): number[] => each(one, setup, ({ times }) => median(times));
  const latency = (slices: Slices, setup: Setup): string => {
    const times = slices.get(setup)?.flatMap((slice) => slice.times) ?? [];
    return [0.5, 0.99].map((share) => rounded(percentile(times, share))).join(' / ');
  };
  const withQuartiles = (values: number[]): string =>
    `${rounded(median(values))} (${rounded(percentile(values, 0.25))} to ${rounded(percentile(values, 0.75))})`;
  const ratios = (figures: (setup: Setup) => number[], setup: Setup, peer: Setup): string =>
    withQuartiles(figures(setup).map((figure, round) => figure / (figures(peer)[round] ?? NaN)));

  const setups = [...ours, ...peers];
  console.table(
    setups.map((setup) => ({
      setup: setup.name,
      [`turns/s at ${MANY}`]: withQuartiles(rates(setup)),
      'p50 / p99 ms': latency(many, setup),
      'alone, p50 / p99 ms': latency(one, setup),
    })),
  );
  console.table(
    setups.flatMap((setup) =>
      Object.keys(setup.pids).map((name) => {
        const times = each(many, setup, ({ cpu }) => cpu[name] ?? NaN);
        return {
          setup: setup.name,
          process: name,
          'CPU ms a turn': rounded(times.reduce((a, b) => a + b) / times.length),
        };
      }),
    ),
  );
  return ours.flatMap((setup) =>
    peers.map((peer) => ({
      setup: setup.name,
      against: peer.name,
      '× its turns/s': ratios(rates, setup, peer),
      '× its time for a lone turn': ratios(alone, setup, peer),
    })),
  );
}

export const sideBySide: Scenario = {
  name: 'peers',
  about: `One three-turn conversation over HTTP, at ${MANY} at a time and alone; the median round, and the quartiles`,
  async run(bench) {
    await using started = new AsyncDisposableStack();
    const keep = (setup: Setup): Setup => started.adopt(setup, ({ stop }) => stop().then(() => undefined));
    const ours = [
      keep(handback(await serve(bench, 'embedded'))),
      keep(handback(await serve(bench, 'cluster'))),
    ];
    const peers = [keep(await agentsSdk(bench)), keep(await langGraph())];
    const setups = [...ours, ...peers];
    await takeTurns(setups, MANY, bench.seconds * 3);
    const many = await takeTurns(setups, MANY, bench.seconds * 4);
    return report(ours, peers, many, await takeTurns(setups, 1, bench.seconds * 2));
  },
};
