import { median, percentile, rounded } from './figures';
import { load, type Loaded } from './load';
import type { Row, Scenario } from './scenario';
import { agentsSdk, handback, langGraph, type Setup } from './setups';
import { countCpu } from './usage';

const ROUNDS = 3;
const MANY = 64;

interface Round {
  many: Loaded;
  one: Loaded;
  /** In ms a turn, at many conversations. */
  cpu: Record<string, number>;
}

async function roundOf({ open, pids }: Setup, seconds: number): Promise<Round> {
  await load({ open, conversations: MANY, seconds: seconds / 4 });
  const used = countCpu(pids);
  const many = await load({ open, conversations: MANY, seconds });
  const cpu = Object.fromEntries(Object.entries(used()).map(([name, ms]) => [name, ms / many.times.length]));
  return { many, cpu, one: await load({ open, conversations: 1, seconds: seconds / 2 }) };
}

function report(results: Map<Setup, Round[]>, peers: Setup[]): Row[] {
  const middle = (setup: Setup, figure: (round: Round) => number): number =>
    median(results.get(setup)?.map(figure) ?? []);
  const rate = (setup: Setup): number => middle(setup, ({ many }) => many.perSecond);
  const alone = (setup: Setup): number => middle(setup, ({ one }) => median(one.times));
  const setups = [...results.keys()];
  const ours = setups.filter((setup) => !peers.includes(setup));
  console.table(
    setups.map((setup) => ({
      setup: setup.name,
      [`turns/s at ${MANY}`]: rounded(rate(setup)),
      rounds: results
        .get(setup)
        ?.map(({ many }) => rounded(many.perSecond))
        .join(' '),
      'p50 ms': rounded(middle(setup, ({ many }) => median(many.times))),
      'p99 ms': rounded(middle(setup, ({ many }) => percentile(many.times, 0.99))),
      'p50 ms alone': rounded(alone(setup)),
      'p99 ms alone': rounded(middle(setup, ({ one }) => percentile(one.times, 0.99))),
    })),
  );
  console.table(
    setups.flatMap((setup) =>
      Object.keys(setup.pids).map((name) => ({
        setup: setup.name,
        process: name,
        'CPU ms a turn': rounded(middle(setup, ({ cpu }) => cpu[name] ?? NaN)),
      })),
    ),
  );
  return ours.flatMap((setup) =>
    peers.map((peer) => ({
      setup: setup.name,
      against: peer.name,
      '× its turns/s': rounded(rate(setup) / rate(peer)),
      '× its time for a lone turn': rounded(alone(setup) / alone(peer)),
    })),
  );
}

export const sideBySide: Scenario = {
  name: 'peers',
  about: `One three-turn conversation over HTTP, at ${MANY} at a time and alone; the median of ${ROUNDS} rounds`,
  async run(bench) {
    const results = new Map<Setup, Round[]>();
    try {
      for (const start of [
        () => handback(bench, 'embedded'),
        () => handback(bench, 'cluster'),
        agentsSdk,
        langGraph,
      ]) {
        const setup = await start(bench);
        results.set(setup, []);
        await load({ open: setup.open, conversations: MANY, seconds: bench.seconds });
      }
      const setups = [...results.keys()];
      // Taking turns, in both orders, spreads the machine's moods over all of them.
      for (let round = 0; round < ROUNDS; round++)
        for (const setup of round % 2 ? setups.toReversed() : setups)
          results.get(setup)?.push(await roundOf(setup, bench.seconds));
      return report(results, setups.slice(2));
    } finally {
      await Promise.all([...results.keys()].map((setup) => setup.stop()));
    }
  },
};
