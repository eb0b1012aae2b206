import { handback, Stack } from '../test/support/stack';
import { check, median, repeat, rounded, timed } from './figures';
import type { Row, Scenario } from './scenario';
import { MODES } from './served';

const PROJECT = 'examples/support-desk';
const TRIES = 7;

export const startUp: Scenario = {
  name: 'start-up',
  about: `Whole commands on ${PROJECT}; the median of ${TRIES}`,
  async run(bench) {
    const row = async (command: string, once: () => Promise<number>): Promise<Row> => ({
      command,
      ms: rounded(median(await repeat(TRIES, 1, once))),
    });
    const rows = [
      await row('check', () => timed(async () => check((await handback(['check', PROJECT])).status, 0))),
    ];
    for (const mode of MODES) {
      const env = mode === 'cluster' ? (await bench.servers()).env : {};
      const untilReady = (): Promise<number> => {
        const stack = new Stack(mode, env).add(PROJECT);
        return timed(() => stack.spawn()).finally(() => stack.stop());
      };
      rows.push(await row(`serve, ${mode}, until ready`, untilReady));
    }
    return rows;
  },
};
