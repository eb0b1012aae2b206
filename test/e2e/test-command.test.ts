import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  describeBothModes,
  eventually,
  handback,
  Stack,
  useModelServer,
  writeFiles,
} from '@handback/testing';
import { parse } from 'yaml';
import { z } from 'zod';

const root = mkdtempSync(join(tmpdir(), 'handback-test-'));
const starter = join(root, 'starter');
const model = useModelServer();
const EXAMPLES = readdirSync('examples').filter((name) => existsSync(`examples/${name}/agents`));
const read = (...path) => readFileSync(join(...path), 'utf8');

beforeAll(() => handback(['init', starter]));
afterAll(() => rmSync(root, { recursive: true }));

function copy(name) {
  cpSync(starter, join(root, name), { recursive: true });
  return join(root, name);
}

it("passes every example's tests", async () => {
  const { status, stdout, stderr } = await handback(['test', 'examples']);
  expect({ status, stderr, failed: stdout.match(/ {2}FAIL [^]*/) }).toEqual({
    status: 0,
    stderr: '',
    failed: null,
  });
  for (const name of EXAMPLES) expect(stdout).toContain(`examples/${name}/tests/`);
});

it("has schemas that take the examples' files", () => {
  for (const file of readdirSync('examples', { recursive: true, encoding: 'utf8' })) {
    const name = /handback\.yaml$/.test(file) ? 'settings' : /tests.+\.yaml$/.test(file) && 'tests';
    const schema = name && z.fromJSONSchema(JSON.parse(read(`dist/schemas/${name}.schema.json`)));
    if (schema)
      expect([file, schema.safeParse(parse(read('examples', file))).error]).toEqual([file, undefined]);
  }
});

describe('handback init', () => {
  it('makes a project that checks clean and takes all its paths', async () => {
    expect((await handback(['check', starter, '--strict'])).stdout).toBe('0 errors, 0 warnings\n');
    expect(await handback(['test', starter])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/failure paths\.\n\n2 passed, 0 failed\n$/),
    });
  });

  it('overwrites nothing', async () => {
    expect(await handback(['init', starter])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/already exists/),
    });
  });

  it.each(['handback.yaml', 'tests/booking.yaml'])('points %s at a shipped schema that fits it', (file) => {
    const text = read(starter, file);
    const [, path, name] = /\$schema=(\S*\/(\S+))/.exec(text);
    const json = read(starter, file, '..', path);
    expect(json).toBe(read('dist/schemas', name));
    const schema = z.fromJSONSchema(JSON.parse(json));
    expect(schema.safeParse(parse(text)).error).toBeUndefined();
    expect(schema.safeParse(parse(text.replace(/entry:|reply:/, 'slip:'))).success).toBe(false);
  });
});

describe('handback test', () => {
  it('shows the conversation and the difference, and writes them as JUnit XML', async () => {
    const dir = copy('failing');
    writeFiles(dir, {
      'tests/booking.yaml': read(dir, 'tests/booking.yaml').replace('is on Tuesday.', '<is> & "on"'),
    });
    const { status, stdout } = await handback(['test', dir, '--junit', join(dir, 'out/junit.xml')]);
    expect(status).toBe(1);
    expect(stdout).toContain(`    Customer: B-17
    Identify: Thank you.
    Bookings: Booking B-17 is on Tuesday.

  ${dir}/tests/booking.yaml:13:9: The reply differs.
    expected  Thank you.
              Booking B-17 <is> & "on"
    actual    Thank you.
              Booking B-17 is on Tuesday.`);
    expect(read(dir, 'out/junit.xml')).toMatch(
      /<testsuite [^>]*tests="2" failures="1"[^]*<failure message="The reply differs/,
    );
    expect((await handback(['test', dir, '--grep', 'DIARY'])).stdout).toMatch(/1 passed, 0 failed/);
  });

  it('does not pass when nothing ran', async () => {
    const dir = copy('empty');
    expect(await handback(['test', dir, '--grep', 'nowhere'])).toMatchObject({ status: 1 });
    expect((await handback(['test', dir, '--live'])).stderr).toMatch(/--live needs a model/);
    rmSync(join(dir, 'tests'), { recursive: true });
    expect(await handback(['test', dir])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/has no tests/),
    });
  });

  it("asks the project's model with --live, and only then", async () => {
    const dir = copy('live');
    appendFileSync(join(dir, 'handback.yaml'), model.settings());
    model.otherwise = {
      reads: { act: 'request', intents: [{ agent: 'Reception', category: 'booking', confidence: 1 }] },
    };
    expect([(await handback(['test', dir])).status, model.requests.length]).toEqual([0, 0]);
    expect((await handback(['test', dir, '--live'])).status).toBe(0);
    expect(model.requests.length).toBeGreaterThan(0);
  });
});

describeBothModes('exporting a session', (mode) => {
  it('gives a test that passes, and that fails once the project has changed', async () => {
    const dir = copy(mode);
    const stack = new Stack(mode).add(dir);
    try {
      await stack.spawn();
      const { sessionId } = await stack.chat(mode, 'When is my booking?');
      await stack.chat(mode, 'B-4', sessionId);
      const cli = (...args) => handback([...args, '--data', join(stack.dir, 'data')], { env: stack.env });
      const path = `/api/projects/${mode}/sessions/${sessionId}/test`;
      const [exported, missing, reader] = await Promise.all([
        cli('export', mode, sessionId),
        cli('export', mode, 's-none'),
        cli('keys', 'create', 'reader', '--projects', mode, '--scopes', 'session:read'),
      ]);
      expect((await stack.call('GET', path)).body.yaml).toBe(exported.stdout);
      expect((await stack.call('GET', path, { key: /abl_[\w-]+/.exec(reader.stdout)[0] })).status).toBe(403);
      expect(missing).toMatchObject({ status: 1, stderr: expect.stringMatching(/has no session s-none/) });

      writeFiles(dir, { 'tests/booking.yaml': exported.stdout });
      expect((await handback(['test', dir])).status).toBe(0);
      const agent = 'agents/bookings.agent.abl';
      writeFiles(dir, { [agent]: read(dir, agent).replace('is on', 'was on') });
      expect((await handback(['test', dir])).stdout).toMatch(
        /expected[^]*B-4 is on Friday[^]*actual[^]*B-4 was on Friday/,
      );
    } finally {
      await stack.stop();
    }
  });
});

it('serve --watch follows saves and new files, and keeps the last good version', async () => {
  const dir = copy('watched');
  const stack = new Stack('embedded').add(dir).add('--watch');
  const agent = join(dir, 'agents/identify.agent.abl');
  const source = read(agent);
  const asks = async () => (await stack.chat('watched', 'When is my booking?')).response;
  const saveAtomically = (text) => {
    writeFileSync(`${agent}.tmp`, text);
    renameSync(`${agent}.tmp`, agent);
  };
  try {
    const served = await stack.spawn();
    for (const question of ['Reference?', 'Code?']) {
      saveAtomically(source.replace('What is your booking reference?', question));
      await eventually(async () => (await asks()) === question, question);
    }
    rmSync(agent);
    await eventually(() => /No agent is named Identify[^]*keeps its last good version/.test(served.output));
    expect(await asks()).toBe('Code?');
    writeFiles(dir, { 'agents/new/who.agent.abl': source });
    await eventually(async () => (await asks()) === 'What is your booking reference?', 'the new file');
  } finally {
    await stack.stop();
  }
});
