import { Redis } from 'ioredis';
import { median, repeat, rounded } from './figures';
import { converse, orderDesk } from './load';
import type { Bench, Row, Scenario } from './scenario';
import { inBothModes, serve, type Served } from './served';
import { handback } from './setups';
import { takeTurns } from './slices';
import { CLAIMS, pauseClaim } from './tasks';

const EACH = 50_000;
const CONTROL = 2000;

async function redisBytes({ stack }: Served): Promise<number> {
  const redis = new Redis(stack.env['REDIS_URL'] ?? '');
  const info = await redis.info('memory').finally(() => redis.disconnect());
  return Number(/used_memory:(\d+)/.exec(info)?.[1]);
}

/** Stores sessions, and gives what each adds to all that Redis holds: state, trace, indexes and jobs. */
async function store(served: Served, what: string, make: (n: number) => Promise<unknown>): Promise<Row> {
  const before = served.stack.mode === 'cluster' && (await redisBytes(served));
  await repeat(EACH, 64, (n) => make(n).then(() => undefined));
  return before ? { [`Redis bytes, ${what}`]: Math.round(((await redisBytes(served)) - before) / EACH) } : {};
}

/** Its turns a second against those of a store that started empty, on servers of its own. */
async function compare(bench: Bench, full: Served): Promise<Row> {
  const empty = await serve({ ...bench, servers: () => bench.servers('empty') }, full.stack.mode, {
    claims: CLAIMS,
  });
  try {
    // The same code paths have run in both, so V8 has compiled them alike.
    await repeat(CONTROL, 64, (n) => pauseClaim(empty.api, n));
    const setups = [handback(full), handback(empty)];
    await takeTurns(setups, 64, bench.seconds * 3);
    const slices = await takeTurns(setups, 64, bench.seconds * 2);
    const [stored = [], none = []] = slices.values().map((each) => each.map(({ perSecond }) => perSecond));
    const ratio = median(stored.map((rate, round) => rate / (none[round] ?? NaN)));
    return { 'turns/s': rounded(median(stored)), without: rounded(median(none)), ratio: rounded(ratio) };
  } finally {
    await empty.stop();
  }
}

export const storedSessions: Scenario = {
  name: 'stored-sessions',
  about: `64 conversations, with and without ${EACH} idle and ${EACH} paused sessions stored`,
  run: (bench) =>
    inBothModes(bench, { claims: CLAIMS }, async (served) => {
      const { api } = served;
      const idle = await store(served, 'idle', (n) =>
        converse(api.customer('order-desk'), orderDesk(n).slice(0, 2)),
      );
      const paused = await store(served, 'paused', (n) => pauseClaim(api, n));
      return [{ ...(await compare(bench, served)), ...idle, ...paused }];
    }),
};
