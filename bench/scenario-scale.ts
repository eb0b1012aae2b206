import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeFiles } from '../test/support/host';
import { handback } from '../test/support/stack';
import { check, rounded, timed } from './figures';
import type { Row, Scenario } from './scenario';

const PER_FILE = 50;

const testOf = (number: number): string => `
  - name: parcel ${number}
    steps:
      - customer: Where is my parcel?
        reply: What is your account number?
      - customer: K-${number}
        agent: Parcel_Tracker
        values: { account: K-${number} }
      - customer: ZX${number}
        reply: Parcel ZX${number} on account K-${number} is out for delivery.
        status: completed`;

async function measure(count: number): Promise<Row> {
  const dir = mkdtempSync(join(tmpdir(), 'handback-bench-'));
  try {
    cpSync('examples/order-help/agents', join(dir, 'agents'), { recursive: true });
    for (let first = 0; first < count; first += PER_FILE) {
      const tests = Array.from({ length: PER_FILE }, (_, at) => testOf(first + at));
      writeFiles(dir, { [`tests/${first}.yaml`]: `tests:${tests.join('')}\n` });
    }
    const ms = await timed(async () =>
      check((await handback(['test', dir])).stdout.trim().split('\n').at(-1), `${count} passed, 0 failed`),
    );
    return { scenarios: count, seconds: rounded(ms / 1000), 'ms each': rounded(ms / count) };
  } finally {
    rmSync(dir, { recursive: true });
  }
}

export const scenarioScale: Scenario = {
  name: 'scenario-scale',
  about: 'The whole of "handback test", on three-turn scenarios with a handoff and a return',
  run: async () => [await measure(1000), await measure(10_000)],
};
