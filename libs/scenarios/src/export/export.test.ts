import { readdirSync, readFileSync } from 'node:fs';
import { HOUR, MINUTE, SECOND } from '@handback/contracts';
import { given, RecordingServer, sourcesOf, tested, useModelServer } from '@handback/testing';
import { exportSession } from './export';

const backEnd = new RecordingServer();
const model = useModelServer();

const DIR = 'examples/support-desk';
const files = ['handback.yaml', ...readdirSync(`${DIR}/agents`).map((name) => `agents/${name}`)];
const DESK = Object.fromEntries(files.map((file) => [file, readFileSync(`${DIR}/${file}`, 'utf8')]));

const changed = (sources, from, to) =>
  Object.fromEntries(Object.entries<string>(sources).map(([file, text]) => [file, text.replace(from, to)]));

/** Exports the session, and shows that it passes on the project that it ran on. */
async function roundTrip(sources, { runtime, ref }) {
  const yaml = await exportSession(runtime, ref);
  expect({ yaml, faults: (await tested(sources, yaml)).faults }).toEqual({ yaml, faults: [] });
  return yaml;
}

it('replays a sign-in, a delegate and a review, with made-up PINs', async () => {
  const chat = await given(DESK);
  await chat.say('I want a refund', 'kim@example.com', '9154', '2468');
  await chat.wait(7300);
  await chat.say('A-200');
  await chat.wait(2 * HOUR);
  await chat.send({ type: 'task', command: { type: 'claim', userId: 'lead' } });
  const resolution = { decision: 'approved', respondedBy: 'lead', notes: 'For staff only' };
  await chat.send({ type: 'task', command: { type: 'resolve', source: 'inbox', resolution, apply: true } });

  const yaml = await roundTrip(DESK, chat);
  expect(yaml.replaceAll(chat.ref.sessionId, '')).not.toMatch(/9154|2468|staff only/);
  expect(yaml).toMatch(/placeholder: pin\n[^]*placeholder: pin_2\n[^]*after: 7s[^]*after: 2h/);
  const { faults, results } = await tested(changed(DESK, 'amount > 100', 'amount > 500'), yaml);
  expect(faults[0]).toMatch(/The reply differs/);
  expect(results[0].differences[0].expected).toEqual([expect.stringMatching(/needs a colleague's approval/)]);
});

it('replays waits, and what a session was opened with', async () => {
  const chat = await given(DESK, {
    opening: { variables: { customer_id: 'C-7' }, caller: { apiKey: 'hush' } },
  });
  await chat.say('I want a refund');
  await chat.wait(1400);
  await chat.say('A-200');
  await chat.wait(4 * HOUR);
  await chat.wait(4 * HOUR);
  const yaml = await roundTrip(DESK, chat);
  expect(yaml).toMatch(/wait: [^]*neither approved/);
  expect(yaml).not.toContain('hush');
  expect((await tested(changed(DESK, 'due: 4h }', 'due: 9h }'), yaml)).faults).not.toEqual([]);
});

it('replays a person at the desk, once for each thing that they did', async () => {
  const chat = await given(DESK);
  await chat.say('My account was hacked', 'kim@example.com');
  await chat.wait(3 * MINUTE);
  const said = { type: 'desk', event: { id: 'e1', type: 'said', name: 'Security', text: 'yes' } } as const;
  await chat.send(said);
  await chat.send(said);
  await chat.say('007', '12:30', 'no', 'Order #4: "it"\nsecond line');
  await chat.wait(20 * SECOND);
  await chat.send({ type: 'desk', event: { type: 'finished' } });
  await chat.say('Where is my order?');
  expect((await roundTrip(DESK, chat)).match(/says:/g)).toHaveLength(1);
});

it("replays a model's readings and calls, and a back end's answers, without either", async () => {
  const shop = sourcesOf(
    `
    SUPERVISOR: Door
    GOAL: "Route"
    INTENTS:
      advice: "The customer wants advice."
    HANDOFF:
      - TO: Adviser
        WHEN: intent.category == "advice"

    AGENT: Adviser
    GOAL: "Advise"
    TOOLS:
      price(item: string) -> {cost: number}
        description: "Price"
        type: http
        endpoint: "${backEnd.url}/price"
        method: GET
  `,
    { settings: model.settings({ retries: 0 }) },
  );
  backEnd.answer({ status: 404 }, { body: { cost: 90, inStock: 'yes', access_token: 'hush' } });
  model.will(
    { reads: { act: 'request', intents: [{ agent: 'Door', category: 'advice', confidence: 0.9 }] } },
    { calls: { price: { item: 'tents' } } },
    { calls: { price: { item: 'tent' } } },
    'A tent is 90.',
    { status: 400 },
  );
  const chat = await given(shop);
  expect(await chat.say('Blorp?')).toEqual(['A tent is 90.']);
  await chat.say('And a stove?');
  model.reset();
  backEnd.requests = [];

  expect(await roundTrip(shop, chat)).not.toContain('hush');
  expect([model.requests, backEnd.requests]).toEqual([[], []]);
});

it('makes up answers that fit a pattern and a mask, and one that is refused', async () => {
  const bank = sourcesOf(`
    AGENT: Bank
    GOAL: "Take an account"
    GATHER:
      account:
        prompt: "Which account?"
        type: string
        validate: "^[A-Z]{2}-[0-9]{8}$"
        sensitive: true
        sensitive_display: mask
        mask_config: { show_last: 4 }
    COMPLETE:
      - WHEN: account IS SET
        RESPOND: "Account {{account}} it is."
  `);
  const chat = await given(bank);
  expect(await chat.say('Hello', 'QQ-55', 'QQ-55660912')).toEqual([expect.stringMatching(/\*0912/)]);
  expect(await roundTrip(bank, chat)).not.toMatch(/QQ|55660/);
});

it('makes up a value within the request that gave it, though a later turn took it', async () => {
  const bank = sourcesOf(`
    SUPERVISOR: Door
    GOAL: "Route"
    INTENTS:
      refund: "The customer wants a refund."
    HANDOFF:
      - TO: Ask
        WHEN: reference IS NOT SET
        EXPECT_RETURN: true
        ON_RETURN:
          action: resume_intent
      - TO: Refunds
        WHEN: intent.category == "refund"

    AGENT: Ask
    GOAL: "Ask"
    GATHER:
      reference:
    COMPLETE:
      - WHEN: reference IS SET

    AGENT: Refunds
    GOAL: "Refund"
    GATHER:
      pin:
        sensitive: true
    COMPLETE:
      - WHEN: pin IS SET
        RESPOND: "Refunded."
  `);
  const chat = await given(bank);
  expect(await chat.say('A refund please, my pin is 556679', 'B-1')).toContain('Refunded.');
  const yaml = await roundTrip(bank, chat);
  expect(yaml).toMatch(/pin: A refund please, my pin is 7391\n[^]*customer: B-1/);
});

it('replays a ticket that was opened beside the conversation, however long it took', async () => {
  const shop = sourcesOf(
    `
    AGENT: Shop
    GOAL: "Get help"
    TOOLS:
      open_ticket(reason: string) -> {ticket_id: string}
        description: "Open a ticket"
        confirm: never
    ESCALATE:
      triggers:
        - WHEN: input contains "broken"
          REASON: "Something is broken"
      CONNECTOR_ACTION: open_ticket
      on_human_complete:
        - IF decision == "fixed": COMPLETE
  `,
    { settings: 'sample_results: { open_ticket: { delay: 200ms, result: { ticket_id: T-9 } } }' },
  );
  const chat = await given(shop);
  await chat.say('It is broken');
  await chat.say('Hello?');
  await chat.wait(5 * SECOND);
  const resolution = { decision: 'fixed', respondedBy: 'lead' };
  await chat.send({ type: 'task', command: { type: 'resolve', source: 'api', resolution, apply: true } });
  expect(await roundTrip(shop, chat)).toMatch(/open_ticket:[^]*T-9/);
});

it('holds no sensitive value that was given at the start, said early or said to a person', async () => {
  const bank = sourcesOf(`
    AGENT: Bank
    GOAL: "Take a PIN"
    MEMORY:
      session:
        - member
          SENSITIVE: true
    GATHER:
      pin:
        prompt: "Your PIN?"
        type: string
        sensitive: true
    ESCALATE:
      triggers:
        - WHEN: pin IS SET
          REASON: "Somebody must look"
      on_human_complete:
        - IF decision == "fine": COMPLETE
  `);
  const chat = await given(bank, { opening: { variables: { member: 'M-550912' } } });
  await chat.say('Hello, 881234 is what I have', '881234', 'Did you get 881234?');
  const resolution = {
    decision: 'fine',
    respondedBy: 'lead',
    message: 'M-550912',
    fields: { pin: 881234, password: 'hush' },
  };
  await chat.send({ type: 'task', command: { type: 'resolve', source: 'api', resolution, apply: true } });
  const yaml = await roundTrip(bank, chat);
  expect(yaml.replaceAll(chat.ref.sessionId, '')).not.toMatch(/881234|550912|hush/);
  expect(yaml).toContain('# A value under "start" was kept only as its mask');
});
