import { rounded } from './figures';
import { load } from './load';
import type { Row, Scenario } from './scenario';
import { inBothModes } from './served';
import { residentMb } from './usage';

const PARTS = 5;

export const steadyLoad: Scenario = {
  name: 'steady-load',
  about: 'Resident memory in MB under 64 conversations, for 50 times --seconds (five minutes by default)',
  run: (bench) =>
    inBothModes(bench, {}, async ({ api, services }) => {
      const rows: Row[] = [];
      const seconds = bench.seconds * 10;
      for (let part = 1; part <= PARTS; part++) {
        const { perSecond } = await load({
          open: () => api.customer('order-desk'),
          conversations: 64,
          seconds,
        });
        const memory = Object.entries(services).map(([name, pid]) => [name, residentMb(pid)]);
        rows.push({ seconds: part * seconds, 'turns/s': rounded(perSecond), ...Object.fromEntries(memory) });
      }
      return rows;
    }),
};
