import { DAY, HOUR, MINUTE } from '@handback/contracts';
import { given, REVIEWED, START, type Conversation } from '@handback/testing';

const LADDER = 'sla: { due: 4h, first_response: 5m, levels: [{ team: leads, due: 1h }] }';

async function escalated(settings: string, message = 'refund') {
  const chat = await given(REVIEWED, { settings });
  await chat.say(message);
  return chat;
}
const taskOf = (chat: Conversation) => chat.runtime.inbox.escalation(chat.ref);
const iso = (after: number) => new Date(START + after).toISOString();
const stepsOf = async ({ runtime, ref }: Conversation) =>
  (await runtime.archive.trace(ref))
    .filter(({ type }) => type.startsWith('sla_'))
    .map(({ type, data }) => [type, data['target'], (Date.parse(data['at'] as string) - START) / MINUTE]);
const claim = (chat: Conversation) =>
  chat.runtime.inbox.command(chat.ref, undefined, { type: 'claim', userId: 'u1' });

it('a task falls due 24 hours after its creation, and expires when no level is left', async () => {
  const chat = await escalated('');
  expect(await chat.wait(DAY - 1)).toEqual([]);
  expect(await taskOf(chat)).toMatchObject({
    status: 'pending',
    dueAt: iso(DAY),
    sla: { standing: 'at_risk' },
  });
  expect(await chat.wait(1)).toHaveLength(1);
  expect(await taskOf(chat)).toMatchObject({ status: 'expired', level: 0, paused: false });
});

it('an overdue task moves up one level, to a team that can claim it', async () => {
  const chat = await escalated(LADDER);
  await claim(chat);
  await chat.wait(4 * HOUR);
  const raised = { status: 'assigned', level: 1, assignedToTeam: 'leads', claimedBy: undefined };
  expect(await taskOf(chat)).toMatchObject({
    ...raised,
    dueAt: iso(5 * HOUR),
    sla: { missed: ['resolution'] },
  });
});

it.each([
  ['minute by minute', Array<number>(300).fill(MINUTE)],
  ['after an outage of 7 days', [7 * DAY]],
])('takes each step once, in order and dated at its deadline, %s', async (_, waits) => {
  const chat = await escalated(LADDER);
  for (const wait of waits) await chat.wait(wait);
  expect(await stepsOf(chat)).toEqual([
    ['sla_warning', 'first_response', 4],
    ['sla_breached', 'first_response', 5],
    ['sla_warning', 'resolution', 192],
    ['sla_breached', 'resolution', 240],
    ['sla_raised', undefined, 240],
    ['sla_warning', 'resolution', 288],
  ]);
  expect(await taskOf(chat)).toMatchObject({ status: 'expired', closedAt: iso(5 * HOUR) });
});

it('a claim within 5 minutes meets the first-response target, and ends the risk', async () => {
  const chat = await escalated(LADDER);
  await chat.wait(5 * MINUTE - 1);
  expect((await taskOf(chat)).sla.standing).toBe('at_risk');
  await claim(chat);
  await chat.wait(HOUR);
  expect((await taskOf(chat)).sla).toEqual({ standing: 'on_track', respondBy: iso(5 * MINUTE), missed: [] });
});

it('a pause ends after 7 days, however much time the service level has left', async () => {
  const chat = await escalated('sla: { due: 30d }');
  await chat.wait(7 * DAY);
  expect(await taskOf(chat)).toMatchObject({ status: 'expired', closedAt: iso(7 * DAY) });
});

it.each([
  ['fraud', 10 * HOUR],
  ['refund', DAY + HOUR],
])('the first matching policy replaces only what it names: %s', async (message, due) => {
  const settings = `
    sla:
      due: 9h
      business_hours: { week: { mon-fri: 09:00-17:00 } }
      policies:
        - { queue: billing, due: 1m }
        - { queue: [default], priority: Critical, due: 10h, business_hours: always }
        - { priority: critical, due: 2m }
        - { priority: medium, warn_before: 1h }`;
  expect((await taskOf(await escalated(settings, message))).dueAt).toBe(iso(due));
});
