import {
  describeBothModes,
  describeCluster,
  eventually,
  sourcesOf,
  Stack,
  writeFiles,
} from '@handback/testing';

const PARCEL = 'Where is my parcel?';

const counter = (words) =>
  sourcesOf(`
    AGENT: Counter
    GOAL: "Take a ticket"
    GATHER:
      ticket:
        prompt: "Your ticket?"
    COMPLETE:
      - WHEN: ticket IS SET
        RESPOND: "${words} {{ticket}}."
  `);

/** Customers who keep talking, and retry with the same key, while `disturb` does its work. */
async function talkThrough(stack, disturb) {
  const finished = [];
  let over = false;
  const say = (key, message, sessionId?) =>
    eventually(async () => {
      const call = { headers: { 'idempotency-key': key } };
      const reply = await stack.chat('order-help', message, sessionId, call).catch(() => undefined);
      return reply?.sessionId && reply;
    }, `a reply to ${key}`);
  async function customer(id) {
    for (let round = 0; !over; round++) {
      const n = `${id}0${round}`;
      const heard = [];
      let sessionId;
      for (const text of [PARCEL, `K-${n}`, `ZX${n}`]) {
        const reply = await say(`${n} ${text}`, text, sessionId);
        ({ sessionId } = reply);
        heard.push(text, ...reply.messages.map(({ content }) => content));
      }
      finished.push({ n, sessionId, heard });
    }
  }
  const customers = Promise.all([1, 2, 3, 4, 5, 6, 7, 8].map(customer));
  await eventually(() => finished.length >= 8);
  await disturb().finally(() => (over = true));
  await customers;

  const P = '/api/projects/order-help/sessions';
  expect((await stack.call('GET', P)).body.total).toBe(finished.length);
  for (const { n, sessionId, heard } of finished) {
    expect(heard).toHaveLength(7);
    expect(heard.at(-1)).toBe(`Parcel ZX${n} on account K-${n} is out for delivery.`);
    expect(
      (await stack.call('GET', `${P}/${sessionId}/messages`)).body.messages.map(({ content }) => content),
    ).toEqual(heard);
  }
}

describeCluster('a cluster', () => {
  let stack: Stack;
  beforeAll(() => (stack = new Stack('cluster').add('examples/order-help')).start('executor'));
  afterAll(() => stack.stop());

  it('finishes the conversations of an executor that is killed, with no reply lost or doubled', async () => {
    await talkThrough(stack, () => stack.processes[1].kill('SIGKILL'));
  });

  it('queues ten messages behind a turn while no executor runs, and refuses the next', async () => {
    const { sessionId } = await stack.chat('order-help', PARCEL);
    const executor = stack.processes[2].child;
    executor.kill('SIGSTOP');
    const replies = Array.from({ length: 12 }, () => stack.chat('order-help', 'Hello', sessionId));
    expect(await Promise.race(replies)).toMatchObject({ error: { code: 'QUEUE_FULL' }, retryAfterMs: 1000 });
    executor.kill('SIGCONT');
    expect((await Promise.all(replies)).filter(({ response }) => response)).toHaveLength(11);
  });
});

describeBothModes('after a restart', (mode) => {
  let stack: Stack;
  beforeAll(() =>
    (stack = new Stack(mode).add('examples/order-help').add('counter', counter('Old'))).spawn(),
  );
  afterAll(() => stack.stop());

  it('conversations that SIGKILL cut off go on, with no reply lost or doubled', async () => {
    await talkThrough(stack, () => stack.router.kill('SIGKILL').then(() => stack.spawn()));
  });

  it('a session finishes on the version that it started on', async () => {
    const { sessionId } = await stack.chat('counter', 'Hello');
    const old = stack.router;
    await old.kill('SIGTERM');
    expect(old.child.exitCode).toBe(0);
    writeFiles(stack.projects[1], counter('New'));
    await stack.spawn();
    expect((await stack.chat('counter', 'T-1', sessionId)).response).toBe('Old T-1.');

    // In a cluster a start is no deploy, and says so.
    const fresh = await stack.chat('counter', 'T-2', (await stack.chat('counter', 'Hello')).sessionId);
    expect([fresh.response, stack.router.output.includes('differs from the current version')]).toEqual(
      mode === 'embedded' ? ['New T-2.', false] : ['Old T-2.', true],
    );
  });
});
