import {
  askRedis,
  describeCluster,
  DURABLE_REDIS,
  eventually,
  handback,
  RecordingServer,
  sourcesOf,
  Stack,
  startServers,
} from '@handback/testing';

const SLOW = 240_000;
const backEnd = new RecordingServer();

const counter = () =>
  sourcesOf(`
    AGENT: Counter
    GOAL: "Pay for an item, or look one up"
    TOOLS:
      look() -> object
        type: http
        method: GET
        endpoint: "${backEnd.url}/look"
      pay() -> object
        type: http
        method: POST
        endpoint: "${backEnd.url}/pay"
        confirm: never
    FLOW:
      listen:
        REASONING: false
        ON_INPUT:
          - IF: input == "look"
            CALL: look
            RESPOND: "Found."
            THEN: listen
          - IF: input == "pay"
            CALL: pay
            RESPOND: "Paid."
            THEN: listen
          - ELSE:
            RESPOND: "Heard {{input}}."
            THEN: listen
  `);

describeCluster('an outage', () => {
  let servers, stack, executor, sessionId;
  beforeAll(async () => {
    servers = await startServers({ redisArgs: DURABLE_REDIS });
    stack = new Stack('cluster', servers.env).add('counter', counter());
  }, SLOW);
  afterAll(async () => {
    await stack.stop().finally(() => servers.stop());
  });
  // A test that fails leaves its damage, which must not fail the next.
  beforeEach(async () => {
    await Promise.all([servers.redis.revive(), servers.rabbit.revive()]);
    await limit(0);
    const running = (process, service) => (process?.child.kill(0) ? process.ready() : stack.spawn(service));
    [, executor] = await Promise.all([running(stack.router, 'router'), running(executor, 'executor')]);
    ({ id: sessionId } = (
      await stack.call('POST', '/api/projects/counter/sessions', { body: {} })
    ).body.session);
  }, SLOW);

  const say = (message) =>
    stack.call('POST', '/api/v1/chat/agent', {
      body: { projectId: 'counter', sessionId, message },
      headers: { 'idempotency-key': message },
    });
  const answered = (message) => eventually(async () => (await say(message)).body.response, message, 60_000);
  const limit = (bytes) => askRedis(servers.env.REDIS_URL, ['CONFIG', 'SET', 'maxmemory', bytes]);
  const probe = (name) => stack.call('GET', `/health/${name}`);
  const transcript = async () =>
    (await stack.call('GET', `/api/projects/counter/sessions/${sessionId}/messages`)).body.messages.map(
      ({ content }) => content,
    );
  const UNAVAILABLE = { status: 503, body: { error: { code: 'SERVICE_UNAVAILABLE' }, retryAfterMs: 1000 } };

  /** Gives the function that lets the back end answer it. */
  async function startPayment() {
    backEnd.answer('hang');
    void say('pay');
    const { response } = await eventually(() => backEnd.requests[0]);
    return () => response.setHeader('content-type', 'application/json').end('{}');
  }

  it.each([
    ['is killed', ({ redis }) => redis.kill(), ({ redis }) => redis.start()],
    ['falls silent', ({ redis }) => redis.signal('SIGSTOP'), ({ redis }) => redis.signal('SIGCONT')],
  ])('gives 503 and fails readiness while Redis %s, and then goes on', async (_, fail, mend) => {
    await answered('one');
    await fail(servers);
    // Redis is mended only after the answers, so they cannot have waited for it.
    const during = [await say('two'), await probe('ready'), await probe('live')];
    await mend(servers);
    expect(during).toMatchObject([UNAVAILABLE, { status: 503 }, { status: 200 }]);
    await eventually(async () => (await probe('ready')).status === 200);
    await answered('two');
    expect(await transcript()).toEqual(['one', 'Heard one.', 'two', 'Heard two.']);
  });

  it('keeps the result of a payment that ends while Redis is down', async () => {
    const finish = await startPayment();
    await servers.redis.kill();
    finish();
    await servers.redis.start();
    expect([await answered('pay'), backEnd.requests.length]).toEqual(['Paid.', 1]);
  });

  it('refuses new messages while Redis is full, and finishes the accepted ones', async () => {
    const finish = await startPayment();
    await limit(1);
    finish();
    const refused = await say('more');
    await eventually(async () => (await transcript()).includes('Paid.')).finally(() => limit(0));
    expect(refused).toMatchObject(UNAVAILABLE);
    await answered('more');
    expect(await transcript()).toEqual(['pay', 'Paid.', 'more', 'Heard more.']);
  });

  it(
    'sets aside a message that kills every executor that takes it, tells the customer and goes on',
    async () => {
      backEnd.answer('hang');
      void say('look');
      for (let crash = 1; crash <= 4; crash++) {
        await eventually(() => backEnd.requests.length === crash);
        await executor.kill();
        executor = await stack.spawn('executor');
      }
      expect(await answered('look')).toMatch(/went wrong/);
      expect([await answered('next'), backEnd.requests.length]).toEqual(['Heard next.', 4]);

      const list = async () => (await handback(['set-aside'], { env: stack.env })).stdout;
      expect((await list()).split('\t').slice(1)).toEqual([
        'session',
        `counter:${sessionId}`,
        '2',
        'It made no progress in 4 attempts.\n',
      ]);
      await stack.call('DELETE', `/api/projects/counter/sessions/${sessionId}`);
      expect(await list()).toBe('');
    },
    SLOW,
  );

  it(
    'stays ready and holds conversations while RabbitMQ is down, and finds it again',
    async () => {
      await servers.rabbit.kill();
      await eventually(async () => (await probe('ready')).body.broker === 'down');
      expect((await probe('ready')).status).toBe(200);
      expect([(await say('one')).body.response, (await say('pay')).body.response]).toEqual([
        'Heard one.',
        'Paid.',
      ]);
      await servers.rabbit.start();
      await eventually(async () => (await probe('ready')).body.broker === 'up');
      expect((await say('two')).body.response).toBe('Heard two.');
    },
    SLOW,
  );
});
