import { TaskQuery } from '@handback/contracts';
import { given } from '@handback/testing';

const trigger = (priority) => `
      - WHEN: level == "${priority}"
        REASON: "Needs a look"
        PRIORITY: ${priority}`;

const DESK = `
  AGENT: A
  GOAL: "g"
  ESCALATE:
    triggers:${['low', 'high', 'critical'].map(trigger).join('')}
    routing: { connection: desk, queue: "{{team}}" }
`;

/** Twelve tasks. Several share a due time, which a cursor must not trip over. */
async function inboxOfTwelve() {
  const chat = await given(DESK);
  const { sessions, inbox } = chat.runtime;
  await chat.say('hi');
  const tasks = [];
  for (let at = 0; at < 12; at++) {
    const variables = { level: ['low', 'critical', 'high'][at % 3], team: at % 2 ? 'odd' : 'even' };
    const ref = sessions.newRef('test', 'test');
    await sessions.send(ref, { type: 'message', text: 'hi' }, { opening: { variables } });
    tasks.push({ ref, id: `${ref.sessionId}.1` });
    if (at === 8) await chat.wait(1000);
  }
  const list = (query = {}) => inbox.tasks('test', TaskQuery.parse(query));
  const change = (at, command) => inbox.command(tasks[at].ref, tasks[at].id, command);
  return { inbox, tasks, list, change };
}

it('lists open tasks by priority and due time, and closed ones after them', async () => {
  const { list, change, tasks } = await inboxOfTwelve();
  await change(1, { type: 'cancel' });
  const { data, total } = await list();
  expect(total).toBe(12);
  expect(data.map(({ priority }) => priority[0]).join('')).toBe('ccchhhhllllc');
  expect([data[2].id, data[11].id]).toEqual([tasks[10].id, tasks[1].id]);
});

it('combines filters', async () => {
  const { list, change } = await inboxOfTwelve();
  await change(0, { type: 'claim', userId: 'ana' });
  await change(1, { type: 'assign', assignedTo: 'ana', assignedToTeam: 'leads' });
  await change(2, { type: 'cancel' });
  const queries = [
    { status: 'pending' },
    { status: 'open', priority: 'high' },
    { status: 'closed', priority: 'high', queue: 'even' },
    { assignedTo: 'ana' },
    { assignedTo: 'ana', queue: 'odd', assignedToTeam: 'leads', priority: 'critical' },
    { type: 'approval' },
  ];
  const found = await Promise.all(queries.map(list));
  expect(found.map(({ total }) => total)).toEqual([9, 3, 1, 2, 1, 0]);
  expect(found.map(({ data }) => data.length)).toEqual([9, 3, 1, 2, 1, 0]);
});

it.each([1, 2, 5, 8])('gives each task once in pages of %i, by offset and by cursor', async (limit) => {
  const { list, change } = await inboxOfTwelve();
  for (const at of [0, 1, 2, 3]) await change(at, { type: 'cancel' });
  const { data: all } = await list();
  const [byOffset, byCursor] = [[], []];
  for (let offset = 0; offset < 12; offset += limit) byOffset.push(...(await list({ limit, offset })).data);
  let cursor;
  do {
    const page = await list({ limit, cursor });
    byCursor.push(...page.data);
    cursor = page.nextCursor;
  } while (cursor);
  expect(byOffset).toEqual(all);
  expect(byCursor).toEqual(all);
});

it('lists the transfers that wait and the ones that are live, by queue', async () => {
  const { inbox, change } = await inboxOfTwelve();
  await change(0, { type: 'cancel' });
  const { total, data } = await inbox.transfers('test', {
    status: 'waiting',
    queue: 'even',
    offset: 0,
    limit: 2,
  });
  expect([total, ...data.map(({ priority }) => priority)]).toEqual([5, 'critical', 'critical']);
  expect((await inbox.transfers('test', { status: 'active', offset: 0, limit: 2 })).total).toBe(0);
});
