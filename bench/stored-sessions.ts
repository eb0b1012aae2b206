import { Redis } from 'ioredis';
import { median, repeat, rounded } from './figures';
import { converse, load, orderDesk, type Say } from './load';
import type { Row, Scenario } from './scenario';
import { inBothModes, type Served } from './served';
import { CLAIMS, pauseClaim } from './tasks';

const EACH = 50_000;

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

export const storedSessions: Scenario = {
  name: 'stored-sessions',
  about: `Turns a second at 64 conversations, before and after ${EACH} idle and ${EACH} paused sessions are stored`,
  run: (bench) =>
    inBothModes(bench, { claims: CLAIMS }, async (served) => {
      const open = (): Say => served.api.customer('order-desk');
      const rate = async (): Promise<number> => {
        const runs = await repeat(4, 1, () => load({ open, conversations: 64, seconds: bench.seconds / 2 }));
        return median(runs.slice(1).map(({ perSecond }) => perSecond));
      };
      const before = await rate();
      const idle = await store(served, 'idle', (n) => converse(open(), orderDesk(n).slice(0, 2)));
      const paused = await store(served, 'paused', (n) => pauseClaim(served.api, n));
      const after = await rate();
      return [
        {
          before: rounded(before),
          after: rounded(after),
          ratio: rounded(after / before),
          ...idle,
          ...paused,
        },
      ];
    }),
};
