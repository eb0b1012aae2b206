import { MINUTE } from '@handback/contracts';
import { given } from '@handback/testing';

const PIN = '739184';

const bank = (onReturn, route = '') => `
  SUPERVISOR: Bank
  GOAL: "Route"
  INTENTS:
    balance: "Asks for the account balance."
  HANDOFF:
    - TO: Unlock
      WHEN: unlocked IS NOT SET
      RETURN: true
      ${route}
      ON_RETURN:
        ${onReturn}
        set:
          unlocked = true
    - TO: Balance
      WHEN: intent.category == "balance"
      PASS: [secret]
      SUMMARY: "Unlocked with {{secret}}"

  AGENT: Unlock
  GOAL: "Take the PIN"
  GATHER:
    pin:
      prompt: "Your PIN?"
      sensitive: true
  COMPLETE:
    - WHEN: pin IS SET
      RESPOND: "Got {{pin}}."

  AGENT: Balance
  GOAL: "Tell the balance"
  COMPLETE:
    - WHEN: secret == "${PIN.slice(0, 3)}" + "${PIN.slice(3)}"
      RESPOND: "Right PIN: {{secret}}, {{_handoff_summary}}."
`;

const ASK = 'What is my balance?';
const onRecord = async (chat) =>
  JSON.stringify([await chat.runtime.archive.records(chat.ref), await chat.detail()]);

it('gives a sensitive answer to conditions, and masks it in replies, history, traces and state', async () => {
  const chat = await given(bank('action: resume_intent\n        map: {pin: secret}'));
  expect(await chat.say(ASK, PIN)).toEqual([
    'Got [REDACTED].',
    'Right PIN: [REDACTED], Unlocked with [REDACTED].',
  ]);
  expect(chat.events('dsl_collect')).toMatchObject([{ field: 'pin', value: '[REDACTED]' }]);
  expect(await onRecord(chat)).not.toContain(PIN);
});

it('does not return a sensitive answer without a map', async () => {
  const chat = await given(bank('action: continue'));
  await chat.say(ASK, PIN);
  expect(chat.last.state.values).toEqual({ unlocked: true });
});

it.each(['latest_child_user_utterance', 'latest_session_user_utterance'])(
  'replays nothing when %s is a sensitive answer',
  async (source) => {
    const chat = await given(bank(`action: resume_intent\n        resume_with: ${source}`));
    await chat.say(ASK, PIN);
    expect(chat.events('resume_intent')).toEqual([]);
    expect(chat.events('resume_intent_skipped')).toMatchObject([{ reason: 'sensitive_answer' }]);
  },
);

it.each([
  ['in a sentence', [ASK, `Sure, my PIN is ${PIN}`]],
  ['with a question', [ASK, `${PIN}, and can you tell me why you need it?`]],
  ['before it is asked for', [`My pin is ${PIN}. ${ASK}`]],
  ['again later', [ASK, PIN, `I told you it was ${PIN}`]],
])('masks a sensitive answer that is given %s', async (_, texts) => {
  const chat = await given(bank('action: continue'));
  await chat.say(...texts);
  expect(await onRecord(chat)).not.toContain(PIN);
});

it('masks the late answer to a sensitive question that RETURN_TIMEOUT withdrew', async () => {
  const chat = await given(bank('action: continue', 'RETURN_TIMEOUT: 5m'));
  await chat.say(ASK);
  await chat.wait(5 * MINUTE);
  expect(await chat.say(PIN)).toEqual(['Your PIN?']);
  expect(await onRecord(chat)).not.toContain(PIN);
});
