import { describeCluster } from '@handback/testing';
import { KINDS } from './faults';
import { launch } from './launch';
import { MUTANTS, siteOf } from './mutants';

const LIMIT_S = 900;

describeCluster('the fault harness', () => {
  it(
    'finds nothing lost, doubled, reordered or stuck after one fault of each kind',
    async () => {
      const kinds = Object.keys(KINDS);
      // How soon sessions move again is for the full run to judge, on a quiet machine.
      const result = await launch({
        conversations: 300,
        faults: kinds.length,
        seconds: 12,
        takeover: 60,
        limit: LIMIT_S,
      });
      expect(result.findings).toEqual({});
      expect(Object.keys(result.faults)).toEqual(kinds.sort());
      expect(result.figures.payments).toBeGreaterThan(100);
    },
    (LIMIT_S + 30) * 1000,
  );
});

it.each(Object.keys(MUTANTS))('still knows where the build keeps the safeguard %s', (name) => {
  expect(siteOf(MUTANTS[name])).toMatch(/\.js$/);
});
