import {
  askRedis,
  describeCluster,
  DURABLE_REDIS,
  eventually,
  Process,
  Stack,
  startServers,
  type PrivateServers,
} from '@handback/testing';

describeCluster('on three Redis nodes and RabbitMQ, over TLS with a private authority', () => {
  let servers: PrivateServers;
  let stack: Stack;
  const ask = (node, ...command) => askRedis(servers.redisNodes[node].url, command, servers.certificates);

  beforeAll(async () => {
    servers = await startServers({ redisNodes: 3, tls: true, redisArgs: DURABLE_REDIS });
    stack = new Stack('cluster', { ...servers.env, NODE_EXTRA_CA_CERTS: servers.certificates.ca });
    await stack.add('examples/support-desk').spawn();
  }, 180_000);
  afterAll(() => stack?.stop().finally(() => servers.stop()));

  const say = (message, sessionId?) => stack.chat('support-desk', message, sessionId);
  /** Enough sessions to reach every node, each waiting for an email address. */
  const openMany = () =>
    Promise.all(Array.from({ length: 120 }, async () => (await say('I want a refund')).sessionId));
  const finish = async (sessionId, order = 'A-100') => {
    for (const text of ['kim@example.com', '2468']) await say(text, sessionId);
    return (await say(order, sessionId)).response;
  };
  const expectRefunds = (replies) =>
    expect(replies).toEqual(replies.map(() => expect.stringMatching(/refunded \$35/)));

  it('runs handoffs and delegates on every node, and merges the inbox', async () => {
    await Promise.all((await openMany()).map((id) => finish(id, 'A-200')));
    expect((await stack.call('GET', '/api/projects/support-desk/human-tasks')).body.total).toBe(120);
    for (const node of [0, 1, 2]) {
      expect(await ask(node, 'KEYS', '*:run:session:*')).not.toBe('');
      expect(await ask(node, 'PUBSUB', 'SHARDCHANNELS')).toContain(':replies:');
    }
    // BullMQ holds a job for each task's deadline.
    const jobs = await Promise.all([0, 1, 2].map((node) => ask(node, 'KEYS', '*{timers}*sla*:delayed')));
    expect(jobs.join('')).not.toBe('');
    expect(stack.router.output).not.toMatch(/"level":[45]0/);
  });

  it('holds a shard still while its slot moves to another node', async () => {
    const sessions = await openMany();
    const slot = await ask(0, 'CLUSTER', 'KEYSLOT', '{2}');
    const [from, to] = [await ask(1, 'CLUSTER', 'MYID'), await ask(2, 'CLUSTER', 'MYID')];
    await ask(2, 'CLUSTER', 'SETSLOT', slot, 'IMPORTING', from);
    await ask(1, 'CLUSTER', 'SETSLOT', slot, 'MIGRATING', to);
    const replies = Promise.all(sessions.map((id) => finish(id)));
    await eventually(async () => (await ask(1, 'INFO', 'errorstats')).includes('errorstat_ASK'));

    const { port, password } = new URL(servers.redisNodes[2].url);
    const keys = (await ask(1, 'CLUSTER', 'GETKEYSINSLOT', slot, 10_000)).split(',');
    await ask(
      1,
      'MIGRATE',
      '127.0.0.1',
      port,
      '',
      0,
      10_000,
      'AUTH',
      decodeURIComponent(password),
      'KEYS',
      ...keys,
    );
    for (const node of [2, 1, 0]) await ask(node, 'CLUSTER', 'SETSLOT', slot, 'NODE', to);
    expectRefunds(await replies);
  });

  it('answers 503 while a node is down, and goes on when it is back', async () => {
    const sessions = await openMany();
    const { server } = servers.redisNodes[2];
    await server.kill();
    await eventually(async () => (await stack.call('GET', '/health/ready')).status === 503);
    expect((await stack.call('GET', '/api/projects/support-desk/sessions')).status).toBe(503);
    await server.start();
    await stack.router.ready();
    expectRefunds(await Promise.all(sessions.map((id) => finish(id))));
  });

  it('trusts neither server without the authority', async () => {
    const stranger = new Process(['--port', '0'], { ...stack.env, NODE_EXTRA_CA_CERTS: '' });
    stack.processes.push(stranger);
    await eventually(() =>
      [/Redis: .*certificate/, /RabbitMQ: .*certificate/].every((line) => line.test(stranger.output)),
    );
    expect(stranger.output).not.toContain('serving');
  });
});
