import { MINUTE } from '@handback/contracts';
import { given } from '@handback/testing';

const account = ({ first = '', onFail = '' } = {}) => `
  AGENT: Account
  GOAL: "Tell a verified customer their balance"
  TOOLS:
    charge() -> object
      confirm: never
  HANDOFF:
    - TO: Verify
      RETURN: true
      RETURN_TIMEOUT: 5m
  FLOW:
    ${first}
    gate:
      REASONING: false
      DO:
        - RESPOND: "First a check."
        - HANDOFF: Verify
        - RESPOND: "Your balance is 9."
      ${onFail}
      THEN: COMPLETE
    hours:
      REASONING: false
      RESPOND: "Nine to five."

  AGENT: Verify
  GOAL: "Take a PIN"
  GATHER:
    pin:
      prompt: "PIN?"
      validate: "^[0-9]{4}$"
      max_retries: 2
  COMPLETE:
    - WHEN: pin IS SET
`;
const menu = (action = '') => `menu:
      REASONING: false
      RESPOND: "Balance or hours?"
      ON_INPUT:
        - IF: input contains "balance"
          ${action}
          THEN: gate
        - IF: input contains "hours"
          THEN: hours`;
const DESK = `
  SUPERVISOR: Desk
  GOAL: "Route"
  INTENTS:
    balance: "Asks for a balance."
    weather: "Asks about the weather."
  HANDOFF:
    - TO: Account
      WHEN: intent.category == "balance"
      RETURN: true
    - TO: Weather
      WHEN: intent.category == "weather"
      RETURN: true

  AGENT: Weather
  GOAL: "Forecast"
  COMPLETE:
    - WHEN: true
      RESPOND: "Rain."
`;
const [AGAIN, MORE] = ['I need this before I can go on.', 'Is there anything else I can help you with?'];
const BALANCE = ['Your balance is 9.'];

it('sends a customer who changes the subject back to the question, and repeats nothing', async () => {
  const chat = await given(account());
  expect(await chat.say('hi', 'Why do you ask?')).toEqual([AGAIN, 'PIN?']);
  expect(await chat.say('2468')).toEqual(BALANCE);
});

it.each([[['never mind']], [['111', '222']]])('does not go past the handoff after %j', async (texts) => {
  const chat = await given(account());
  expect(await chat.say('hi', ...texts)).toHaveLength(1);
  expect(JSON.stringify(await chat.detail())).not.toContain(BALANCE[0]);
  expect(await chat.say('go on')).toEqual(['PIN?']);
  expect(await chat.say('2468')).toEqual(BALANCE);
});

it('does not go past the handoff after RETURN_TIMEOUT', async () => {
  const chat = await given(account());
  await chat.say('hi');
  await chat.wait(5 * MINUTE);
  expect(await chat.say('go on')).toEqual(['PIN?']);
});

it("takes the step's ON_FAIL when the customer gives up", async () => {
  const chat = await given(account({ onFail: 'ON_FAIL: hours' }));
  expect(await chat.say('hi', 'never mind')).toEqual(['Nine to five.']);
});

it('goes back to the choice that led to the child', async () => {
  const chat = await given(account({ first: menu() }));
  expect(await chat.say('hi', 'balance', 'never mind')).toEqual(['Balance or hours?']);
  expect(await chat.say('balance', 'What are your hours?')).toEqual(['Nine to five.']);
});

it('does not go back to a choice that has called a tool', async () => {
  const chat = await given(account({ first: menu('CALL: charge()') }), {
    settings: 'sample_results: { charge: { result: {} } }',
  });
  expect(await chat.say('hi', 'balance', 'never mind')).toEqual([MORE]);
});

it("lets the flow's own parent answer, and comes back to the same question", async () => {
  const chat = await given(DESK + account());
  expect(await chat.say('My balance please', 'Why do you ask?')).toEqual([AGAIN, 'PIN?']);
  expect(await chat.say('How is the weather?')).toEqual(['Rain.']);
  expect(await chat.say('My balance please')).toEqual(['PIN?']);
  expect(await chat.say('2468')).toEqual(BALANCE);
});
