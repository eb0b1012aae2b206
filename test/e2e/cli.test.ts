import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { handback, writeFiles } from '@handback/testing';

const dir = mkdtempSync(join(tmpdir(), 'handback-cli-'));
afterAll(() => rmSync(dir, { recursive: true }));

const env = { ...process.env, REDIS_URL: '', AMQP_URL: '', HANDBACK_SECRET: '', HANDBACK_API_KEY: '' };
const run = (...args) => handback(args, { env });

const broken = writeFiles(join(dir, 'broken'), {
  'agents/desk.agent.abl':
    'SUPERVISOR: Desk\nGOAL: "Route"\nHANDOFF:\n  - TO: Bilng\n    WHEN: input IS SET\n    HISTORY: non\n',
  'agents/billing.agent.abl': 'AGENT: Billing\nGOAL: "Bill"\n',
});

describe('handback check', () => {
  it('passes a sound project', async () => {
    expect(await run('check', 'examples/order-help')).toEqual({
      status: 0,
      stdout: '0 errors, 0 warnings\n',
      stderr: '',
    });
  });

  it('shows every mistake with its line, a caret and a hint', async () => {
    const { status, stdout } = await run('check', broken);
    expect(status).toBe(1);
    expect(stdout).toContain(
      [
        `${broken}/agents/desk.agent.abl:4:9: error INVALID_HANDOFF_TARGET: No agent is named Bilng.`,
        '  4 |   - TO: Bilng',
        '    |         ^^^^^',
        '  hint: Did you mean "Billing"?',
      ].join('\n'),
    );
    expect(stdout).toContain(':6:14: error E330');
  });

  it('prints JSON on request', async () => {
    expect(JSON.parse((await run('check', broken, '--json')).stdout).diagnostics).toContainEqual({
      file: 'agents/desk.agent.abl',
      line: 4,
      column: 9,
      severity: 'error',
      code: 'INVALID_HANDOFF_TARGET',
      message: 'No agent is named Bilng.',
      hint: 'Did you mean "Billing"?',
    });
  });

  it('says how to save a file that is not UTF-8', async () => {
    const project = writeFiles(join(dir, 'latin'), { 'agents/a.agent.abl': '' });
    writeFileSync(join(project, 'agents/a.agent.abl'), 'AGENT: A\nGOAL: "Café"\n', 'latin1');
    expect(await run('check', project)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('encoding UTF-8'),
    });
  });
});

describe('handback chat', () => {
  it('holds a conversation from piped lines', async () => {
    const input = 'Where is my parcel?\r\n\r\nK-20\r\nZX81';
    expect((await handback(['chat', 'examples/order-help'], { input, env })).stdout.split('\n')).toEqual([
      'You: Where is my parcel?',
      'Sign_In: What is your account number?',
      'You: K-20',
      'Sign_In: Thank you, I have found account K-20.',
      "Parcel_Tracker: What is the parcel's tracking code?",
      'You: ZX81',
      'Parcel_Tracker: Parcel ZX81 on account K-20 is out for delivery.',
      '',
    ]);
  });

  it('ends with its input, and shows the trace on request', async () => {
    expect(
      await handback(['chat', 'examples/order-help', '--trace'], { input: 'Hello\n', env }),
    ).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Front_Desk handoff {'),
    });
  });
});

it.each([
  ['chat on a broken project', ['chat', broken], /INVALID_HANDOFF_TARGET/],
  ['serve on a broken project', ['serve', broken], /INVALID_HANDOFF_TARGET/],
  ['a folder that does not exist', ['check', join(dir, 'nope')], /is not a folder/],
  ['a port that is no number', ['serve', 'examples', '--port', 'http'], /0 to 65535/],
  ['--only without a cluster', ['serve', 'examples', '--only', 'router'], /needs a cluster/],
  [
    'a mistyped scope',
    ['keys', 'create', 'k', '--projects', '*', '--scopes', 'session:reed'],
    /"session:read"/,
  ],
])('refuses %s with the cause, and no stack trace', async (_, args, cause) => {
  const { status, stderr } = await run(...args);
  expect([status, stderr]).toEqual([1, expect.stringMatching(cause)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});

it('refuses a data folder that was first used with another secret', async () => {
  const args = ['keys', 'list', '--data', join(dir, 'data')];
  expect((await run(...args)).status).toBe(0);
  expect(
    await handback(args, { env: { ...env, HANDBACK_SECRET: 'another-secret-for-tests-0123456789abcdef' } }),
  ).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('HANDBACK_SECRET is not the one'),
  });
});

it('refuses a secret or a key that is short enough to guess, in the environment or the data folder', async () => {
  const data = writeFiles(join(dir, 'emptied'), { secret: '\n' });
  const weak = { HANDBACK_SECRET: 'x', HANDBACK_API_KEY: 'changeme', HANDBACK_METRICS_KEY: ' '.repeat(20) };
  const args = ['keys', 'list', '--data', data];
  const refusals = await Promise.all([handback(args, { env: { ...env, ...weak } }), run(...args)]);
  expect(
    refusals.map(({ status, stderr }) => [status, stderr.match(/\w+(?=: expected at least 16)/g).sort()]),
  ).toEqual([
    [1, Object.keys(weak).sort()],
    [1, ['secret']],
  ]);
});

it.each(['check', 'chat'])('%s loads neither Nest, a cluster driver nor an SDK', async (command) => {
  // V8's coverage report lists every script that was loaded.
  const NODE_V8_COVERAGE = join(dir, `loaded-by-${command}`);
  await handback([command, 'examples/order-help'], { input: 'Hello\n', env: { ...env, NODE_V8_COVERAGE } });
  const report = readFileSync(join(NODE_V8_COVERAGE, readdirSync(NODE_V8_COVERAGE)[0]), 'utf8');
  const packages = [...new Set(report.match(/(?<=node_modules\/)[^/]+/g))];
  expect(packages).toContain('commander');
  expect(
    packages.filter((name) =>
      /^(@nestjs|ioredis|amqplib|bullmq|ai|@ai-sdk|@modelcontextprotocol|@a2a-js)$/.test(name),
    ),
  ).toEqual([]);
});
