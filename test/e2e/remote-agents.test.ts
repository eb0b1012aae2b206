import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { agentCardHandler, jsonRpcHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import { DAY, MINUTE } from '@handback/contracts';
import { checkProject } from '@handback/language';
import {
  dedent,
  describeBothModes,
  eventually,
  freePorts,
  given,
  RecordingServer,
  sourcesOf,
  Stack,
} from '@handback/testing';
import express from 'express';

/** Stands for the router, and for a host that must not be called. */
const elsewhere = new RecordingServer();

const said = (text, returnValues?, more?) => ({
  messageId: randomUUID(),
  role: 'ROLE_AGENT',
  parts: [{ text }, ...(returnValues || more ? [{ data: { returnValues, ...more } }] : [])],
});

/** One message that the remote agent is working on. */
class Work {
  done = Promise.resolve();
  private finish = () => undefined;

  constructor(
    readonly context,
    private readonly bus,
  ) {
    this.done = new Promise((resolve) => (this.finish = resolve));
  }

  get message() {
    return Message.toJSON(this.context.userMessage);
  }

  begin() {
    const { taskId: id, contextId } = this.context;
    this.bus.publish(
      AgentEvent.task(Task.fromJSON({ id, contextId, status: { state: 'TASK_STATE_WORKING' } })),
    );
    return this;
  }

  artifact(returnValues) {
    const { taskId, contextId } = this.context;
    this.bus.publish(
      AgentEvent.artifactUpdate(
        TaskArtifactUpdateEvent.fromJSON({
          taskId,
          contextId,
          artifact: { artifactId: 'a', parts: [{ data: { returnValues } }] },
        }),
      ),
    );
    return this;
  }

  end(state, text = '', returnValues?, more?) {
    const { taskId, contextId } = this.context;
    const status = {
      state: `TASK_STATE_${state}`,
      message: said(text, returnValues, more),
      timestamp: new Date().toISOString(),
    };
    this.bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status })));
    this.finish();
  }

  reply(text, returnValues?) {
    this.bus.publish(
      AgentEvent.message(
        Message.fromJSON({ ...said(text, returnValues), contextId: this.context.contextId }),
      ),
    );
    this.finish();
  }
}

/** An agent on the SDK's own server. It offers push notifications at /push, and none at /plain. */
const remote = {
  url: '',
  works: [] as Work[],
  cancelled: [],
  cancelRequests: [],
  authorizations: [],
  script: [],
};
const script = (...steps) => (remote.script = steps);
const hangs = (work) => work.begin();
const books = (work) => work.begin().end('COMPLETED', 'Booked.', { slot: '09:30' });
const asks = (work) => work.begin().end('INPUT_REQUIRED', 'Which day?');
let listening;

beforeAll(async () => {
  // The SDK reports each push on the console.
  jest.spyOn(console, 'info').mockImplementation();
  const app = express().use((request, _, next) =>
    next(void remote.authorizations.push(request.headers.authorization)),
  );
  await once((listening = app.listen(0, '127.0.0.1')), 'listening');
  remote.url = `http://127.0.0.1:${listening.address().port}`;
  const executor = {
    async execute(context, bus) {
      const work = new Work(context, bus);
      remote.works.push(work);
      remote.script.shift()(work);
      await work.done;
    },
    async cancelTask(taskId) {
      remote.cancelled.push(taskId);
      remote.works.findLast(({ context }) => context.taskId === taskId)?.end('CANCELED');
    },
  };
  for (const name of ['push', 'plain']) {
    // The card names another host, as a server behind a proxy does.
    const supportedInterfaces = [
      { url: `${elsewhere.url}/${name}/rpc`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' },
    ];
    const card = AgentCard.fromJSON({
      name,
      version: '1',
      supportedInterfaces,
      capabilities: { pushNotifications: name === 'push' },
    });
    const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
    const cancelTask = requestHandler.cancelTask.bind(requestHandler);
    // The SDK cancels a task that waits for input without telling the executor.
    requestHandler.cancelTask = (request, context) => (
      remote.cancelRequests.push(request.id),
      cancelTask(request, context)
    );
    app.use(`/${name}/.well-known/agent-card.json`, agentCardHandler({ agentCardProvider: requestHandler }));
    app.use(`/${name}/rpc`, jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
  }
});
beforeEach(() => void Object.assign(remote, { works: [], cancelled: [], authorizations: [] }));
afterAll(() => void listening.close().closeAllConnections());

const desk = ({ keys = [], endpoint = `${remote.url}/push`, returns = true, gather = '' } = {}) => `
AGENT: Desk
GOAL: "Get a visit booked"
MEMORY:
  session:
    - slot
    - room
    - label
    - shop:
        INITIAL: "north"
    - margin:
        INITIAL: 40
${dedent(gather)}
HANDOFF:
  - TO: Booker
    WHEN: slot IS NOT SET${gather && ' AND pin IS SET'}
    ENDPOINT: "${endpoint}"
    EXPECT_RETURN: ${returns}
    ON_FAILURE: RESPOND "Booking is closed."
    ON_RETURN:
      ACTION: continue
      MAP:
        slot: slot
        locale: room
      SET:
        label: result.label
    ${keys.join('\n    ')}
COMPLETE:
  - WHEN: slot IS SET
    RESPOND: "See you at {{slot}}."`;

const BOOKED = ['Booked.', 'See you at 09:30.'];
const WAITING = expect.stringContaining('working on that');

describe('a remote handoff', () => {
  it('lasts several turns on one task, and MAP brings back the returnValues that it names', async () => {
    script(asks, (work) =>
      work
        .begin()
        .artifact({ slot: 'early', label: 'L', other: 1 })
        .end('COMPLETED', 'Booked.', { slot: '09:30' }),
    );
    const chat = await given(desk());
    expect(await chat.say('I need a visit')).toEqual(['Which day?']);
    expect(chat.last).toMatchObject({ action: 'handoff', state: { agent: 'Booker' } });
    expect(await chat.say('Monday')).toEqual(BOOKED);
    // `locale` was not returned, so `room` is passed over.
    expect(chat.last.state.values).toEqual({ shop: 'north', margin: 40, slot: '09:30', label: 'L' });
    expect(remote.works[1].message).toMatchObject({
      taskId: remote.works[0].context.taskId,
      parts: [{ text: 'Monday' }],
    });
  });

  it('takes returnValues from a plain reply, and calls only the host that the source names', async () => {
    script((work) => work.reply('Booked.', { slot: '09:30' }));
    expect(await (await given(desk())).say('hi')).toEqual(BOOKED);
    expect(elsewhere.requests).toEqual([]);
  });

  it('resumes the parent on a reply that is only text', async () => {
    script((work) => work.reply('We open at nine.'));
    const chat = await given(desk());
    expect([await chat.say('hi'), chat.last.state.agent]).toEqual([['We open at nine.'], 'Desk']);
  });

  it('ends the session when a one-way child completes', async () => {
    script(books);
    const chat = await given(desk({ returns: false }));
    expect([await chat.say('hi'), chat.last.action]).toEqual([['Booked.'], 'complete']);
  });

  it('sends what the route names and the history, with sensitive values masked', async () => {
    script(asks, books);
    const gather = 'GATHER:\n  pin:\n    prompt: "PIN?"\n    sensitive: true';
    const chat = await given(desk({ gather, keys: ['PASS: [shop, pin]', 'SUMMARY: "PIN {{pin}}"'] }), {
      settings: 'auth_profiles: { Booker: { type: bearer, token: abc } }',
    });
    await chat.say('hello', '482913');
    const context = { summary: 'PIN [REDACTED]', handoff_from: 'Desk', shop: 'north', pin: '[REDACTED]' };
    expect(remote.works[0].message.metadata.context).toEqual(context);
    expect(remote.works[0].message.metadata.history.map(({ content }) => content)).toEqual([
      'hello',
      'PIN?',
      '[REDACTED]',
    ]);
    expect(chat.events('a2a_invocation_envelope')[0].contextKeys).toEqual(Object.keys(context));
    await chat.say('it was 482913');
    expect(JSON.stringify(remote.works.map(({ message }) => message))).not.toContain('482913');
    expect(new Set(remote.authorizations)).toEqual(new Set(['Bearer abc']));
  });

  it.each([
    ['in words', (work) => work.begin().end('INPUT_REQUIRED', 'Thanks. What is your PIN?')],
    [
      'by a data part',
      (work) => work.begin().end('INPUT_REQUIRED', 'Und die Geheimzahl?', undefined, { sensitive: true }),
    ],
  ])('gives a secret to the child that asks for it %s, and keeps it out of the records', async (_, step) => {
    script(step, (work) => work.begin().end('COMPLETED', 'Got 482913.', { slot: '09:30' }));
    const chat = await given(desk());
    await chat.say('hi', 'it is 482913');
    expect(remote.works[1].message.parts).toEqual([{ text: 'it is 482913' }]);
    expect(JSON.stringify(await chat.runtime.archive.records(chat.ref))).not.toContain('482913');
  });

  it('keeps a secret that is offered unasked from the child', async () => {
    script(asks, asks);
    const wallet = '\nAGENT: Wallet\nGOAL: "Pay"\nGATHER:\n  pin:\n    prompt: "PIN?"\n    sensitive: true';
    const chat = await given(desk({ keys: ['PASS: [message]'] }) + wallet, {
      files: { 'project.json': '{"entry_agent": "Desk"}' },
    });
    await chat.say('my PIN is 482913', 'no, my PIN is 775511');
    const kept = [remote.works.map(({ message }) => message), await chat.runtime.archive.records(chat.ref)];
    expect(remote.works).toHaveLength(2);
    expect(JSON.stringify(kept)).not.toMatch(/482913|775511/);
  });

  it.each([
    ['RETURN_TIMEOUT', (chat) => chat.wait(10 * MINUTE), ['RETURN_TIMEOUT: 10m']],
    ['a reset', (chat) => chat.send({ type: 'reset' }), []],
    ['the end of an idle session', (chat) => chat.wait(DAY), []],
  ])('has its task cancelled by %s', async (_, drop, keys) => {
    script(asks);
    const chat = await given(desk({ keys }));
    await chat.say('hi');
    await drop(chat);
    await eventually(() => remote.cancelRequests.includes(remote.works[0].context.taskId));
  });

  it.each([
    ['rejects the task', [(work) => work.begin().end('REJECTED')], ['hi']],
    ['fails later', [asks, (work) => work.begin().end('FAILED')], ['hi', 'Monday']],
  ])('holds a flow at its handoff when the child %s, and tries again', async (_, steps, texts) => {
    script(...steps, asks, books);
    const chat = await given(`
      AGENT: Account
      GOAL: "Tell a verified customer their balance"
      HANDOFF:
        - TO: Verifier
          ENDPOINT: "${remote.url}/plain"
          EXPECT_RETURN: true
      FLOW:
        gate:
          REASONING: false
          DO:
            - HANDOFF: Verifier
            - RESPOND: "Your balance is 9."
          THEN: COMPLETE`);
    expect(await chat.say(...texts)).not.toContain('Your balance is 9.');
    expect(await chat.say('go on')).toEqual(['Which day?']);
    expect(await chat.say('Monday')).toEqual(['Booked.', 'Your balance is 9.']);
  });

  it('sends no history under HISTORY: none', async () => {
    script(books);
    await (await given(desk({ keys: ['HISTORY: none'] }))).say('hi');
    expect(remote.works[0].message.metadata.history).toEqual([]);
  });

  it.each([
    ['rejects the task', () => desk(), (work) => work.begin().end('REJECTED')],
    ['cannot be found', () => desk({ endpoint: `${remote.url}/nobody` })],
    ['does not answer in time', () => desk({ keys: ['REMOTE:', '  timeout: 200ms'] }), hangs],
    ['is async, and there is no address to call back', () => desk({ keys: ['ASYNC: true'] })],
  ])('runs ON_FAILURE when the child %s', async (_, source, step = undefined) => {
    script(step);
    const chat = await given(source());
    expect([await chat.say('hi'), chat.last.state.agent]).toEqual([['Booking is closed.'], 'Desk']);
  });

  it('gives the conversation back with no return effects when the task fails later', async () => {
    script(asks, (work) => work.begin().end('FAILED', 'Stack trace', { slot: '09:30' }));
    const chat = await given(desk());
    expect(await chat.say('hi', 'Monday')).toEqual(['Sorry, I could not get that done.']);
    expect(chat.last.state).toMatchObject({
      agent: 'Desk',
      values: expect.not.objectContaining({ slot: '09:30' }),
    });
  });

  it('lets a customer who asks for a person have one', async () => {
    script(asks);
    const chat = await given(desk(), { settings: 'escalation: { on_request: {} }' });
    await chat.say('hi', 'I want to speak to a human');
    expect([chat.last.action, remote.works.length]).toEqual(['escalate', 1]);
  });

  it.each([
    ['INVALID_ENDPOINT', { endpoint: 'agents.example' }],
    ['INVALID_ENDPOINT', { endpoint: 'https://{{shop}}.example' }],
    ['UNSUPPORTED_REMOTE_PROTOCOL', { keys: ['PROTOCOL: rest'] }],
    ['INVALID_TIMEOUT_SYNTAX', { keys: ['TIMEOUT: soon'] }],
    [undefined, {}],
  ])('is checked, apart from its MAP sources: %s', (code, options) => {
    const { diagnostics } = checkProject(sourcesOf(desk(options)));
    expect(diagnostics.filter(({ severity }) => severity === 'error').map((each) => each.code)).toEqual(
      code ? [code] : [],
    );
    expect(diagnostics.map((each) => each.code)).toContain('REMOTE_HANDOFF_SENDS_FULL_HISTORY');
  });
});

describe('an async handoff', () => {
  const start = async (keys = [], endpoint?) => {
    const chat = await given(desk({ keys: ['ASYNC: true', ...keys], endpoint }));
    chat.runtime.environment.HANDBACK_PUBLIC_URL = elsewhere.url;
    return { chat, replies: await chat.say('hi') };
  };
  const pushed = (state) => eventually(() => elsewhere.requests.find(({ body }) => body.includes(state)));
  /** Passes a push on, as the router does. */
  const callBack = async (chat, state) => {
    const { said } = await chat.send({
      type: 'remote_callback',
      ticket: (await pushed(state)).url.split('/').at(-1),
    });
    return said.map(({ content }) => content);
  };

  it('holds messages while it waits, can ask a question, and takes each callback once', async () => {
    script(hangs, hangs);
    const { chat, replies } = await start();
    expect([replies, await chat.say('well?'), remote.works.length]).toEqual([[WAITING], [WAITING], 1]);
    remote.works[0].end('INPUT_REQUIRED', 'Which day?');
    expect([await callBack(chat, 'INPUT_REQUIRED'), await callBack(chat, 'INPUT_REQUIRED')]).toEqual([
      ['Which day?'],
      [],
    ]);
    expect([await chat.say('Monday'), await callBack(chat, 'INPUT_REQUIRED')]).toEqual([[WAITING], []]);
    remote.works[1].end('COMPLETED', 'Booked.', { slot: '09:30' });
    expect([await callBack(chat, 'COMPLETED'), await callBack(chat, 'COMPLETED')]).toEqual([BOOKED, []]);
  });

  it.each([
    ['TIMEOUT', ['TIMEOUT: 60'], MINUTE],
    ['five minutes', [], 5 * MINUTE],
  ])(
    'is bounded by %s: the customer is told, the task is cancelled, and a late callback changes nothing',
    async (_, keys, wait) => {
      script(hangs);
      const { chat } = await start(keys);
      expect([await chat.wait(wait - 1), await chat.wait(1)]).toEqual([
        [],
        ['Sorry, that took too long, and I could not get it done.'],
      ]);
      expect(chat.events('handoff_completed')).toMatchObject([{ outcome: 'timeout' }]);
      const { state } = chat.last;
      expect([await callBack(chat, 'CANCELED'), chat.last.state, remote.cancelled.length]).toEqual([
        [],
        state,
        1,
      ]);
    },
  );

  it("is bounded by the operator's maximum", async () => {
    script(hangs);
    const chat = await given(desk({ keys: ['ASYNC: true', 'TIMEOUT: 7d'] }));
    expect(chat.runtime.environment.HANDBACK_REMOTE_MAX_WAIT).toBe(DAY);
    Object.assign(chat.runtime.environment, {
      HANDBACK_PUBLIC_URL: elsewhere.url,
      HANDBACK_REMOTE_MAX_WAIT: MINUTE,
    });
    await chat.say('hi');
    expect(await chat.wait(MINUTE)).toEqual([expect.stringContaining('too long')]);
    await pushed('CANCELED');
  });

  it('outlasts the idle timeout, since the customer is the one who waits', async () => {
    script(hangs);
    const chat = await given(`${desk({ keys: ['ASYNC: true'] })}\nEXECUTION:\n  session_idle_timeout: 60000`);
    chat.runtime.environment.HANDBACK_PUBLIC_URL = elsewhere.url;
    await chat.say('hi');
    expect([await chat.wait(5 * MINUTE), chat.last.state.status]).toEqual([
      [expect.stringContaining('too long')],
      'active',
    ]);
    await pushed('CANCELED');
  });

  it('still returns a result that was in time when its callback is lost', async () => {
    script(hangs);
    const { chat } = await start();
    remote.works[0].end('COMPLETED', 'Booked.', { slot: '09:30' });
    await pushed('COMPLETED');
    expect(await chat.wait(5 * MINUTE)).toEqual(BOOKED);
  });

  it('fails before sending when the card offers no push notifications', async () => {
    const { chat, replies } = await start([], `${remote.url}/plain`);
    expect([replies, remote.works, chat.events('a2a_mode_resolution_failed').length]).toEqual([
      ['Booking is closed.'],
      [],
      1,
    ]);
  });
});

describe('a remote delegate', () => {
  const asking = () => `
    AGENT: Desk
    GOAL: "Quote a price"
    GATHER:
      item:
        prompt: "Item?"
    DELEGATE:
      - TO: Pricer
        WHEN: item IS SET
        ENDPOINT: "${remote.url}/plain"
        INPUT:
          sku: item
        RETURNS:
          quote: quote
        TIMEOUT: 1s
        ON_FAILURE: RESPOND "No price."
    COMPLETE:
      - WHEN: quote IS SET
        RESPOND: "{{quote}}"`;

  it('is sent INPUT and no history, says nothing to the customer, and fills RETURNS with credentials masked', async () => {
    script((work) => work.begin().end('COMPLETED', 'Hidden.', { quote: { price: 5, api_key: 'k' } }));
    expect(await (await given(asking())).say('hello', 'K-9')).toEqual(['{"price":5,"api_key":"[REDACTED]"}']);
    expect(remote.works[0].message.metadata).toMatchObject({ context: { sku: 'K-9' }, history: [] });
  });

  it.each([
    ['asks a question', asks],
    ['times out', hangs],
  ])('fails when it %s', async (_, step) => {
    script(step);
    expect(await (await given(asking())).say('hello', 'K-9')).toEqual(['No price.']);
  });
});

describeBothModes('a served async handoff', (mode) => {
  let stack: Stack;
  beforeAll(async () => {
    const [port] = await freePorts(1);
    stack = new Stack(mode, { HANDBACK_PUBLIC_URL: `http://127.0.0.1:${port}` });
    stack
      .add('visits', sourcesOf(desk({ keys: ['ASYNC: true'] })))
      .add('hasty', sourcesOf(desk({ keys: ['ASYNC: true', 'TIMEOUT: 300ms'] })));
    stack.port = port;
    await stack.spawn();
  });
  afterAll(() => stack.stop());

  const transcript = async (projectId, sessionId) => {
    const { body } = await stack.call('GET', `/api/projects/${projectId}/sessions/${sessionId}`);
    return body.session.messages.map(({ content }) => content);
  };

  it("is finished by the SDK's push, and by no callback that is forged or repeated", async () => {
    script(hangs, hangs);
    const [{ sessionId }] = [await stack.chat('visits', 'hi'), await stack.chat('visits', 'hi')];
    const [{ url, token }, other] = remote.works.map(
      ({ context }) => context.request.configuration.taskPushNotificationConfig,
    );
    const body = JSON.stringify({
      task: { status: { state: 'TASK_STATE_COMPLETED', message: said('Made up.', { slot: 'never' }) } },
    });
    const post = async (given) =>
      (
        await fetch(url, {
          method: 'POST',
          body,
          headers: { 'content-type': 'application/a2a+json', 'x-a2a-notification-token': given },
        })
      ).status;

    expect([await post(''), await post(other.token), await post(token)]).toEqual([401, 401, 204]);
    expect(await transcript('visits', sessionId)).toEqual(['hi', WAITING]);
    remote.works[0].artifact({ slot: '09:30' }).end('COMPLETED', 'Booked.');
    await eventually(async () => (await transcript('visits', sessionId)).length > 2);
    expect([await post(token), await transcript('visits', sessionId)]).toEqual([
      204,
      ['hi', WAITING, ...BOOKED],
    ]);
  });

  it('times out by itself', async () => {
    script(hangs);
    const { sessionId } = await stack.chat('hasty', 'hi');
    expect(await eventually(async () => (await transcript('hasty', sessionId))[2])).toContain('too long');
  });
});
