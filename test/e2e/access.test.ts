import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { Environment, Scope } from '@handback/contracts';
import { Runtime } from '@handback/runtime';
import { openCluster, openEmbedded } from '@handback/store';
import {
  ADMIN_KEY,
  describeBothModes,
  eventually,
  freePorts,
  handback,
  operationsAt,
  REVIEWED,
  sourcesOf,
  Stack,
  type Operation,
} from '@handback/testing';

/** A route may join either list only by a decision made here. */
const OPEN = [
  'GET /',
  'GET /assets/{file}',
  'GET /widget.js',
  'GET /health/live',
  'GET /health/ready',
  'GET /openapi.json',
  'POST /api/projects/{projectId}/widget/sessions',
  'POST /a2a/callbacks/{projectId}/{sessionId}/{ticket}',
  'POST /desks/{projectId}/{connection}',
];
const S = '/api/projects/{projectId}/sessions/{sessionId}';
const FOR_CUSTOMERS = [
  `GET ${S}/events`,
  `GET ${S}/messages`,
  `POST ${S}/desk/survey`,
  'POST /api/v1/chat/agent',
  'POST /api/v1/chat/stream',
];

const nameOf = ({ method, path }: Operation) => `${method} ${path}`;
const scopeOf = ({ security }: Operation) => security[0].key[0];

describeBothModes('every route', (mode) => {
  let stack: Stack;
  let all: Operation[];
  let guarded: Operation[];
  let own, strangers, values, revoked, elsewhere;
  const allBut = new Map();

  let runtime: Runtime;

  const newKey = (project, scopes = Scope.options) =>
    runtime.keys.create({ name: 'test', projects: [project], scopes });
  const open = async (project) =>
    (await stack.call('POST', `/api/projects/${project}/sessions`, { body: { caller: { userId: 'ann' } } }))
      .body;
  const state = async () => (await stack.call('GET', `/api/projects/shop/sessions/${values.sessionId}`)).body;

  /** Calls a route on the waiting session and its task, with a body that would do for most. */
  async function statusOf({ method, path }: Operation, key?: string) {
    const { projectId, sessionId } = values;
    const answer = { decision: 'approved', respondedBy: 'me', userId: 'me', assignedTo: 'me' };
    const body = { projectId, sessionId, message: 'Hi', text: 'Hi', resolution: answer, ...answer };
    const response = await fetch(
      stack.router.url + path.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? 'x'),
      {
        method,
        headers: {
          ...(key && { 'x-api-key': key }),
          ...(method === 'POST' && { 'content-type': 'application/json' }),
        },
        body: method === 'POST' ? JSON.stringify(body) : undefined,
      },
    );
    await response.body?.cancel();
    return response.status;
  }

  async function expectRefused(operations: Operation[], keyFor, statuses: number[]) {
    const before = await state();
    const got = [];
    for (const each of operations) got.push([nameOf(each), await statusOf(each, keyFor(each))]);
    expect(got.length).toBeGreaterThan(0);
    expect(got.filter(([, status]) => !statuses.includes(status))).toEqual([]);
    expect(await state()).toEqual(before);
  }

  beforeAll(async () => {
    stack = new Stack(mode).add('shop', sourcesOf(REVIEWED)).add('other', sourcesOf(REVIEWED));
    await stack.spawn();
    all = await operationsAt(stack.router.url);
    guarded = all.filter(({ security }) => security?.length);
    [own, ...strangers] = await Promise.all(['shop', 'shop', 'other'].map(open));
    await stack.chat('shop', 'refund', own.session.id);
    values = { projectId: 'shop', sessionId: own.session.id, taskId: `${own.session.id}.1`, userId: 'ann' };
    // A dozen runs of `handback keys` would take longer than all the rest.
    const { namespace, dir, env } = stack;
    const adapters = await (mode === 'embedded'
      ? openEmbedded(`${dir}/data/${namespace}.db`, console.error)
      : openCluster({
          redisUrl: env['REDIS_URL'],
          amqpUrl: env['AMQP_URL'],
          namespace,
          onError: console.error,
        }));
    runtime = new Runtime({
      adapters,
      log: console,
      environment: Environment.parse({ HANDBACK_SECRET: env['HANDBACK_SECRET'] }),
    });
    [revoked, { secret: elsewhere }] = await Promise.all([newKey('*'), newKey('other')]);
    for (const scope of Scope.options)
      allBut.set(
        scope,
        await newKey(
          '*',
          Scope.options.filter((each) => each !== scope),
        ),
      );
  });
  afterAll(() => runtime.close().finally(() => stack.stop()));

  it('needs a key, but for the known few', async () => {
    expect(
      all
        .filter((each) => !guarded.includes(each))
        .map(nameOf)
        .sort(),
    ).toEqual(OPEN.toSorted());
    await expectRefused(guarded, () => undefined, [401]);
    await expectRefused(guarded, () => `${own.token}x`, [401]);
  });

  it('that is open to a POST refuses one that is not signed or allowed', () =>
    expectRefused(
      all.filter((each) => each.method === 'POST' && !guarded.includes(each)),
      () => undefined,
      [401, 403, 404],
    ));

  it('refuses a revoked key', async () => {
    const works = async () =>
      (await stack.call('GET', '/api/projects/shop/sessions', { key: revoked.secret })).status === 200;
    expect(await works()).toBe(true);
    await runtime.keys.revoke(revoked.key.id);
    await eventually(async () => !(await works()));
    await expectRefused(guarded, () => revoked.secret, [401]);
  });

  it('refuses a key that has every scope but its own', () =>
    expectRefused(guarded.filter(scopeOf), (each) => allBut.get(scopeOf(each)).secret, [403]));

  it("shows another project's key nothing of this one", async () => {
    const isAbout = (each) => /\{(project|session)Id\}/.test(each.path) || each.requestBody;
    await expectRefused(guarded.filter(isAbout), () => elsewhere, [404]);
    for (const { method, path } of guarded.filter((each) => !isAbout(each)))
      expect(JSON.stringify((await stack.call(method, path, { key: elsewhere })).body)).not.toContain('shop');
  });

  it("refuses another session's token", async () => {
    for (const { token } of strangers) await expectRefused(guarded, () => token, [403, 404]);
  });

  it("refuses the session's own token, but for chatting and reading messages", async () => {
    const allowed = guarded.filter(({ security }) => security.some((each) => each.sessionToken));
    expect(allowed.map(nameOf).sort()).toEqual(FOR_CUSTOMERS.toSorted());
    await expectRefused(
      guarded.filter((each) => !allowed.includes(each)),
      () => own.token,
      [403],
    );
  });

  it('lets no customer answer their own task, though a key can with the same request', async () => {
    const task = async () =>
      (await stack.call('GET', `/api/projects/shop/human-tasks/${values.taskId}`)).body.data;
    for (const each of guarded) await statusOf(each, own.token);
    await stack.chat('shop', 'approved', values.sessionId, { key: own.token });
    expect(await task()).toMatchObject({ status: 'pending', fields: {} });
    const resolve = guarded.find(({ path }) => path.endsWith('escalation/resolve'));
    expect(await statusOf(resolve, ADMIN_KEY)).toBe(200);
    expect((await task()).status).toBe('completed');
  });
});

it.each(['HANDBACK_SECRET', 'HANDBACK_API_KEY'])('a cluster refuses to start without %s', async (name) => {
  const [port] = await freePorts(1);
  const urls = { REDIS_URL: `redis://127.0.0.1:${port}`, AMQP_URL: `amqp://127.0.0.1:${port}` };
  const env = {
    ...process.env,
    ...urls,
    HANDBACK_SECRET: ADMIN_KEY,
    HANDBACK_API_KEY: ADMIN_KEY,
    [name]: '',
  };
  expect(await handback(['serve', '--port', '0'], { env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(name),
  });
});

it('keeps embedded data from other users, in a folder that they can open', async () => {
  const stack = new Stack('embedded', { HANDBACK_NAMESPACE: 'handback', HANDBACK_SECRET: '' });
  const data = `${stack.dir}/data`;
  mkdirSync(data, { mode: 0o755 });
  try {
    await stack.add('shop', sourcesOf(REVIEWED)).start();
    const modes = readdirSync(data).map((name) => [name, statSync(`${data}/${name}`).mode & 0o777]);
    expect(modes).toEqual(
      ['handback.db', 'handback.db-shm', 'handback.db-wal', 'secret'].map((name) => [name, 0o600]),
    );
  } finally {
    await stack.stop();
  }
});
