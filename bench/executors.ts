import { repeat, rounded } from './figures';
import { load } from './load';
import type { Scenario } from './scenario';
import { serve } from './served';
import { countCpu } from './usage';

const EXECUTORS = 4;

export const executors: Scenario = {
  name: 'executors',
  about: `How evenly ${EXECUTORS} executors share 64 conversations`,
  async run(bench) {
    const { stack, api, services, stop } = await serve(bench, 'cluster');
    try {
      const more = await repeat(EXECUTORS - 1, 1, () => stack.spawn('executor'));
      const pids = [services['executor'], ...more.map(({ child }) => child.pid)];
      const converse = (): Promise<unknown> =>
        load({ open: () => api.customer('order-desk'), conversations: 64, seconds: bench.seconds * 2 });
      await converse();
      const used = countCpu(Object.fromEntries(pids.entries()));
      await converse();
      const times = Object.values(used());
      const total = times.reduce((a, b) => a + b);
      return times.map((ms, at) => ({
        executor: at + 1,
        '% of their CPU time': rounded((100 * ms) / total),
      }));
    } finally {
      await stop();
    }
  },
};
