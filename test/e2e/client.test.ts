import { Handback } from '@handback/client';
import { describeBothModes, ADMIN_KEY, handback, Stack } from '@handback/testing';

const SITE = 'https://shop.example';
const ECHO = {
  'handback.yaml': `widget: { origins: ['HTTPS://Shop.example:443/'], starts_per_minute: 2 }`,
  'agents/echo.agent.abl': `AGENT: Echo
GOAL: "Take down two things"
GATHER:
  first:
    prompt: "First?"
    type: number
  second:
    prompt: "Second?"
    type: number
`,
};

describeBothModes('the client', (mode) => {
  let stack: Stack;
  const client = (options = {}) => new Handback({ url: stack.router.url, key: ADMIN_KEY, ...options });
  const from = (origin, forwardedFor?) =>
    client({
      key: undefined,
      retries: 0,
      fetch(url, init) {
        init.headers.set('origin', origin);
        if (forwardedFor) init.headers.set('x-forwarded-for', forwardedFor);
        return fetch(url, init);
      },
    });
  beforeAll(async () => {
    stack = await new Stack(mode).add('examples/support-desk').add('echo', ECHO).add('many', ECHO).start();
  });
  afterAll(() => stack.stop());

  it('tells any key what it may do, and a session token nothing', async () => {
    const made = await handback(
      [
        'keys',
        'create',
        'wall',
        '--projects',
        'echo,gone',
        '--scopes',
        'sla:read',
        '--data',
        `${stack.dir}/data`,
      ],
      { env: stack.env },
    );
    const limited = client({ key: /abl_\w+/.exec(made.stdout)![0] });
    expect(await limited.me()).toMatchObject({
      key: { name: 'wall', scopes: ['sla:read'] },
      projects: ['echo'],
    });
    await expect(limited.project('echo').search()).rejects.toMatchObject({ code: 'FORBIDDEN', status: 403 });
    const { token } = await client().project('echo').open();
    await expect(client({ key: token }).me()).rejects.toMatchObject({ code: 'FORBIDDEN' });
  });

  it('takes a message once when its answer is lost', async () => {
    let calls = 0;
    const losing = client({
      fetch: async (url, init) => {
        const response = await fetch(url, init);
        if (++calls === 1) throw new TypeError('fetch failed');
        return calls === 2 ? new Response('<h1>Bad gateway</h1>', { status: 502 }) : response;
      },
    });
    const { sessionId } = await losing.project('echo').chat({ message: 'Hello' });
    const { messages } = await client().project('echo').session(sessionId).messages();
    expect([calls, messages.map(({ content }) => content)]).toEqual([3, ['Hello', 'First?']]);
  });

  it('resumes a stream with no gap and no repeat, and fails once the session is erased', async () => {
    const { sessionId } = await client().project('echo').chat({ message: 'Hello' });
    const session = client().project('echo').session(sessionId);
    let line: AbortController;
    const cuttable = client({
      fetch: (url, init) => {
        line = new AbortController();
        return fetch(url, { ...init, signal: AbortSignal.any([init.signal, line.signal]) });
      },
    });
    const heard: string[] = [];
    const listening = async () => {
      for await (const event of cuttable.project('echo').session(sessionId).events()) {
        if (event.type !== 'message') continue;
        heard.push(event.data.content);
        if (heard.length === 2) await (line.abort(), session.say('1'));
        if (heard.length === 4) await session.erase();
      }
    };
    await expect(listening()).rejects.toMatchObject({ code: 'NOT_FOUND' });
    expect(heard).toEqual(['Hello', 'First?', '1', 'Second?']);
  });

  it('finds sessions by id, caller and words, a bounded stretch at a time', async () => {
    const project = client().project('many');
    const { session } = await project.open({ caller: { userId: 'u 7', channel: 'app' } });
    await project.session(session.id).say('My TENT leaks');
    await project.chat({ message: 'Hello' });
    await Promise.all(Array.from({ length: 210 }, () => project.chat({ message: 'Hello' })));
    const ids = async (query) => (await project.search(query)).sessions.map(({ id }) => id);

    for (const query of [{ q: session.id }, { q: 'u 7' }, { channel: 'app' }])
      expect(await ids(query)).toEqual([session.id]);
    expect(await ids({ q: 'u 7', status: 'completed' })).toEqual([]);
    const first = await project.search({ q: 'tent' });
    expect(first.sessions).toEqual([]);
    expect(await project.search({ q: 'tent', cursor: first.nextCursor })).toEqual({
      success: true,
      sessions: [expect.objectContaining({ id: session.id, userId: 'u 7', excerpt: 'My TENT leaks' })],
    });

    const all: string[] = [];
    let cursor: string | undefined;
    do {
      const page = await project.search({ q: 'hello', limit: 37, cursor });
      all.push(...page.sessions.map(({ id }) => id));
      cursor = page.nextCursor;
    } while (cursor);
    expect([all.length, new Set(all).size]).toEqual([211, 211]);
  });

  it("gives a project's graph", async () => {
    const { graph } = await client().project('support-desk').graph();
    expect(graph.edges.find(({ to }) => to === 'Sign_In')?.returns?.action).toBe('resume_intent');
  });

  it('lists only the tasks closed since a time', async () => {
    const project = client().project('support-desk');
    const { sessionId } = await project.chat({ message: 'I want to talk to a person' });
    const closedAt = Date.parse((await project.task(`${sessionId}.1`).cancel()).data.closedAt!);
    const since = async (at) => (await project.tasks({ closedSince: new Date(at).toISOString() })).total;
    expect([await since(closedAt), await since(closedAt + 1)]).toEqual([1, 0]);
  });

  it('starts an anonymous session only for a listed origin, and only so often', async () => {
    for (const [origin, id] of [
      ['https://other.example', 'echo'],
      [SITE, 'support-desk'],
      [SITE, 'nowhere'],
    ])
      await expect(from(origin).project(id).openAnonymously()).rejects.toMatchObject({ code: 'FORBIDDEN' });
    const start = () => from(SITE).project('echo').openAnonymously({}, { idempotencyKey: 'same' });
    const [one, two] = [await start(), await start()];
    expect(one.token).not.toBe(two.token);
    const reply = await client({ key: one.token }).project('echo').session(one.session.id).say('Hello');
    expect(reply).toMatchObject({ response: 'First?' });
    await expect(start()).rejects.toMatchObject({
      code: 'RATE_LIMIT_EXCEEDED',
      retryAfterMs: expect.any(Number),
    });
  });

  it('counts each visitor behind a proxy apart, by the address that the proxy added', async () => {
    const start = (forwardedFor) => from(SITE, forwardedFor).project('echo').openAnonymously();
    await Promise.all([start('192.0.2.1'), start('192.0.2.1'), start('192.0.2.2')]);
    await expect(start('192.0.2.3, 192.0.2.1')).rejects.toMatchObject({ code: 'RATE_LIMIT_EXCEEDED' });
  });

  it("lets other origins call the customer's routes only", async () => {
    const allowed = async (path) =>
      (
        await fetch(stack.router.url + path, {
          method: 'OPTIONS',
          headers: { origin: SITE, 'access-control-request-method': 'POST' },
        })
      ).headers.get('access-control-allow-origin');
    expect(await allowed('/api/v1/chat/agent')).toBe('*');
    expect(await allowed('/api/projects/echo/sessions')).toBeNull();
  });
});
