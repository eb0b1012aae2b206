import { deliver } from '@handback/runner';
import { openLocal, settle } from '@handback/runtime';
import { Metrics } from './metrics';

let runtime, metrics, clock;
beforeEach(async () => {
  clock = 1000;
  const quiet = () => undefined;
  runtime = await openLocal({ log: { info: quiet, warn: quiet, error: quiet }, now: () => clock });
  metrics = new Metrics(runtime);
});
afterEach(() => runtime.close());

it('counts each failed attempt at an input, and its setting aside once', async () => {
  const handle = () => Promise.reject(new Error('broken'));
  runtime.drive(
    metrics.watch({ kind: 'broken', handle, setAside: async () => ({ state: {}, operations: [] }) }),
  );
  await deliver(runtime, { kind: 'broken', id: 'a' }, 'input', { create: true, maxDepth: 1 });
  for (let attempt = 0; attempt < 8; attempt++, clock += 1000) await settle(runtime);
  const text = await metrics.text(0);
  expect(text).toContain('handback_inputs_failed_total{kind="broken"} 4\n');
  expect(text).toContain('handback_inputs_set_aside_total{kind="broken"} 1\n');
});

it('answers while the store fails, with no stale figure', async () => {
  expect(await metrics.text(0)).toContain('handback_due_lag_seconds{kind="session"} 0');
  jest.spyOn(runtime.store, 'page').mockRejectedValue(new Error('down'));
  const text = await metrics.text(0);
  expect(text).toContain('handback_connection_up{to="store"} 0');
  expect(text).not.toContain('handback_due_lag_seconds{');
});
