import { DAY } from '@handback/contracts';
import { given } from '@handback/testing';
import { follow } from './follow';

const ECHO = `
  AGENT: Echo
  GOAL: "Say it back"
  FLOW:
    listen:
      REASONING: false
      ON_INPUT:
        - ELSE:
          RESPOND: "Heard {{input}}."
          THEN: listen
`;

it('refuses messages to a session that holds 32 MB, stops growing, and still ends it', async () => {
  const chat = await given(ECHO);
  const send = () =>
    chat.send({ type: 'message', text: 'a'.repeat(16_000), metadata: { note: 'b '.repeat(30_000) } });
  const records = () => chat.runtime.archive.records(chat.ref);
  const fill = async () => {
    for (let count = 0; count < 400; count++) await send();
  };
  await expect(fill()).rejects.toMatchObject({ code: 'SESSION_FULL', status: 413 });
  const kept = await records();
  expect(Math.floor(JSON.stringify(kept).length / 2 ** 20)).toBe(32);
  expect(kept.at(-1).said).toEqual([]);

  await expect(send()).rejects.toMatchObject({ code: 'SESSION_FULL' });
  expect((await records()).length).toBe(kept.length);
  await chat.wait(2 * DAY);
  expect(chat.last.action).toBe('complete');
});

it('follows a long session from its start, with no turn left out', async () => {
  const chat = await given(ECHO);
  await chat.say(...Array(250).fill('Hello'));
  const seen = [];
  for await (const { seq } of follow(chat.runtime, chat.ref, 1, new AbortController().signal))
    if (seen.push(seq) === 250) break;
  expect(seen).toEqual(Array.from({ length: 250 }, (_, at) => at + 1));
});
