import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADMIN_KEY, describeBothModes, eventually, handback, sourcesOf, Stack } from '@handback/testing';

const P = '/api/projects/order-help';
const CHAT = '/api/v1/chat/agent';
const PARCEL = 'Where is my parcel?';
const GREETER = `
  AGENT: Greeter
  GOAL: "Greet"
  COMPLETE:
    - WHEN: name IS SET
      RESPOND: "Hello {{name}}, {{user_id}} on {{session.channel}}."
`;

describeBothModes('the HTTP API', (mode) => {
  let stack: Stack;
  beforeAll(() =>
    (stack = new Stack(mode).add('examples/order-help').add('greeter', sourcesOf(GREETER))).start(),
  );
  afterAll(() => stack.stop());

  const get = async (path, call?) => (await stack.call('GET', path, call)).body;
  const post = (body, call?) =>
    stack.call('POST', CHAT, { ...call, body: { projectId: 'order-help', ...body } });
  const say = (message, sessionId?, call?) => stack.chat('order-help', message, sessionId, call);
  const create = async (body = {}, path = P) => (await stack.call('POST', `${path}/sessions`, { body })).body;
  const keyed = (key) => ({ headers: { 'idempotency-key': key } });
  const contents = async (id) =>
    (await get(`${P}/sessions/${id}/messages`)).messages.map(({ content }) => content);
  const refusal = ({ status, body }) => `${status} ${body.error?.code}`;

  describe('sessions', () => {
    it('open with a caller and variables that the agent can read', async () => {
      const opening = { caller: { userId: 'u-7', channel: 'web' }, variables: { name: '{{user_id}}' } };
      const { session } = await create(opening, '/api/projects/greeter');
      expect((await stack.chat('greeter', 'Hi', session.id)).response).toBe('Hello {{user_id}}, u-7 on web.');
    });

    it('start with the agent that agentId names', async () => {
      expect((await post({ message: 'Hello', agentId: 'Parcel_Tracker' })).body.state.agent).toBe(
        'Parcel_Tracker',
      );
      expect((await post({ message: 'Hello', agentId: 'Parcel_Trackr' })).body.error.message).toMatch(
        /"Parcel_Tracker"/,
      );
    });

    it('show their threads, transcript and trace', async () => {
      const { sessionId, traceEvents } = await say(PARCEL);
      const { session } = await get(`${P}/sessions/${sessionId}`);
      expect(session).toMatchObject({
        agentName: 'Sign_In',
        handoffCount: 1,
        messages: [
          { role: 'user', content: PARCEL },
          { role: 'assistant', name: 'Sign_In' },
        ],
        threads: [{ status: 'waiting' }, { status: 'active' }],
      });
      expect((await get(`/api/v1/sessions/${sessionId}/transcripts`)).messages).toEqual(session.messages);
      expect((await get(`${P}/sessions/${sessionId}/traces`)).traces).toEqual(traceEvents);
      expect(await get(`${P}/sessions/${sessionId}/traces?eventType=handoff&include=metrics`)).toMatchObject({
        traces: [{ type: 'handoff', data: { to: 'Sign_In' } }],
        metrics: { messageCount: 2 },
      });
    });

    it('are listed newest first, by status and channel, a page at a time', async () => {
      const ids = [];
      for (let n = 0; n < 3; n++) {
        const { session } = await create({ caller: { channel: 'kiosk' } });
        ids.push(session.id);
        await eventually(() => Date.now() > Date.parse(session.createdAt));
      }
      for (const text of [PARCEL, 'K-1', 'ZX1']) await say(text, ids[0]);
      const list = (query) => get(`${P}/sessions?channel=kiosk&${query}`);
      expect(await list('limit=1&offset=1')).toMatchObject({ total: 3, sessions: [{ id: ids[1] }] });
      expect((await list('status=active')).sessions).toMatchObject([{ id: ids[2] }, { id: ids[1] }]);
      expect((await list('status=completed')).sessions).toMatchObject([{ id: ids[0] }]);
    });

    it('start again on reset, and keep their transcript', async () => {
      const { sessionId } = await say(PARCEL);
      await say('K-2', sessionId);
      const { body } = await stack.call('POST', `${P}/sessions/${sessionId}/reset`);
      expect(body.session).toMatchObject({ agentName: 'Front_Desk', messageCount: 5 });
      expect((await say(PARCEL, sessionId)).state.agent).toBe('Sign_In');
    });

    it('leave nothing to read once deleted', async () => {
      const { id } = (await create({ caller: { channel: 'gone' } })).session;
      expect((await stack.call('DELETE', `${P}/sessions/${id}`)).status).toBe(200);
      for (const path of ['', '/messages', '/traces', '/events'])
        expect(refusal(await stack.call('GET', `${P}/sessions/${id}${path}`))).toBe('404 NOT_FOUND');
      expect(refusal(await post({ message: 'Hello', sessionId: id }))).toBe('404 NOT_FOUND');
      expect((await get(`${P}/sessions?channel=gone`)).total).toBe(0);
    });

    it('give each of several messages sent at once its own reply', async () => {
      const { sessionId } = await say('Hello');
      const texts = ['Hello', 'Hi', 'Hey', 'Good morning', 'Good evening'];
      const replies = await Promise.all(texts.map((text) => say(text, sessionId)));
      const { messages } = await get(`${P}/sessions/${sessionId}/messages`);
      const before = ({ id }) => messages[messages.findIndex((message) => message.id === id) - 1].content;
      expect(replies.map((reply) => before(reply.messages[0]))).toEqual(texts);
    });
  });

  describe('bad requests', () => {
    it.each([
      ['an empty message', { message: ' ' }, '400 VALIDATION_ERROR'],
      ['a message past the limit', { message: 'x'.repeat(16_001) }, '400 VALIDATION_ERROR'],
      ['an unknown project', { message: 'Hi', projectId: 'nope' }, '404 NOT_FOUND'],
      ['an unknown session', { message: 'Hi', sessionId: 's-nope' }, '404 NOT_FOUND'],
    ])('refuse %s', async (_, body, expected) => {
      expect(refusal(await post(body))).toBe(expected);
    });

    it.each([
      ['application/json', '{"message":', '400 BAD_REQUEST'],
      ['application/json', 'null', '400 VALIDATION_ERROR'],
      ['application/xml', '<message/>', '415 UNSUPPORTED_MEDIA_TYPE'],
    ])('get the one error shape for the %s body %s', async (type, body, expected) => {
      const headers = { 'x-api-key': ADMIN_KEY, 'content-type': type };
      const response = await fetch(stack.router.url + CHAT, { method: 'POST', headers, body });
      expect(refusal({ status: response.status, body: await response.json() })).toBe(expected);
    });

    it('are told which field is wrong', async () => {
      expect((await get(`${P}/sessions?limit=201`)).error.message).toMatch(/limit/);
    });
  });

  describe('an Idempotency-Key', () => {
    it('gives a retry the first answer, even after later turns', async () => {
      const { sessionId } = await say(PARCEL);
      const first = await say('K-3', sessionId, keyed('second'));
      await say('ZX3', sessionId);
      expect(await say('K-3', sessionId, keyed('second'))).toEqual(first);
      expect((await contents(sessionId)).filter((text) => text === 'K-3')).toHaveLength(1);
    });

    it("gives concurrent copies of a session's first message one session and one answer", async () => {
      const replies = await Promise.all([1, 2, 3, 4].map(() => say(PARCEL, undefined, keyed('first'))));
      expect(replies).toEqual(Array(4).fill(replies[0]));
      expect(await contents(replies[0].sessionId)).toHaveLength(2);
    });

    it('is refused with another body', async () => {
      await say(PARCEL, undefined, keyed('reused'));
      expect(refusal(await post({ message: 'Hello' }, keyed('reused')))).toBe('409 IDEMPOTENCY_KEY_REUSED');
    });
  });

  describe('the event stream', () => {
    const open = (id, headers) => fetch(`${stack.router.url}${P}/sessions/${id}/events`, { headers });
    async function idsUntilComplete(response) {
      let text = '';
      for await (const chunk of response.body.pipeThrough(new TextDecoderStream()))
        if ((text += chunk).includes('event: complete')) break;
      return text.match(/(?<=^id: ).*/gm);
    }

    it('sends what was said and what is said later, and resumes after Last-Event-ID', async () => {
      const { session, token } = await create();
      await say(PARCEL, session.id);
      const live = await open(session.id, { 'x-sdk-token': token });
      for (const text of ['K-4', 'ZX4']) await say(text, session.id);
      const ids = (await get(`${P}/sessions/${session.id}/messages`)).messages.map(({ id }) => id);
      expect(await idsUntilComplete(live)).toEqual(ids);
      const resumed = await open(session.id, { 'x-sdk-token': token, 'last-event-id': ids[3] });
      expect(await idsUntilComplete(resumed)).toEqual(ids.slice(4));
    });

    it('ends when the session is deleted', async () => {
      const { sessionId } = await say(PARCEL);
      const response = await open(sessionId, { 'x-api-key': ADMIN_KEY });
      await stack.call('DELETE', `${P}/sessions/${sessionId}`);
      expect(await response.text()).toContain(': heartbeat');
    });
  });

  describe('access', () => {
    it('is refused on every route without a key, but for the health checks', async () => {
      const S = `${P}/sessions/s-1`;
      const routes = [
        ...[CHAT, `${P}/sessions`, `${S}/reset`].map((path) => ['POST', path]),
        ...[`${P}/sessions`, S, `${S}/messages`, `${S}/traces`, `${S}/events`].map((path) => ['GET', path]),
        ['GET', '/api/v1/sessions/s-1/transcripts'],
        ['DELETE', S],
      ];
      for (const [method, path] of routes)
        for (const key of [null, 'abl_wrong'])
          expect(refusal(await stack.call(method, path, { key }))).toBe('401 UNAUTHORIZED');
      for (const { url } of stack.processes) expect((await fetch(`${url}/health/live`)).status).toBe(200);
    });

    it('by session token is to chat and read messages in that session, and nothing else', async () => {
      const [{ session, token: key }, other] = await Promise.all([create(), create()]);
      const reply = await say(PARCEL, session.id, { key });
      expect(Object.keys(reply).sort()).toEqual(['action', 'messages', 'response', 'sessionId']);
      expect((await get(`${P}/sessions/${session.id}/messages`, { key })).messages).toHaveLength(2);
      const refused = await Promise.all([
        stack.call('GET', `${P}/sessions/${session.id}/traces`, { key }),
        post({ message: 'Hi' }, { key }),
        post({ message: 'Hi', sessionId: other.session.id }, { key }),
        post({ message: 'Hi', sessionId: session.id }, { key: key.slice(0, -1) }),
      ]);
      expect(refused.map(({ status }) => status)).toEqual([403, 403, 404, 401]);
    });

    it("by a key from the CLI is to the key's projects and scopes, until it is revoked", async () => {
      const data = join(stack.dir, 'data');
      const keys = async (...args) =>
        (await handback(['keys', ...args, '--data', data], { env: stack.env })).stdout.trim();
      const key = await keys('create', 'shop', '--projects', 'order-help', '--scopes', 'session:execute');
      const reply = await say(PARCEL, undefined, { key });
      expect([reply.state.agent, reply.traceEvents]).toEqual(['Sign_In', undefined]);
      expect(refusal(await stack.call('GET', `${P}/sessions`, { key }))).toBe('403 FORBIDDEN');
      expect(refusal(await post({ projectId: 'greeter', message: 'Hi' }, { key }))).toBe('404 NOT_FOUND');

      const [id, ...listed] = (await keys('list')).split('\t');
      expect(listed.slice(0, 3)).toEqual(['shop', 'order-help', 'session:execute']);
      if (mode === 'embedded')
        for (const file of readdirSync(data))
          expect(readFileSync(join(data, file)).includes(key)).toBe(false);
      await keys('revoke', id);
      await eventually(
        async () => (await post({ message: 'Hi' }, { key })).status === 401,
        'the key to stop working',
      );
    });
  });
});
