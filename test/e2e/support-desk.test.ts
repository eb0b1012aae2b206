import { readdirSync, readFileSync } from 'node:fs';
import { HOUR } from '@handback/contracts';
import { checkProject } from '@handback/language';
import { given } from '@handback/testing';

const DIR = 'examples/support-desk';
const files = ['handback.yaml', ...readdirSync(`${DIR}/agents`).map((name) => `agents/${name}`)];
const sources = Object.fromEntries(files.map((file) => [file, readFileSync(`${DIR}/${file}`, 'utf8')]));

async function refunding(order) {
  const chat = await given(sources);
  await chat.say('I want a refund', 'kim@example.com', '2468', order);
  return chat;
}
async function answered(decision) {
  const chat = await refunding('A-200');
  const resolution = { decision, respondedBy: 'Ana' };
  return (
    await chat.send({ type: 'task', command: { type: 'resolve', source: 'api', resolution, apply: true } })
  ).said.at(-1).content;
}

it('checks clean', () => expect(checkProject(sources).diagnostics).toEqual([]));

it.each([
  ['A-100', /refunded \$35/],
  ['A-300', /more than 30 days old/],
  ['A-999', /cannot find it/],
])('settles order %s with no person', async (order, reply) => {
  expect((await refunding(order)).last.said.at(-1).content).toMatch(reply);
});

it('pays a large refund that is approved', async () => {
  expect(await answered('approved')).toMatch(/refunded \$480 for your tent/);
});

it.each(['rejected', 'anything else'])('pays nothing when the decision is %s', async (decision) => {
  expect(await answered(decision)).toMatch(/was not approved/);
});

it('pays nothing when nobody answers, and reviews the refund again when asked', async () => {
  const chat = await refunding('A-200');
  expect(await chat.wait(8 * HOUR)).toEqual([
    expect.stringMatching(/in time/),
    expect.stringMatching(/neither approved nor turned down/),
  ]);
  expect(await chat.say('refund please', 'A-200')).toEqual([
    expect.stringMatching(/needs a colleague's approval/),
  ]);
});

it('brings in the security desk, and serves the next request afterwards', async () => {
  const chat = await given(sources);
  await chat.say('My account was hacked', 'kim@example.com');
  expect((await chat.runtime.inbox.escalation(chat.ref)).transfer).toMatchObject({
    queue: 'security',
    priority: 'critical',
  });
  await chat.send({ type: 'desk', event: { type: 'finished' } });
  expect(await chat.say('Where is my order?')).toEqual([
    'Our security team will email kim@example.com about anything further.',
    'What email address is on your account?',
  ]);
});
