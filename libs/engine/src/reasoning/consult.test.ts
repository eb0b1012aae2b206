import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { given, useModelServer } from '@handback/testing';

const model = useModelServer();
jest.spyOn(console, 'warn').mockImplementation(() => undefined);
const withModel = (agents, more) => given(agents, { settings: model.settings({ retries: 0, ...more }) });
const intent = (agent, category) => ({ act: 'request', intents: [{ agent, category, confidence: 0.9 }] });
const value = (agent, field, text, more) => ({ values: [{ agent, field, value: text, ...more }] });

const BIKES = `
  SUPERVISOR: Counter
  GOAL: "Send riders to the right bench"
  INTENTS:
    repair: "Something on a bicycle is broken"
    hours: "When the shop is open"
  HANDOFF:
    - TO: Repairs
      WHEN: intent.category == "repair"
      EXPECT_RETURN: true
    - TO: Hours
      WHEN: intent.category == "hours"
      EXPECT_RETURN: true
    - TO: Wallet
      WHEN: "the rider talks of money"

  AGENT: Repairs
  GOAL: "Book a repair"
  GATHER:
    frame_code:
      prompt: "What is the frame code?"
    gears:
      prompt: "How many gears?"
      type: integer
  COMPLETE:
    - WHEN: frame_code IS SET AND gears IS SET
      RESPOND: "Booked {{frame_code}} with {{gears}} gears."

  AGENT: Hours
  GOAL: "Tell the opening hours"
  COMPLETE:
    - WHEN: true
      RESPOND: "Nine to five."

  AGENT: Wallet
  GOAL: "Take a payment"
  GATHER:
    card_pin:
      prompt: "What is your PIN?"
      sensitive: true
`;

it.each(['openai', 'anthropic', 'openai-compatible'])(
  'classifies, and extracts for the next agent, in one call to %s',
  async (provider) => {
    const chat = await withModel(BIKES, { provider });
    model.will({ reads: { ...intent('Counter', 'repair'), ...value('Repairs', 'frame_code', 'ZX-9') } });
    expect(await chat.say('My ZX-9 makes a noise like a duck')).toEqual(['How many gears?']);
    expect(chat.events('llm_call')).toMatchObject([
      { operation: 'extraction', success: true, inputTokens: 100 },
    ]);
    expect((await chat.detail()).tokenCount).toBe(110);
  },
);

it('takes a route whose condition in plain words the model finds true', async () => {
  const chat = await withModel(BIKES);
  model.will({ reads: { conditions: [{ agent: 'Counter', number: 1 }] } });
  expect(await chat.say('I owe you a tenner')).toEqual(['What is your PIN?']);
});

it('makes no call for a bare answer', async () => {
  const chat = await withModel(BIKES);
  model.will({ reads: intent('Counter', 'repair') });
  expect(await chat.say('It squeaks', 'ZX-9', '21')).toEqual(['Booked ZX-9 with 21 gears.']);
  expect(model.requests).toHaveLength(1);
});

it('makes no call for a route that the state decides', async () => {
  const chat = await withModel(
    BIKES.replace('HANDOFF:', 'HANDOFF:\n    - TO: Wallet\n      WHEN: paid IS NOT SET'),
  );
  expect(await chat.say('It squeaks')).toEqual(['What is your PIN?']);
  expect(model.requests).toEqual([]);
});

it("replays a paused child's forwarded message with no second call, and resumes it with what it gathered", async () => {
  const chat = await withModel(BIKES);
  model.will(
    { reads: intent('Counter', 'repair') },
    { reads: intent('Counter', 'hours') },
    { reads: intent('Counter', 'repair') },
  );
  expect(await chat.say('It squeaks', 'ZX-9', 'wait, can I come by at dusk')).toEqual(['Nine to five.']);
  expect(chat.events('resume_intent')).toEqual([
    { resumeMessage: 'wait, can I come by at dusk', resumeMessageSource: 'forwarded_return_message' },
  ]);
  expect(await chat.say('back to the squeak')).toEqual(['How many gears?']);
  expect(model.requests).toHaveLength(3);
  expect(new Set(model.requests.map(({ body }) => body.messages[0].content)).size).toBe(1);
});

it("puts a model's values through the field's type, and drops what is undeclared or was never written", async () => {
  const chat = await withModel(BIKES);
  const values = [
    value('Repairs', 'gears', 'lots'),
    value('Repairs', 'frame_code', 'QQ-77'),
    value('Repairs', 'paid', 'true'),
    value('Wallet', 'card_pin', '1'),
  ];
  model.will({ reads: { ...intent('Counter', 'repair'), values: values.flatMap((each) => each.values) } });
  expect(await chat.say('It has lots of gears and squeaks')).toEqual([
    'I could not read that as a number.',
    'How many gears?',
  ]);
  expect(chat.last.state.values).toEqual({});
});

it('holds a value that was read ahead to the rules of the step that takes it', async () => {
  const step =
    'FLOW:\n    ask:\n      REASONING: false\n      GATHER:\n        - frame_code:\n            validate: "^AB"\n  COMPLETE:';
  const chat = await withModel(BIKES.replace('COMPLETE:', step).replace(/ {4}gears:\n.*\n.*\n/, ''));
  model.will({ reads: { ...intent('Counter', 'repair'), ...value('Repairs', 'frame_code', 'ZX-9') } });
  await chat.say('My ZX-9 squeaks');
  expect([chat.events('gather_rejected').length, chat.last.state.values]).toEqual([1, {}]);
});

it('discards a category that the agent does not declare', async () => {
  const chat = await withModel(BIKES);
  model.will({ reads: intent('Counter', 'free_bicycle') }, 'We have none to give away.');
  await chat.say('Give me a bicycle');
  expect(chat.events('pipeline_classify')).toEqual([{}]);
});

it('lets the model judge a rule in plain words', async () => {
  const chat = await withModel(`
    AGENT: Plates
    GOAL: "Engrave a plate"
    GATHER:
      motto:
        prompt: "Which motto?"
        validate: "It is polite"
        validation_process: LLM
        retry_prompt: "Something kinder, please."
  `);
  model.will({ reads: value('Plates', 'motto', 'Get lost', { meets_rule: false }) });
  expect(await chat.say('Engrave Get lost')).toEqual(['Something kinder, please.']);
  expect(model.requests[0].text).toContain('It is polite');
});

it.each([
  ['is down', { status: 503 }],
  ['returns something else than JSON', 'I think it is about a repair.'],
])('falls back on the built-in understanding when the model %s', async (_, scripted) => {
  const chat = await withModel(BIKES);
  model.otherwise = scripted;
  expect(await chat.say('I need a repair, my bicycle is broken')).toEqual(['What is the frame code?']);
  expect(chat.events('error')).toMatchObject([{ code: 'llm_error' }]);
  expect(model.requests).toHaveLength(1);
});

describe('a sensitive value', () => {
  it('reaches no model as an answer, in the history or when it is repeated', async () => {
    const chat = await withModel(BIKES);
    model.will({ reads: { conditions: [{ agent: 'Counter', number: 1 }] } });
    model.otherwise = 'Noted.';
    await chat.say('I owe you a tenner', 'it is 4821', 'did you get 4821 all right?');
    expect(model.requests.at(-1).text).toContain('did you get');
    expect(model.requests.map(({ text }) => text).join()).not.toContain('4821');
  });

  it.each([
    'My card pin is 4821, take what I owe',
    'use 48 21 for the PIN',
    'my card pin is four eight two one',
    'PIN: sunshine',
  ])('reaches no model when a first message offers it to another agent: %s', async (text) => {
    const chat = await withModel(BIKES);
    model.otherwise = ({ body }) => (body.response_format ? { reads: {} } : 'Go on.');
    await chat.say(text, 'Are you there?');
    expect(model.requests.at(-1).text).toContain('Are you there?');
    expect(model.requests.map((request) => request.text).join()).not.toMatch(/48 ?21|eight two|sunshine/);
  });
});

it('keeps a sensitive value from a model when a route passes the message on, and when it is said again', async () => {
  const chat = await withModel(`
    SUPERVISOR: Door
    GOAL: "Let riders in"
    HANDOFF:
      - TO: Chatter
        WHEN: true
        PASS: [message]
        SUMMARY: "They said {{input}}"
      - TO: Wallet
    AGENT: Chatter
    GOAL: "Chat"
    ${BIKES.slice(BIKES.indexOf('AGENT: Wallet')).replaceAll('\n', '\n  ')}`);
  model.otherwise = 'Go on.';
  await chat.say('My card pin is 4821', 'I said 4821');
  expect(model.requests).toHaveLength(2);
  expect(JSON.stringify([model.requests, await chat.runtime.archive.records(chat.ref)])).not.toContain(
    '4821',
  );
});

it.each([
  ['May I have your PIN?', '4821', false],
  ['Please enter the card PIN.', 'it is sunshine', false],
  ['Never share your PIN. Which branch?', 'Leith', true],
  ['Your PIN is blocked. Which branch?', 'Leith', true],
  ['And your PIN, please?', '4821', false],
  ['PIN changed. I have reset your PIN, and I will send the PIN by post.', 'splendid', true],
  ['Do you need a new PIN?', 'certainly', true],
])('knows whether the answer to a model that says "%s" is a secret', async (question, answer, isShown) => {
  const chat = await withModel(BIKES);
  model.otherwise = ({ body }) => (body.response_format ? { reads: {} } : question);
  await chat.say('Good day, anyone in?', answer);
  expect(JSON.stringify([model.requests, await chat.detail()]).includes(answer)).toBe(isShown);
});

it('still shows the model a complaint about a sensitive field', async () => {
  const chat = await withModel(BIKES);
  model.will({ reads: {} }, 'Oh dear.');
  await chat.say('My PIN is blocked');
  expect(model.requests[0].text).toContain('My PIN is blocked');
});

const corpus = process.env.HANDBACK_CORPUS;
(corpus && existsSync(corpus) ? describe : describe.skip)("the vendor's projects", () => {
  const open = (name) => {
    const dir = join(corpus, name, 'agents');
    const agents = readdirSync(dir).map((file) => [`agents/${file}`, readFileSync(join(dir, file), 'utf8')]);
    return given({ ...Object.fromEntries(agents), 'handback.yaml': model.settings() });
  };

  it('verifies and then answers the first question in one call for each message', async () => {
    const chat = await open('core-verify-then-order');
    model.will(
      { reads: intent('Order_Support_Supervisor', 'order_status') },
      { reads: value('Identity_Verification_Agent', 'customer_id', 'C-42') },
      { reads: value('Order_Status_Agent', 'order_id', 'A77') },
    );
    const agents = [];
    for (const text of ['Nothing has turned up yet', 'sure, it is C-42', 'that would be A77']) {
      await chat.say(text);
      agents.push([chat.last.state.agent, model.requests.length]);
    }
    expect(agents).toEqual([
      ['Identity_Verification_Agent', 1],
      ['Order_Status_Agent', 2],
      ['Order_Status_Agent', 3],
    ]);
    expect([chat.last.action, chat.last.state.values]).toEqual(['complete', { order_id: 'A77' }]);
  });

  it('hands a one-way handoff back within its turn, and not later', async () => {
    const outside = { conditions: [{ agent: 'Settings_Agent', number: 1 }] };
    const chat = await open('core-one-way-hand-back');
    model.will(
      { reads: { ...intent('Account_Hub', 'settings'), ...outside } },
      'I can only help with settings.',
    );
    expect(await chat.say('Set my bill straight')).toEqual(['I can only help with settings.']);
    expect(chat.events('handoff').map(({ to }) => to)).toEqual(['Settings_Agent', 'Account_Hub']);

    model.will(
      { reads: intent('Account_Hub', 'settings') },
      { reads: { act: 'request', ...outside } },
      'Not here.',
    );
    await chat.say('I want to change something', 'and what about my bill');
    expect(chat.events('handoff_completed')).toMatchObject([{ outcome: 'rejected', code: 'recursion' }]);
    expect(chat.last.state.agent).toBe('Settings_Agent');
  });
});
