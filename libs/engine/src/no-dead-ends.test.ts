import { given } from '@handback/testing';

const SHOP = `
  SUPERVISOR: Shop
  GOAL: "Route"
  INTENTS:
    refund: "Wants a refund."
  HANDOFF:
    - TO: Refunds
      WHEN: intent.category == "refund"
      RETURN: true

  AGENT: Refunds
  GOAL: "Take a receipt"
  GATHER:
    receipt:
      prompt: "Your receipt?"
  COMPLETE:
    - WHEN: receipt IS SET
      RESPOND: "{{nothing}}"
`;
const PUZZLE = 'What is the capital of Peru?';
const withMessages = (line) => SHOP.replace('HANDOFF:', `MESSAGES:\n    ${line}\n  HANDOFF:`);

it('answers with a built-in line when the agent has nothing to say, and traces why', async () => {
  const chat = await given(SHOP);
  expect(await chat.say(PUZZLE)).toEqual([expect.stringContaining('What do you need?')]);
  expect(chat.events('fallback_response')).toMatchObject([{ reason: 'nothing_to_say', count: 1 }]);
});

it('closes politely after two such lines in a row, where there is no person to offer', async () => {
  const chat = await given(SHOP);
  expect(await chat.say(PUZZLE, PUZZLE, PUZZLE)).toEqual([
    expect.stringContaining('close this conversation'),
  ]);
  expect(await chat.detail()).toMatchObject({ status: 'ended', disposition: 'dead_end' });
});

it('counts only the lines in a row', async () => {
  const chat = await given(SHOP);
  await chat.say(PUZZLE, PUZZLE, 'I want a refund', 'R-1', PUZZLE, PUZZLE);
  expect(chat.last.state.status).toBe('active');
});

it('sends no empty reply, and the customer still hears something', async () => {
  const chat = await given(SHOP);
  expect(await chat.say('I want a refund', 'R-1')).toEqual(['Is there anything else I can help you with?']);
});

it('answers a message even when the last words of the session come to nothing', async () => {
  const chat = await given(SHOP.replace('RETURN: true', ''));
  expect(await chat.say('I want a refund', 'R-1')).toEqual(['This conversation has been completed.']);
});

it('lets MESSAGES replace a built-in line by its key', async () => {
  const chat = await given(withMessages('not_understood: "Refunds only, I am afraid."'));
  expect(await chat.say(PUZZLE)).toEqual(['Refunds only, I am afraid.']);
});

it('sends error_default when a turn cannot be worked out, and the session stays open', async () => {
  const chat = await given(SHOP);
  await chat.say('Hello');
  const program = await chat.runtime.projects.program('test', (await chat.detail()).version);
  const [{ when }] = program.agents.get('Shop').routes;
  const broken = jest.spyOn(when.test, 'evaluate').mockImplementation(() => {
    throw new Error('A bug');
  });
  jest.spyOn(chat.runtime.log, 'error').mockImplementation();

  let replies;
  void chat.say('I want a refund').then((said) => (replies = said));
  while (!replies) {
    await chat.wait(1000);
    await new Promise(setImmediate);
  }
  expect(replies).toEqual([expect.stringContaining('something went wrong')]);
  expect(chat.events('error')).toMatchObject([{ code: 'input_set_aside' }]);
  broken.mockRestore();
  expect(await chat.say('I want a refund')).toEqual(['Your receipt?']);
});

it('takes a bare yes or no for small talk, and never closes over it', async () => {
  const chat = await given(SHOP);
  await chat.say('I want a refund', 'R-1');
  expect(await chat.say('yes')).toEqual(['What can I help you with?']);
  expect(await chat.say('ok')).toEqual(['Is there anything else I can help you with?']);
  for (const text of ['no', "no, that's all", 'bye'])
    expect(await chat.say(text)).toEqual(['All right. Write again whenever you need anything.']);
});
