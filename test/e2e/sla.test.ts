import { SlaReply } from '@handback/contracts';
import { openCluster } from '@handback/store';
import {
  ADMIN_KEY,
  clusterUrls,
  describeBothModes,
  eventually,
  Receiver,
  REVIEWED,
  sourcesOf,
  Stack,
  WEBHOOK_SECRET,
} from '@handback/testing';
import { connect, type ConsumeMessage } from 'amqplib';

const LADDER = ['created', 'warning', 'breached', 'raised', 'warning', 'expired'].map(
  (each) => `task.${each}`,
);
const P = '/api/projects/shop';

describeBothModes('service levels', (mode) => {
  const receiver = new Receiver();
  let stack: Stack;
  beforeAll(async () => {
    const settings = `
      sla:
        policies: [{ priority: critical, due: 700ms, levels: [{ team: leads, due: 500ms }] }]
        webhooks: [{ url: "${(await receiver.start()).url}", secret: "\${EVENTS_SECRET}" }]`;
    stack = new Stack(mode, { EVENTS_SECRET: WEBHOOK_SECRET }).add('shop', sourcesOf(REVIEWED, { settings }));
    await stack.start('escalation');
  });
  afterAll(() => (receiver.stop(), stack.stop()));

  async function eventsOf(sessionId: string, last: string) {
    const own = () => receiver.verified().filter(({ data }) => data.sessionId === sessionId);
    await eventually(() => own().at(-1)?.type === last, last);
    return own();
  }

  it('raises and expires a task on a real clock, and signs each event', async () => {
    const { sessionId } = await stack.chat('shop', 'fraud');
    expect((await eventsOf(sessionId, 'task.expired')).map(({ type }) => type)).toEqual(LADDER);
    const { body } = await stack.call('GET', `${P}/sla?priority=critical&period=7d`);
    expect(SlaReply.parse(body).data).toMatchObject({
      open: 0,
      created: 1,
      raised: 1,
      expired: 1,
      attainment: 0,
    });
  });

  it('serves the figures, the lists and the export', async () => {
    await stack.chat('shop', 'refund');
    expect((await stack.call('GET', `${P}/sla`)).body.data.open).toBe(1);
    expect((await stack.call('GET', `${P}/sla/tasks?standing=breached`)).body).toMatchObject({
      total: 0,
      data: [],
    });
    expect((await stack.call('GET', `${P}/sla?from=yesterday`)).body.error.message).toContain(
      'from: expected a date',
    );
    expect((await stack.call('GET', `${P}/sla`, { key: null })).status).toBe(401);
    const csv = await fetch(`${stack.router.url}${P}/sla/tasks.csv?status=open`, {
      headers: { 'x-api-key': ADMIN_KEY },
    });
    expect(csv.headers.get('content-type')).toBe('text/csv; charset=utf-8');
    expect((await csv.text()).split('\r\n')).toEqual([
      expect.any(String),
      expect.stringContaining('needs approval'),
      '',
    ]);
  });

  if (mode === 'cluster')
    it('puts persistent events on the topic exchange', async () => {
      const connection = await connect(clusterUrls().AMQP_URL);
      try {
        const channel = await connection.createChannel();
        const { queue } = await channel.assertQueue('', { exclusive: true });
        await channel.bindQueue(queue, `${stack.namespace}.events`, 'task.resolved.shop.*.medium');
        const message = new Promise<ConsumeMessage | null>((resolve) => void channel.consume(queue, resolve));
        const { sessionId } = await stack.chat('shop', 'refund');
        const body = { resolution: { decision: 'yes', respondedBy: 'u1' } };
        await stack.call('POST', `${P}/sessions/${sessionId}/escalation/resolve`, { body });
        const event = (await eventsOf(sessionId, 'task.resolved')).at(-1)!;
        const { content, properties } = (await message)!;
        expect(JSON.parse(content.toString())).toEqual(event);
        expect(properties).toMatchObject({ deliveryMode: 2, messageId: event.id });
      } finally {
        await connection.close();
      }
    });

  it('takes each step once when every process was down past the deadline', async () => {
    const { sessionId } = await stack.chat('shop', 'fraud');
    await Promise.all(stack.processes.map((each) => each.kill()));
    const overdueAt = Date.now() + 1200;
    await eventually(() => Date.now() > overdueAt);
    await stack.spawn();
    // An event that was on its way at the kill may come twice, with one id.
    const events = [
      ...new Map((await eventsOf(sessionId, 'task.expired')).map((each) => [each.id, each])).values(),
    ];
    expect(events.map(({ type }) => type)).toEqual(LADDER);
    expect(Date.parse(events.at(-1)!.timestamp) - Date.parse(events[0]!.timestamp)).toBe(1200);
  });

  if (mode === 'cluster')
    it('sets a delayed BullMQ job for the next step, which names the session once it is due', async () => {
      await Promise.all(stack.processes.map((each) => each.kill()));
      await stack.start();
      const { REDIS_URL: redisUrl, AMQP_URL: amqpUrl } = clusterUrls();
      const adapters = await openCluster({
        redisUrl,
        amqpUrl,
        namespace: stack.namespace,
        onError: () => undefined,
      });
      try {
        const woken = new Map<string, number>();
        adapters.timers.consume(
          'sla',
          async (runId) => void woken.set(runId, woken.get(runId) ?? Date.now()),
        );
        const before = Date.now();
        const { sessionId } = await stack.chat('shop', 'fraud');
        expect(await eventually(() => woken.get(`shop:${sessionId}`))).toBeGreaterThanOrEqual(before + 560);
      } finally {
        await Promise.all(Object.values(adapters).map((adapter) => adapter.close()));
      }
    });
});
