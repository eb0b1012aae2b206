import { text } from 'node:stream/consumers';
import { DAY, HOUR, MINUTE, SlaFigures, type SlaQuery } from '@handback/contracts';
import { pruneTotals, slaFigures, tasksCsv, type SessionRef } from '@handback/runtime';
import { given, REVIEWED, START, type Conversation } from '@handback/testing';
import { countTime, timesOf } from './histogram';
import { bucketOf, totalsKey } from './totals';

const settings = 'sla: { due: 1h, first_response: 20m, levels: [{ due: 1d }] }';

async function open({ runtime: { sessions } }: Conversation, message: string) {
  const ref = sessions.newRef('test', 'test');
  await sessions.send(ref, { type: 'message', text: message }, { opening: {} });
  return ref;
}
const resolve = ({ runtime }: Conversation, ref: SessionRef, notes?: string) =>
  runtime.inbox.command(ref, undefined, {
    type: 'resolve',
    source: 'api',
    resolution: { decision: 'yes', respondedBy: 'u1', notes },
  });
const figuresOf = ({ runtime }: Conversation, query: SlaQuery = {}) => slaFigures(runtime, 'test', query);

/** One task resolved in 10 minutes, one in breach, one at risk and one on track. */
async function busyMorning() {
  const chat = await given(REVIEWED, { settings });
  await chat.say('fraud');
  const resolved = await open(chat, 'refund');
  await chat.wait(10 * MINUTE);
  await resolve(chat, resolved, '@cmd, "quoted"\nline');
  const atRisk = await open(chat, 'refund');
  await chat.wait(17 * MINUTE);
  await open(chat, 'refund');
  return { chat, atRisk };
}

it('gives what is open, attainment and times, by queue, priority and period', async () => {
  const { chat } = await busyMorning();
  const figures = SlaFigures.parse(await figuresOf(chat));
  expect(figures).toMatchObject({
    open: 3,
    atRisk: 1,
    breached: 1,
    created: 4,
    resolved: 1,
    attainment: 2 / 3,
  });
  expect(figures.targets.firstResponse).toEqual({ met: 1, missed: 1, rate: 0.5 });
  expect(figures.waitMs).toMatchObject({ count: 1, mean: 10 * MINUTE });
  expect(figures.byQueue).toMatchObject([{ queue: 'default', open: 3 }]);
  expect(figures.byPriority).toMatchObject([
    { priority: 'critical', breached: 1, attainment: 0 },
    { priority: 'medium', open: 2, attainment: 1 },
  ]);
  expect(figures.series.at(-1)).toMatchObject({ at: new Date(START).toISOString(), created: 4, breaches: 1 });
  expect(await figuresOf(chat, { priority: 'critical' })).toMatchObject({ open: 1, created: 1 });
  expect(await figuresOf(chat, { queue: 'other' })).toMatchObject({ open: 0, attainment: null });
  expect(await figuresOf(chat, { to: START })).toMatchObject({ open: 3, created: 0 });
});

it('lists the tasks behind a figure, and an erased session leaves both', async () => {
  const { chat, atRisk } = await busyMorning();
  const list = () => chat.runtime.inbox.byStanding('test', { standing: 'at_risk', offset: 0, limit: 9 });
  expect(await list()).toMatchObject({ total: 1, data: [{ sessionId: atRisk.sessionId }] });
  await chat.runtime.sessions.erase(atRisk);
  expect((await list()).total).toBe(0);
  expect(await figuresOf(chat)).toMatchObject({ open: 2, atRisk: 0, created: 4 });
});

it('counts what an outage delayed on the day that it fell due', async () => {
  const { chat } = await busyMorning();
  await chat.wait(7 * DAY);
  const { series, open, conversations } = await figuresOf(chat, { from: START });
  expect(series.slice(0, 2)).toMatchObject([
    { raised: 3, breaches: 3, expired: 0 },
    { raised: 0, breaches: 0, expired: 3 },
  ]);
  expect(open).toBe(0);
  expect(conversations).toMatchObject({ finished: 4, withoutPerson: 0 });
  expect(await chat.runtime.store.counters('totals:test:open')).toEqual({});
});

it('counts a conversation that finished with no person once, and a delegate that failed', async () => {
  const chat = await given(`
    AGENT: Front
    GOAL: "Ask a helper"
    DELEGATE:
      - AGENT: Helper
        WHEN: input == "go"
        PURPOSE: "Look it up"
        ON_FAILURE: RESPOND "No luck."
    COMPLETE:
      - WHEN: input == "bye"
        RESPOND: "Bye."

    AGENT: Helper
    GOAL: "Give up"
    FLOW:
      steps: [only]
      only:
        REASONING: false
        THEN: ESCALATE`);
  await chat.say('go', 'bye', 'hello?');
  expect(await figuresOf(chat)).toMatchObject({
    conversations: { finished: 1, withoutPerson: 1, withoutPersonRate: 1 },
    delegates: { calls: 1, failures: 1, timeouts: 0 },
  });
});

it('keeps 400 hours and 400 days of totals, and refuses a longer period', async () => {
  const { chat } = await busyMorning();
  const { runtime } = chat;
  const kept = (interval: 'hour' | 'day') =>
    runtime.store.counters(totalsKey('test', interval, bucketOf(interval, START)));
  await pruneTotals(runtime);
  await chat.wait(400 * HOUR);
  await pruneTotals(runtime);
  expect(await kept('hour')).toEqual({});
  expect(await kept('day')).not.toEqual({});
  await expect(figuresOf(chat, { from: START, interval: 'hour' })).rejects.toThrow('reach back 400 hours');
});

it('gives percentiles within 5% of the exact ones', () => {
  const counts = new Map<string, number>();
  for (let second = 1; second <= 1000; second++)
    for (const [name, amount] of countTime('wait', second * 1000))
      counts.set(name, (counts.get(name) ?? 0) + amount);
  const times = timesOf(counts, 'wait');
  expect(times.mean).toBe(500_500);
  for (const percent of [50, 90, 95, 99] as const)
    expect(Math.abs(times[`p${percent}`]! / (percent * 10_000) - 1)).toBeLessThan(0.05);
});

it('exports CSV in which no text is a formula', async () => {
  const { chat } = await busyMorning();
  const csv = await text(await tasksCsv(chat.runtime, 'test', {}));
  expect(csv.split('\r\n')).toHaveLength(6);
  expect(csv).toContain(`"'=SUM(1,2) looks like fraud"`);
  expect(csv).toContain(`"'@cmd, ""quoted""\nline"`);
  expect(await text(await tasksCsv(chat.runtime, 'test', { to: START }))).toMatch(/^"id",.*"notes"\r\n$/);
});
