import { Environment } from '@handback/contracts';
import { Limits } from './limits';

let now;
let limits;
beforeEach(() => {
  now = Date.UTC(2030, 0, 7);
  limits = new Limits({ environment: Environment.parse({}), now: () => now });
});

it('by default lets one key make 10,000 requests a second for as long as it likes', () => {
  const sender = { key: { id: 'site' } };
  expect(() => {
    for (let second = 0; second < 30; second++, now += 1000)
      for (let request = 0; request < 10_000; request++) limits.admit(sender);
  }).not.toThrow();
});

it('tells a refused sender how long to wait, and does not count the refusal', () => {
  const admit = () => limits.admit({ session: { projectId: 'shop', sessionId: 's-1' } });
  for (let request = 0; request < 100; request++) admit();
  expect(admit).toThrow(expect.objectContaining({ status: 429, retryAfterMs: 100 }));
  now += 99;
  expect(admit).toThrow(expect.objectContaining({ retryAfterMs: 1 }));
  now += 1;
  expect(admit).not.toThrow();
});
