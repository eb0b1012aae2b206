import { given, useModelServer } from '@handback/testing';

const model = useModelServer();

it('shows a model the latest messages, and reads back no turn once it follows the session', async () => {
  const chat = await given('AGENT: Echo\nGOAL: "Chat"\nEXECUTION:\n  conversation_history_window: 5', {
    settings: model.settings(),
  });
  const reads = jest.spyOn(chat.runtime.archive, 'records');
  model.otherwise = () => `a${model.requests.length}`;
  await chat.say(...Array.from({ length: 20 }, (_, at) => `q${at + 1}`));
  const { messages } = model.requests.at(-1).body;
  expect(messages.slice(1).map(({ content }) => content.split('\n')[0])).toEqual([
    'q18',
    'a18',
    'q19',
    'a19',
    'q20',
  ]);
  expect(reads.mock.calls.map(([, , count]) => count)).toEqual([1]);
});
