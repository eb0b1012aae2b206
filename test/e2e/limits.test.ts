import { once } from 'node:events';
import { request } from 'node:http';
import {
  ADMIN_KEY,
  eventually,
  handback,
  RecordingServer,
  REVIEWED,
  sourcesOf,
  Stack,
  writeFiles,
} from '@handback/testing';

const CHAT = '/api/v1/chat/agent';
const backEnd = new RecordingServer();

describe('limits', () => {
  let stack: Stack;
  beforeAll(() => {
    const agent = `
      AGENT: Waiter
      GOAL: "Wait for a back end"
      TOOLS:
        look() -> object
          type: http
          method: GET
          endpoint: "${backEnd.url}/look"
      FLOW:
        work:
          REASONING: false
          CALL: look()
          THEN: COMPLETE
    `;
    const env = { HANDBACK_TOKEN_RATE: '2', HANDBACK_MAX_TURNS: '3', HANDBACK_MAX_STREAMS: '12' };
    return (stack = new Stack('embedded', env)
      .add('shop', sourcesOf(agent))
      .add('examples/order-help')).start();
  });
  afterAll(() => stack.stop());

  const P = '/api/projects/order-help';
  const open = async () => {
    const { session, token } = (await stack.call('POST', `${P}/sessions`, { body: {} })).body;
    return { path: `${P}/sessions/${session.id}`, token };
  };
  const get = (path, key = ADMIN_KEY) => fetch(stack.router.url + path, { headers: { 'x-api-key': key } });
  const post = (body) =>
    fetch(stack.router.url + CHAT, {
      method: 'POST',
      headers: { 'x-api-key': ADMIN_KEY, 'content-type': 'application/json' },
      body: JSON.stringify({ projectId: 'order-help', message: 'Hello', ...body }),
    });
  const refusal = async (response) =>
    `${response.status} ${(await response.json()).error.code} ${response.headers.has('retry-after')}`;
  const flood = (path, key) => Promise.all(Array.from({ length: 60 }, () => get(path, key)));

  it('hold a session token to its rate, after a burst, and hinder no other', async () => {
    const [own, other] = [await open(), await open()];
    const responses = await flood(`${own.path}/messages`, own.token);
    expect(responses.filter(({ ok }) => ok).length).toBeGreaterThanOrEqual(20);
    expect(await refusal(responses.find(({ ok }) => !ok))).toBe('429 RATE_LIMIT_EXCEEDED true');
    expect((await get(`${other.path}/messages`, other.token)).status).toBe(200);
    await eventually(async () => (await get(`${own.path}/messages`, own.token)).ok);
  });

  it('hold a key to its own rate', async () => {
    const grant = ['--projects', '*', '--scopes', '*', '--rate', '1', '--data', `${stack.dir}/data`];
    const key = (await handback(['keys', 'create', 'slow', ...grant], { env: stack.env })).stdout.trim();
    expect(new Set((await flood(`${P}/sessions`, key)).map(({ status }) => status))).toEqual(
      new Set([200, 429]),
    );
    expect((await flood(`${P}/sessions`, ADMIN_KEY)).every(({ ok }) => ok)).toBe(true);
  });

  it('bound the streams of a token and of a process, and free them when they close', async () => {
    const { path, token } = await open();
    const stream = (key) => get(`${path}/events`, key);
    const held = await Promise.all([...Array(10).fill(token), ADMIN_KEY].map(stream));
    expect(await refusal(await stream(token))).toBe('429 RATE_LIMIT_EXCEEDED true');
    held.push(await stream(ADMIN_KEY));
    expect(await refusal(await stream(ADMIN_KEY))).toBe('503 SERVICE_UNAVAILABLE true');
    await Promise.all(held.map(({ body }) => body.cancel()));
    await eventually(async () => (await (await get('/metrics')).text()).includes('{what="event_streams"} 0'));
    const again = await stream(token);
    expect(again.status).toBe(200);
    await again.body.cancel();
  });

  it('turn a message away, unaccepted, while too many turns wait', async () => {
    backEnd.answer('hang');
    const waiting = [1, 2, 3].map(() => post({ projectId: 'shop' }));
    await eventually(() => backEnd.requests.length === 3);
    expect(await refusal(await post({ projectId: 'shop' }))).toBe('503 SERVICE_UNAVAILABLE true');
    for (const { response } of backEnd.requests) response.end('{}');
    expect((await Promise.all(waiting)).map(({ status }) => status)).toEqual([200, 200, 200]);
    expect((await stack.call('GET', '/api/projects/shop/sessions')).body.total).toBe(3);
  });

  it.each([
    ['a file', { 'agents/big.agent.abl': '#'.repeat(4 * 2 ** 20 + 1) }, 'SOURCE_TOO_LARGE'],
    [
      'nesting in the settings',
      { ...sourcesOf(REVIEWED), 'handback.yaml': `entry: ${'['.repeat(20_000)}` },
      'INVALID_SETTINGS',
    ],
  ])('refuse %s that is too large with a diagnostic', async (name, files, code) => {
    const { status, stdout } = await handback(['check', writeFiles(`${stack.dir}/${name}`, files), '--json']);
    expect([
      status,
      JSON.parse(stdout).diagnostics.find(({ severity }) => severity === 'error').code,
    ]).toEqual([1, code]);
  });

  it('are named when a body is too large', async () => {
    const response = await post({ metadata: { note: 'x'.repeat(2 ** 20) } });
    expect([response.status, (await response.json()).error]).toEqual([
      413,
      { code: 'PAYLOAD_TOO_LARGE', message: expect.stringContaining('1 MB') },
    ]);
  });

  it('bound the large bodies in hand, and let small ones through', async () => {
    const headers = {
      'content-type': 'application/json',
      'content-length': 1024 * 1024,
      expect: '100-continue',
    };
    const uploads = Array.from({ length: 256 }, () =>
      request(stack.router.url + CHAT, { method: 'POST', headers, agent: false }).on(
        'error',
        () => undefined,
      ),
    );
    await Promise.all(uploads.map((upload) => once(upload, 'continue')));
    const large = { metadata: { note: 'x'.repeat(30_000) } };
    expect(await refusal(await post(large))).toBe('503 SERVICE_UNAVAILABLE true');
    expect((await post({})).status).toBe(200);
    for (const upload of uploads) upload.destroy();
    await eventually(async () => (await post(large)).ok);
  });
});
