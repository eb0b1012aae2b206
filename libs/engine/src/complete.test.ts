import { DAY } from '@handback/contracts';
import { given } from '@handback/testing';

const SURVEY = `
  AGENT: Survey
  GOAL: "Take a score"
  GATHER:
    score:
      prompt: "Your score?"
      type: number
  COMPLETE:
    - WHEN: score IS SET
      RESPOND: "You gave {{score}}."
`;

it('ends the session when the entry agent completes', async () => {
  const chat = await given(SURVEY);
  expect(await chat.say('hi', '7')).toEqual(['You gave 7.']);
  expect(await chat.say('hello again')).toEqual(['This conversation has been completed.']);
});

it('ends a session after a day of silence, and erases it 30 days on', async () => {
  const chat = await given(SURVEY);
  await chat.say('hi');
  await chat.wait(DAY);
  expect(await chat.detail()).toMatchObject({ status: 'ended', disposition: 'timeout' });
  await chat.wait(30 * DAY);
  await expect(chat.detail()).rejects.toThrow('Session not found');
});
