import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import {
  bank,
  BANK_ANSWER,
  describeBothModes,
  eventually,
  RecordingServer,
  Stack,
  visitBank,
} from '@handback/testing';

const KEY = 'a-metrics-key-for-tests-only-0123456789';
const read = (path) => readFileSync(path, 'utf8');

function promtool(args, input?) {
  const { status, stdout, stderr, error } = spawnSync('promtool', args, { input, encoding: 'utf8' });
  return status === 0 ? 'ok' : (error?.message ?? stdout + stderr);
}
// CI installs it, and fails without.
const withPromtool = process.env['CI'] || promtool(['--version']) === 'ok' ? it : it.skip;

const alerts = parse(read('deploy/prometheus/alerts.yml')).groups[0].rules;
const queries = JSON.parse(read('deploy/grafana/dashboards/handback.json')).panels.flatMap(
  ({ targets = [] }) => targets.map(({ expr }) => expr),
);

const outside = new RecordingServer();

describe('the alerts', () => {
  withPromtool('fire when they should, and only then', () => {
    expect(promtool(['check', 'config', '--syntax-only', 'deploy/prometheus/prometheus.yml'])).toBe('ok');
    expect(promtool(['test', 'rules', 'deploy/prometheus/alerts.test.yml'])).toBe('ok');
  });

  it.each(['deploy/prometheus/alerts.test.yml', 'docs/operations.md'])('are each in %s', (file) => {
    expect(alerts.map(({ alert }) => alert).filter((name) => !read(file).includes(name))).toEqual([]);
  });
});

describeBothModes('monitoring', (mode) => {
  let stack: Stack;
  let session;

  const scrape = () =>
    Promise.all(
      stack.processes
        .filter(({ child }) => child.signalCode === null)
        .map(async ({ url }) => (await fetch(`${url}/metrics`, { headers: { 'x-api-key': KEY } })).text()),
    );
  const samples = (texts, series) =>
    texts
      .flatMap((text) => text.split('\n'))
      .filter((line) => line.startsWith(`handback_${series} `))
      .map((line) => Number(line.split(' ').at(-1)));
  const total = (texts, series) => samples(texts, series).reduce((sum, each) => sum + each);

  beforeAll(async () => {
    outside.answer(BANK_ANSWER);
    stack = new Stack(mode, { HANDBACK_METRICS_KEY: KEY, HANDBACK_LOG_LEVEL: 'debug' });
    await stack.add('bank', bank(outside.url)).start('delegate-worker,escalation,desk-connector');
    session = await visitBank(stack, 'bank');
    await stack.chat('bank', 'Hello', session.id, { headers: { 'idempotency-key': 'turn-0' } });
  }, 120_000);
  afterAll(() => stack.stop());

  it('counts each thing once, though one turn ran twice around its delegate and another was retried', async () => {
    const expected = {
      'turns_total{project="bank",input="message"}': 5,
      'turn_duration_seconds_count{project="bank"}': 5,
      'sessions_started_total{project="bank"}': 1,
      'handoffs_total{project="bank",outcome="success"}': 1,
      'returns_total{project="bank",how="finished"}': 1,
      'delegates_total{project="bank",outcome="success"}': 1,
      'tool_calls_total{project="bank",outcome="success"}': 1,
      'task_events_total{project="bank",event="created"}': 1,
      'memory_errors_total{project="bank"}': 0,
      'inputs_failed_total{kind="session"}': 0,
    };
    const texts = await scrape();
    expect(Object.fromEntries(Object.keys(expected).map((each) => [each, total(texts, each)]))).toEqual(
      expected,
    );
    expect(texts.join()).not.toContain('"other"');
  });

  it('shows the open tasks on every process, and counts the target once it is met', async () => {
    expect(samples(await scrape(), 'tasks_open{project="bank"}')).toEqual(stack.processes.map(() => 1));
    await stack.call('POST', `${session.path}/desk/disconnect`, { body: {} });
    await eventually(
      async () => total(await scrape(), 'sla_resolutions_total{project="bank",outcome="met"}') === 1,
    );
    expect(total(await scrape(), 'tasks_open{project="bank"}')).toBe(0);
  });

  it('has a lag for every kind of run that a service drives', async () => {
    const text = (await scrape()).join('\n');
    const kindsOf = (name) => new Set(text.match(new RegExp(`(?<=^handback_${name}\\{kind=")[^"]+`, 'gm')));
    expect(kindsOf('due_lag_seconds')).toEqual(kindsOf('inputs_set_aside_total'));
  });

  it('adds no series for what callers make up', async () => {
    const series = async () => (await scrape()).join('\n').match(/^handback_(?!nodejs|process)\S+/gm);
    const before = await series();
    await stack.chat('no-such-project', 'Hello');
    await stack.call('GET', '/no/such/route');
    expect(await series()).toEqual(before);
  });

  it('has every metric and label value that the alerts, the dashboard and the manual name', async () => {
    const text = (await scrape()).join('\n');
    const named = [...alerts.map(({ expr }) => expr), ...queries].join('\n');
    const metrics = (named + read('docs/monitoring.md')).match(/\bhandback_\w+[a-z]\b/g);
    expect(metrics.filter((name) => !new RegExp(`^(# TYPE )?${name}[ {]`, 'm').test(text))).toEqual([]);
    const selectors = [...named.matchAll(/(handback_\w+)\{.*?(\w+)!?="(\w+)"/g)];
    const isServed = ([, name, label, value]) =>
      new RegExp(`^${name}\\{.*${label}="${value}"`, 'm').test(text);
    expect(selectors.filter((each) => !isServed(each)).map(([selector]) => selector)).toEqual([]);
  });

  withPromtool("passes promtool's lint, as do the dashboard's queries", async () => {
    expect(promtool(['check', 'metrics'], (await scrape())[0])).toBe('ok');
    const rules = queries.map((query, at) => ({ record: `q${at}`, expr: query.replace(/\$__\w+/g, '5m') }));
    const file = join(stack.dir, 'rules.yml');
    writeFileSync(file, stringify({ groups: [{ name: 'dashboard', rules }] }));
    expect(promtool(['check', 'rules', file])).toBe('ok');
  });

  it("logs JSON that carries the session's id through every service", () => {
    const steps = stack.processes
      .flatMap(({ output }) => output.match(/^\{.*\}$/gm))
      .map((line) => JSON.parse(line))
      .filter(({ sessionId, projectId }) => sessionId === session.id && projectId === 'bank')
      .map(({ kind, msg }) => kind ?? msg);
    expect(new Set(steps)).toEqual(
      new Set(['An input was accepted', 'session', 'delegate', 'A task changed', 'transfer', 'notification']),
    );
  });

  if (mode === 'cluster')
    it('shows a growing lag at the router once no executor is left', async () => {
      await stack.processes[1].kill();
      stack.chat('bank', 'Hello').catch(() => undefined);
      await eventually(async () => samples(await scrape(), 'due_lag_seconds{kind="session"}')[0] > 0.5);
    });
});
