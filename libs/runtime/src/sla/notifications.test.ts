import { HOUR, SECOND, TaskEvent } from '@handback/contracts';
import { NOTIFICATION, notificationRun, runIdOf } from '@handback/runtime';
import { given, Receiver, REVIEWED, START, WEBHOOK_SECRET } from '@handback/testing';

let first: Receiver, second: Receiver;
beforeEach(async () => {
  [first, second] = [await new Receiver().start(), await new Receiver().start()];
  process.env['EVENTS_SECRET'] = WEBHOOK_SECRET;
  jest.spyOn(console, 'warn').mockImplementation();
});
afterEach(() => [first, second].forEach((receiver) => receiver.stop()));

async function escalated() {
  const settings = `
    sla:
      due: 100h
      webhooks:
        - { url: "${first.url}", secret: "\${EVENTS_SECRET}" }
        - { url: "${second.url}", secret: plain text, events: task.cancelled }`;
  const chat = await given(REVIEWED, { settings });
  chat.runtime.drive(notificationRun(chat.runtime));
  await chat.say('refund');
  await chat.wait(0);
  return { chat, cancel: () => chat.runtime.inbox.command(chat.ref, undefined, { type: 'cancel' }) };
}
const typesAt = (receiver: Receiver) => receiver.events().map(({ type }) => type);

it('repeats a failed event with its id, lets nothing overtake it, and holds up no other receiver', async () => {
  first.statuses.push(500, 503);
  const { chat, cancel } = await escalated();
  await cancel();
  await chat.wait(0);
  expect([typesAt(first), typesAt(second)]).toEqual([['task.created'], ['task.cancelled']]);
  await chat.wait(SECOND);
  await chat.wait(SECOND);
  expect(first.requests).toHaveLength(2);
  await chat.wait(SECOND);
  expect(typesAt(first)).toEqual(['task.created', 'task.created', 'task.created', 'task.cancelled']);
  expect(new Set(first.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(2);
  expect(TaskEvent.parse(first.events()[2])).toEqual(first.events()[0]);
});

it('dates each event at its deadline, with the task as it was then', async () => {
  const { chat } = await escalated();
  await chat.wait(110 * HOUR);
  expect(
    first
      .events()
      .map(({ type, timestamp, data }) => [
        type,
        (Date.parse(timestamp) - START) / HOUR,
        data.status,
        data.sla.standing,
      ]),
  ).toEqual([
    ['task.created', 0, 'pending', 'on_track'],
    ['task.warning', 80, 'pending', 'at_risk'],
    ['task.breached', 100, 'pending', 'breached'],
    ['task.expired', 100, 'expired', 'breached'],
  ]);
});

it.each([
  [36, 500],
  [1, 410],
])('gives an event up after %i answers of %i', async (attempts, status) => {
  first.statuses.push(...Array<number>(50).fill(status));
  const { chat } = await escalated();
  for (let hour = 0; hour < 40; hour++) await chat.wait(HOUR);
  expect(first.requests).toHaveLength(attempts);
});

it('holds an event back while its secret is not set', async () => {
  delete process.env['EVENTS_SECRET'];
  const { chat } = await escalated();
  expect(first.requests).toEqual([]);
  process.env['EVENTS_SECRET'] = WEBHOOK_SECRET;
  await chat.wait(SECOND);
  expect(typesAt(first)).toEqual(['task.created']);
});

it('erases undelivered events with their session', async () => {
  first.statuses.push(500);
  const { chat } = await escalated();
  const stored = () => chat.runtime.store.state({ kind: NOTIFICATION, id: `${runIdOf(chat.ref)}/events.0` });
  expect(await stored()).toBeTruthy();
  await chat.runtime.sessions.erase(chat.ref);
  expect(await stored()).toBeUndefined();
});
