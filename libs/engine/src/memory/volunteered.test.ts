import { given } from '@handback/testing';

const shop = (secret = 'pin:\n      sensitive: true') => `
  SUPERVISOR: Shop
  GOAL: "Route"
  INTENTS:
    unlock: "Wants to unlock the locker."
    parcel: "Asks where a parcel is."
  HANDOFF:
    - TO: Unlock
      WHEN: intent.category == "unlock"
    - TO: Parcel
      WHEN: intent.category == "parcel"
      SUMMARY: "Said {{input}}"

  AGENT: Parcel
  GOAL: "Find a parcel"
  GATHER:
    account:
      prompt: "Your account number?"
    topic:
      prompt: "What is wrong with account {{account}}?"

  AGENT: Unlock
  GOAL: "Take a secret"
  GATHER:
    ${secret}
      prompt: "Your secret number?"
`;
const PASSWORD = 'password:\n      type: password';
const BIRTH = 'birth_date:\n      type: date\n      sensitive: true';

async function recordOf(chat) {
  const records = await chat.runtime.archive.records(chat.ref);
  return {
    said: records
      .flatMap(({ said }) => said)
      .flatMap(({ role, content }) => (role === 'user' ? content : [])),
    all: JSON.stringify([
      records.map(({ said, traced, state }) => [said, traced, state]),
      await chat.detail(),
    ]),
  };
}

it('masks a PIN that is given to an agent that does not ask for it, and nothing around it', async () => {
  const chat = await given(shop());
  expect(await chat.say('Where is my parcel? My account is K-200 and my PIN is 739184')).toEqual([
    'What is wrong with account K-200?',
  ]);
  await chat.say('It took 739 184 and refused 5521');
  const { said, all } = await recordOf(chat);
  expect(said).toEqual([
    'Where is my parcel? My account is K-200 and my PIN is [REDACTED]',
    'It took [REDACTED] and refused 5521',
  ]);
  expect(all).not.toContain('739184');
});

it.each([
  ['739184 is my PIN', undefined, '739184'],
  ['My password is sunshine', PASSWORD, 'sunshine'],
  ['My birth date is 4 May 1961', BIRTH, 'May 1961'],
])('hides all of "%s", whose value cannot be picked out', async (text, secret, value) => {
  const chat = await given(shop(secret));
  await chat.say(`Where is my parcel? ${text}`);
  const { said, all } = await recordOf(chat);
  expect([said, chat.last.state.agent]).toEqual([['[REDACTED]'], 'Parcel']);
  expect(all).not.toContain(value);
});

it.each([
  ['I forgot my PIN, and parcel 55210 is late', undefined],
  ['My PIN was refused 3 times in 2026', undefined],
  ['My PIN is blocked. Call 202 555 0173', undefined],
  ['55210 is my order', undefined],
  ['My password is hard to remember', PASSWORD],
  ['My password is expired.', PASSWORD],
  ['It was due on 4 May 2026', BIRTH],
])('leaves "%s" as it is', async (text, secret) => {
  const chat = await given(shop(secret));
  await chat.say(text);
  expect((await recordOf(chat)).said).toEqual([text]);
});

it('masks a PIN that is given while people have the conversation', async () => {
  const chat = await given(shop(), { settings: 'escalation: { on_request: true }' });
  await chat.say('I want to talk to a person', 'My PIN is 739184, please hurry');
  const { said, all } = await recordOf(chat);
  expect([said[1], chat.last.state.status]).toEqual(['My PIN is [REDACTED], please hurry', 'escalated']);
  expect(all).not.toContain('739184');
});
