import {
  ADMIN_KEY,
  describeBothModes,
  eventually,
  sourcesOf,
  Stack,
  useModelServer,
} from '@handback/testing';

const model = useModelServer();

describeBothModes('a reply that a model is writing', (mode) => {
  let stack;
  beforeAll(async () => {
    const settings = model.settings({ api_key: '${POET_KEY}' });
    stack = new Stack(mode, { POET_KEY: 'from-the-environment' });
    await stack.add('poet', sourcesOf('AGENT: Poet\nGOAL: "Answer in verse"', { settings })).start();
  });
  afterAll(() => stack.stop());

  /** Collects a stream's events as they come. */
  async function listen(path, body, headers) {
    const response = await fetch(stack.router.url + path, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${ADMIN_KEY}`, 'content-type': 'application/json', ...headers },
      body: body && JSON.stringify({ projectId: 'poet', ...body }),
    });
    let text = '';
    const sink = new WritableStream({ write: (chunk) => void (text += chunk) });
    const ended = response.body
      .pipeThrough(new TextDecoderStream())
      .pipeTo(sink)
      .catch(() => undefined);
    const events = () =>
      [...text.matchAll(/event: (\w+)\n(?:id: .*\n)?data: (.*)\n\n/g)].map(([, event, data]) => ({
        event,
        ...JSON.parse(data),
      }));
    const draft = () =>
      events().reduce((shown, { event, delta = '' }) => (event === 'text_reset' ? '' : shown + delta), '');
    return { status: response.status, ended, events, draft };
  }

  it('is streamed before its turn ends, to the sender and to the session, and then replaced by the message', async () => {
    const { id } = (await stack.call('POST', '/api/projects/poet/sessions', { body: {} })).body.session;
    const watcher = await listen(`/api/projects/poet/sessions/${id}/events`);
    const { promise: until, resolve: finish } = Promise.withResolvers();
    model.will({ text: 'Roses are red, mostly.', until });
    const sender = await listen('/api/v1/chat/stream', { sessionId: id, message: 'A poem' });
    await eventually(() => [sender, watcher].every((each) => each.draft() === 'Roses are red, mostly.'));
    expect(sender.events().map(({ event }) => event)).not.toContain('complete');

    finish();
    await sender.ended;
    expect(sender.events()[0]).toEqual({ event: 'metadata', sessionId: id });
    expect(sender.events().at(-1)).toMatchObject({ event: 'complete', response: 'Roses are red, mostly.' });
    await eventually(() => watcher.events().at(-1).content === 'Roses are red, mostly.');
    expect(model.requests[0].headers.authorization).toBe('Bearer from-the-environment');
  });

  it('starts afresh when the model breaks off, and is not written twice for a repeated request', async () => {
    model.will({ text: 'Violets are', cut: true }, 'Sugar is sweet.');
    const send = () => listen('/api/v1/chat/stream', { message: 'A poem' }, { 'idempotency-key': 'once' });
    const first = await send();
    await first.ended;
    expect(first.events().map(({ event }) => event)).toContain('text_reset');
    expect(first.draft()).toBe('Sugar is sweet.');
    const second = await send();
    await second.ended;
    expect([second.events().at(-1), model.requests.length]).toEqual([first.events().at(-1), 2]);
  });

  it('is asked for whole when nobody watches', async () => {
    model.will('All at once.');
    expect((await stack.chat('poet', 'A poem')).response).toBe('All at once.');
    expect(model.requests[0].body.stream).toBeUndefined();
  });

  it('is never begun for a message that is refused', async () => {
    expect(
      (
        await listen('/api/v1/chat/stream', {
          message: 'A poem',
          sessionId: 's-00000000-0000-0000-0000-000000000000',
        })
      ).status,
    ).toBe(404);
    expect((await listen('/api/v1/chat/stream', { messages: [] })).status).toBe(400);
  });
});
