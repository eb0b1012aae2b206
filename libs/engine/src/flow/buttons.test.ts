import { given } from '@handback/testing';

const LOCKER = `
  AGENT: Locker
  GOAL: "Open a locker"
  FLOW:
    offer:
      REASONING: false
      RESPOND: "Open it now?"
      ACTIONS:
        - id: "go"
          type: button
          label: "Öffnen (1)"
        - id: "stop"
          label: "Not yet"
      ON_ACTION:
        - ACTION: "go"
          RESPOND: "It is open."
          THEN: COMPLETE
        - ACTION: "stop"
          RESPOND: "It stays shut."
          THEN: COMPLETE
`;
const QUESTION = 'Open it now?\n- Öffnen (1)\n- Not yet';

it.each([
  ['go', 'It is open.'],
  ['öffnen (1)', 'It is open.'],
  ['NOT YET!', 'It stays shut.'],
  ['do not go', QUESTION],
])("lists a step's buttons, and answers %j", async (text, reply) => {
  const chat = await given(LOCKER);
  expect(await chat.say('hi')).toEqual([QUESTION]);
  expect(await chat.say(text)).toEqual([reply]);
});
