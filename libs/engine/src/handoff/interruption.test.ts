import { given } from '@handback/testing';

const CLINIC = `
  SUPERVISOR: Reception
  GOAL: "Route"
  INTENTS:
    booking: "Wants an appointment."
    opening_hours: "Asks when the clinic is open."
  HANDOFF:
    - TO: Booking
      WHEN: intent.category == "booking" AND shut IS NOT SET
      RETURN: true
    - TO: Hours
      WHEN: intent.category == "opening_hours"
      RETURN: true
      ON_RETURN:
        action: continue

  AGENT: Hours
  GOAL: "Give the hours"
  COMPLETE:
    - WHEN: true
      RESPOND: "Nine to five."

  AGENT: Booking
  GOAL: "Book"
  FLOW:
    ask:
      REASONING: false
      GATHER:
        - pin:
            prompt: "PIN?"
            sensitive: true
      THEN: offer
    offer:
      REASONING: false
      RESPOND: "Monday?"
      ON_INPUT:
        - IF: input contains "yes"
          RESPOND: "Booked."
          THEN: COMPLETE
        - IF: input contains "no"
          RESPOND: "Dropped."
          THEN: COMPLETE
`;
const [BOOK, HOURS, ASIDE] = ['I need an appointment', 'What are your opening hours?', 'Why do you ask?'];
const AGAIN = ['I need this before I can go on.', 'PIN?'];

it('goes back to the open question after a remark that no agent can answer', async () => {
  const chat = await given(CLINIC);
  expect(await chat.say(BOOK, ASIDE, ASIDE, ASIDE)).toEqual(AGAIN);
  expect(await chat.say('2468')).toEqual(['Monday?']);
});

it('offers a person at the third such remark in a row, and takes the reply for no answer', async () => {
  const chat = await given(CLINIC, { settings: 'escalation: { on_request: { queue: general } }' });
  expect(await chat.say(BOOK, ASIDE, ASIDE)).toEqual(AGAIN);
  expect(await chat.say(ASIDE)).toEqual([expect.stringContaining('talk to a person?')]);
  await chat.say('yes');
  expect(chat.last.state.status).toBe('escalated');
});

it('takes the answer that follows an aside which another child has handled, and masks it', async () => {
  const chat = await given(CLINIC);
  expect(await chat.say(BOOK, HOURS)).toEqual(['Nine to five.']);
  expect(await chat.say('x2468')).toEqual(['Monday?']);
  expect(JSON.stringify(await chat.detail())).not.toContain('x2468');
});

it('asks again after a yes that may have been meant for the aside', async () => {
  const chat = await given(CLINIC);
  expect(await chat.say(BOOK, '2468', HOURS, 'yes')).toEqual(['Monday?']);
  expect(await chat.say('yes')).toEqual(['Booked.']);
});

it('does not read the message that leads back to a child as the reply to its question', async () => {
  const chat = await given(CLINIC);
  expect(await chat.say(BOOK, '2468', HOURS, 'Now for my appointment')).toEqual(['Monday?']);
});

it.each([
  ['has moved on', CLINIC, [HOURS, 'thanks']],
  ['gave the question up', CLINIC, ['never mind']],
  ['may no longer go there', CLINIC.replace('action: continue', 'set: { shut: true }'), [HOURS]],
])('leaves the child paused when the customer %s', async (_, project, texts) => {
  const chat = await given(project);
  expect(await chat.say(BOOK, ...texts, '2468')).toEqual([expect.stringContaining('What do you need?')]);
});
