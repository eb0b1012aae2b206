import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  describeBothModes,
  eventually,
  handback,
  RecordingServer,
  sourcesOf,
  Stack,
} from '@handback/testing';

const corpus = process.env.HANDBACK_CORPUS ?? '';
const describeCorpus = corpus ? describe : describe.skip;
const [RETURN, END, REVIEW] = [
  'core-desk-post-agent-return',
  'core-desk-post-agent-end',
  'core-reviewer-decision',
];

const LOANS = `
  AGENT: Loans
  GOAL: "Have each loan reviewed"
  ESCALATE:
    triggers:
      - WHEN: true
        REASON: "Every loan is reviewed"
    on_human_complete:
      - IF decision == "no": COMPLETE
  MESSAGES:
    escalation_waiting: "waiting"
    escalation_expired: "expired"
    ask_need: "agent"
`;
const DESK = `
  AGENT: Help
  GOAL: "Pass everyone on"
  ESCALATE:
    triggers:
      - WHEN: true
        REASON: "Everyone gets a person"
    routing: { connection: desk, queue: front, post_agent: end }
`;

const tickets = new RecordingServer();
const ticketing = () => `${LOANS.replace('on_human_complete:', 'CONNECTOR_ACTION: open_ticket\n    $&')}
  TOOLS:
    open_ticket(task_id: string) -> {id: string}
      description: "Open a ticket"
      type: http
      method: POST
      endpoint: "${tickets.url}/tickets"
      idempotency_header: Idempotency-Key
      confirm: never
`;

describeBothModes('escalation over HTTP', (mode) => {
  let stack: Stack;
  beforeAll(() => {
    stack = new Stack(mode)
      .add('loans', sourcesOf(LOANS))
      .add('hurried', sourcesOf(LOANS, { settings: 'sla: { due: 1500ms }' }))
      .add('ticketed', sourcesOf(ticketing()))
      .add('help', sourcesOf(DESK))
      .add('examples/support-desk');
    if (corpus) for (const name of [RETURN, END, REVIEW]) stack.add(join(corpus, name));
    return stack.start();
  });
  afterAll(() => stack.stop());

  /** Starts a session with these messages. */
  async function session(project, first, ...more) {
    let reply = await stack.chat(project, first);
    const { sessionId } = reply;
    const say = (text) => stack.chat(project, text, sessionId);
    for (const text of more) reply = await say(text);
    const path = `/api/projects/${project}/sessions/${sessionId}`;
    const get = async (rest = '') => (await stack.call('GET', path + rest)).body;
    const post = (rest, body?, call?) => stack.call('POST', path + rest, { body, ...call });
    const resolve = (decision, more = {}, call?) =>
      post('/escalation/resolve', { resolution: { decision, respondedBy: 'Ana' }, ...more }, call);
    const transcript = async () => (await get('/messages')).messages.map(({ content }) => content);
    return { sessionId, reply, say, get, post, resolve, transcript };
  }

  it('lists, assigns, claims and answers a task in the inbox', async () => {
    const chat = await session('loans', 'hi');
    const { taskId } = (await chat.get('/escalation')).data;
    const tasks = '/api/projects/loans/human-tasks';
    const act = (verb, body?) => stack.call('POST', `${tasks}/${taskId}/${verb}`, { body });
    expect((await act('assign', {})).status).toBe(400);
    await act('assign', { assignedToTeam: 'credit' });
    expect((await stack.call('GET', `${tasks}?status=assigned&assignedToTeam=credit`)).body).toMatchObject({
      total: 1,
      data: [{ id: taskId, type: 'escalation', paused: true }],
    });
    expect((await act('claim', { userId: 'ana' })).body.data.status).toBe('in_progress');
    expect((await act('claim', { userId: 'bo' })).status).toBe(409);
    await act('resolve', { respondedBy: 'Ana', decision: 'yes', notes: 'private' });
    expect((await stack.call('GET', `${tasks}/${taskId}`)).body.data).toMatchObject({
      status: 'completed',
      resolution: { notes: 'private', keyId: expect.any(String) },
    });
    expect((await chat.transcript()).at(-1)).toBe('[Human Agent Ana]: yes');
    expect((await act('cancel')).body.error.code).toBe('ESCALATION_ALREADY_RESOLVED');
    expect((await stack.call('GET', `${tasks}/nothing`)).status).toBe(404);
  });

  it('goes on while CONNECTOR_ACTION is under way, and gives each task its own ticket', async () => {
    tickets.answer('hang');
    const chat = await session('ticketed', 'hi');
    const { taskId } = (await chat.get('/escalation')).data;
    const first = await eventually(() => tickets.requests[0]);
    expect((await chat.say('hello')).response).toBe('waiting');
    await chat.post('/reset');
    await chat.say('hi');
    const second = await eventually(() => tickets.requests[1]);
    expect(second.headers['idempotency-key']).not.toBe(first.headers['idempotency-key']);
    first.response.writeHead(200, { 'content-type': 'application/json' }).end('{"id": "T-1"}');
    const task = () => stack.call('GET', `/api/projects/ticketed/human-tasks/${taskId}`);
    expect(await eventually(async () => (await task()).body.data.ticket)).toEqual({ id: 'T-1' });
    second.response.writeHead(400).end();
    const traced = async () => (await chat.get('/traces?eventType=escalation_connector_action')).total;
    await eventually(async () => (await traced()) === 2);
    expect((await chat.get('/escalation')).data.ticket).toBeUndefined();
  });

  it('lets exactly one of many answers win', async () => {
    const chat = await session('loans', 'hi');
    const answers = await Promise.all(Array.from({ length: 30 }, (_, at) => chat.resolve(`d${at}`)));
    const winner = answers.findIndex(({ status }) => status === 200);
    expect(answers.filter(({ body }) => body.error?.code === 'ESCALATION_ALREADY_RESOLVED')).toHaveLength(29);
    expect((await chat.get('/escalation')).data.resolution.decision).toBe(`d${winner}`);
  });

  it('never lands a repeated answer on a later task', async () => {
    const chat = await session('loans', 'hi');
    const once = { headers: { 'idempotency-key': 'first' } };
    const first = await chat.resolve('no', {}, once);
    await chat.post('/reset');
    await chat.say('hi');
    expect(await chat.resolve('no', {}, once)).toEqual(first);
    expect((await chat.resolve('no', { taskId: first.body.data.taskId })).status).toBe(409);
    expect((await chat.get('/escalation')).data.status).toBe('pending');
  });

  it('needs session:execute, a decision and a name to resolve, and an escalation to be there', async () => {
    const chat = await session('loans', 'hi');
    const args = [
      'keys',
      'create',
      'reader',
      '--projects',
      'loans',
      '--scopes',
      'session:read,task:write',
      '--data',
      join(stack.dir, 'data'),
    ];
    const key = (await handback(args, { env: stack.env })).stdout.trim();
    expect((await chat.resolve('yes', {}, { key })).status).toBe(403);
    expect((await chat.post('/escalation/resolve', { resolution: { decision: 'yes' } })).status).toBe(400);
    expect((await (await session('support-desk', 'hi')).resolve('yes')).status).toBe(404);
  });

  it('settles an expiry, an answer and a message that land together as some order of the three', async () => {
    const race = async (_, at) => {
      const chat = await session('hurried', 'hi');
      const due = Date.parse((await chat.get('/escalation')).data.dueAt);
      const near = (offset) => sleep(Math.min(1500, Math.max(0, due + offset - Date.now())));
      const [answer, { response }] = await Promise.all([
        near(((at % 6) - 4) * 15).then(() =>
          chat.resolve('yes', { resolution: { decision: 'yes', respondedBy: 'Ana', message: 'ok' } }),
        ),
        near(((at % 5) - 3) * 15).then(() => chat.say('hello')),
      ]);
      const { status } = (await chat.get('/escalation')).data;
      const transcript = (await chat.transcript()).slice(2);
      expect(transcript).toEqual(expect.arrayContaining(response.split('\n\n')));
      return [answer.body.error?.code ?? 'ok', status, ...transcript].join(' | ');
    };
    const orders = [
      'ok | completed | [Human Agent Ana]: ok | hello | agent',
      'ok | completed | hello | waiting | [Human Agent Ana]: ok',
      'ESCALATION_NOT_RESOLVABLE | expired | expired | hello | agent',
      'ESCALATION_NOT_RESOLVABLE | expired | hello | waiting | expired',
    ];
    const outcomes = await Promise.all(Array.from({ length: 60 }, race));
    expect(outcomes.filter((outcome) => !orders.includes(outcome))).toEqual([]);
  });

  it('serves the built-in desk, from the queue to the survey and the wrap-up', async () => {
    const chat = await session('help', 'hi');
    const listed = async (status) =>
      (await stack.call('GET', `/api/projects/help/transfers?queue=front&status=${status}`)).body.total;
    expect([await listed('waiting'), await listed('active')]).toEqual([1, 0]);
    expect((await chat.post('/desk/take')).body.data.status).toBe('active');
    expect([await listed('waiting'), await listed('active')]).toEqual([0, 1]);
    await chat.post('/desk/disconnect', { survey: { expiresAfter: '1m' } });
    expect((await chat.post('/desk/survey', { score: 5 })).body).toEqual({ success: true });
    expect((await chat.post('/desk/wrap-up', { code: 'solved' })).body.data).toMatchObject({
      status: 'ended',
      survey: { score: 5 },
      wrapUp: { code: 'solved' },
    });
    expect((await chat.get()).session.status).toBe('completed');
  });

  describeCorpus('with the projects in HANDBACK_CORPUS', () => {
    it('returns to the agent, which does not escalate again, and takes a sign-off', async () => {
      for (const [text, status] of [
        ['Is there anything else to do?', 'active'],
        ['thanks', 'completed'],
      ]) {
        const chat = await session(RETURN, 'I need a refund', 'A-77', '1500');
        expect(chat.reply.action.type).toBe('escalate');
        await chat.post('/desk/messages', { name: 'Ana', text: 'Approved.' });
        expect(await chat.say('Good')).toMatchObject({ response: '', action: { type: 'waiting' } });
        await chat.post('/desk/disconnect');
        expect(await chat.say(text)).toMatchObject({
          response: expect.stringMatching(/\w/),
          state: { status },
        });
        expect((await chat.get('/traces?eventType=escalation')).total).toBe(1);
      }
    });

    it('ends the conversation at the disconnect', async () => {
      const chat = await session(END, 'hello', 'F-19');
      await chat.post('/desk/disconnect', {});
      expect(await chat.say('hello?')).toMatchObject({
        action: { type: 'complete' },
        state: { status: 'completed' },
      });
    });

    it.each([
      ['approved', 'continue', false, 'active'],
      ['rejected', 'complete', false, 'active'],
      ['unsure', 'continue', false, 'active'],
      ['approved', 'continue', true, 'active'],
      ['rejected', 'complete', true, 'completed'],
    ])(
      'reports %s as %s, and with apply %s leaves the session %s',
      async (decision, action, apply, status) => {
        const chat = await session(REVIEW, 'hello', 'CL-8');
        expect((await chat.say('Any news?')).action.type).toBe('waiting');
        expect((await chat.resolve(decision, { apply })).body.data.action).toBe(action);
        expect((await chat.say('And now?')).state.status).toBe(status);
        expect((await chat.get('/traces?eventType=escalation')).total).toBe(1);
      },
    );
  });
});
