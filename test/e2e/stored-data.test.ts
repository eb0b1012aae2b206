import {
  ADMIN_KEY,
  bank,
  BANK_ANSWER,
  BANK_PIN,
  BANK_TOPIC,
  describeBothModes,
  dump,
  eventually,
  rawDump,
  RecordingServer,
  Stack,
  visitBank,
  WEBHOOK_SECRET,
} from '@handback/testing';

const outside = new RecordingServer();
beforeEach(() => outside.answer(BANK_ANSWER));

describeBothModes('stored data', (mode) => {
  let stack: Stack;
  beforeAll(() => {
    stack = new Stack(mode, { HANDBACK_LOG_LEVEL: 'debug' })
      .add('bank', bank(outside.url))
      .add('brief', bank(outside.url, { retention: '200ms' }));
    return stack.spawn();
  });
  afterAll(() => stack.stop());

  const open = async (userId) =>
    (await stack.call('POST', '/api/projects/bank/sessions', { body: { caller: { userId } } })).body;
  const sentTo = (path) => outside.requests.filter(({ url }) => url === path).map(({ body }) => body);

  /** Totals, a user's memory, a connection's version and BullMQ's own keys belong to no session. */
  const SHARED =
    /totals:|[: ]memory[: ]|receipts?:|desk:\["\w+","support"\]|^\{timers\}:[\w-]+:(meta|id|events|marker|stalled-check) /;
  const sessionData = async () => (await dump(stack)).filter((line) => !SHARED.test(line));

  async function expectGone(before, id) {
    await eventually(async () => String(await sessionData()) === String(before), 'erasure', 10_000).catch(
      () => {},
    );
    expect(await sessionData()).toEqual(before);
    const isClean = async () => !new RegExp(`${id}|Zanzibar`).test(await rawDump(stack));
    await eventually(isClean, 'the last bytes to go', 10_000);
  }

  it('is all gone once its session is deleted, even in the middle of a transfer', async () => {
    const before = await sessionData();
    const { path, id, token } = await visitBank(stack, 'bank', 'deleted');
    expect(await rawDump(stack)).toContain(BANK_TOPIC);
    expect((await stack.call('DELETE', path)).status).toBe(200);
    await expectGone(before, id);
    expect(sentTo('/desk').at(-1)).toContain('transfer.closed');
    expect((await stack.call('GET', `${path}/messages`, { key: token })).status).toBe(404);
  });

  it('is all gone once its retention has passed', async () => {
    const before = await sessionData();
    const { path, id } = await visitBank(stack, 'brief');
    await stack.call('POST', `${path}/desk/disconnect`, { body: {} });
    await expectGone(before, id);
  });

  it('holds no sensitive answer, and neither does the log or what is sent out', async () => {
    const { path } = await visitBank(stack, 'bank', 'careful');
    const { messages } = await open('careful');
    expect(messages[0].content).toContain(BANK_TOPIC);
    await eventually(() => sentTo('/events').length && sentTo('/desk').length > 1);

    expect(sentTo('/check')[0]).toContain(BANK_PIN);
    const views = await Promise.all(
      ['', '/traces', '/escalation'].map((view) => stack.call('GET', path + view)),
    );
    expect(JSON.stringify([messages, views, sentTo('/events'), sentTo('/desk')])).not.toContain(BANK_PIN);
    expect((await rawDump(stack)).match(new RegExp(`.{0,80}${BANK_PIN}`, 'g'))).toBeNull();
    for (const secret of [BANK_PIN, BANK_TOPIC, ADMIN_KEY, WEBHOOK_SECRET, stack.env['HANDBACK_SECRET']])
      expect(stack.router.output).not.toContain(secret);
  });

  it("forgets one user on request, and keeps another's memory", async () => {
    const userId = `ann/é ${'x'.repeat(190)}`;
    const user = `/api/projects/bank/users/${encodeURIComponent(userId)}`;
    const [own, other] = await Promise.all([
      visitBank(stack, 'bank', userId),
      visitBank(stack, 'bank', 'bob'),
    ]);
    const remembers = async (who) => (await open(who)).messages[0].content.includes(BANK_TOPIC);
    expect(await remembers(userId)).toBe(true);

    expect((await stack.call('DELETE', `${user}/memory`)).status).toBe(200);
    expect([await remembers(userId), await remembers('bob')]).toEqual([false, true]);
    expect((await stack.call('GET', own.path)).status).toBe(200);

    await visitBank(stack, 'bank', userId);
    expect((await stack.call('DELETE', user)).body).toEqual({ success: true, sessions: 4 });
    expect((await dump(stack)).filter((line) => line.includes('ann/é'))).toEqual([]);
    expect([
      (await stack.call('GET', own.path)).status,
      (await stack.call('GET', other.path)).status,
    ]).toEqual([404, 200]);
    expect(await remembers(userId)).toBe(false);
  });
});
