import { DAY, HOUR, MINUTE, SECOND, TRANSFER } from '@handback/contracts';
import { given } from '@handback/testing';

const agent = (escalate, more = '') => `
  AGENT: Payouts
  GOAL: "Pay out"
  GATHER:
    amount:
      prompt: "How much?"
      type: number
    city:
      prompt: "Which city?"
      type: string
  ESCALATE:
    triggers:
      - WHEN: amount > 100
        REASON: "Over the limit"
        PRIORITY: high
    context_for_human: [amount, city]
    ${escalate}
  ${more}
`;
const desk = (postAgent = 'return', more = '') =>
  agent(`routing: { connection: desk, queue: payouts${postAgent && `, post_agent: ${postAgent}`} }`, more);
const reviewer = (more = '') =>
  agent(
    `on_human_complete:
      - IF human.resolved == true: COMPLETE
      - IF decision == "no": COMPLETE
      - IF decision == "legal": HANDOFF to Legal
      - IF decision != "maybe": CONTINUE
      - IF decision == "yes": COMPLETE`,
    `${more}
  AGENT: Legal
  GOAL: "Advise"
  GATHER:
    case_id:
      prompt: "Your case number?"`,
  );

const reviewAtDesk = agent(`routing: { connection: desk, post_agent: return }
    on_human_complete:
      - IF decision == "no": COMPLETE`);

async function escalated(source, settings = '') {
  const chat = await given(source, { settings });
  await chat.say('hi', '500');
  return chat;
}
const replies = ({ said }) => said.map(({ content }) => content);
const tell = async (chat, event) => replies(await chat.send({ type: 'desk', event, direct: true }));
const command = async (chat, each, taskId?) =>
  (await chat.send({ type: 'task', command: each, taskId })).answer.data;
const resolve = (chat, decision, more = {}) =>
  command(chat, { type: 'resolve', source: 'api', resolution: { decision, respondedBy: 'Ana' }, ...more });
const escalation = (chat) => chat.runtime.inbox.escalation(chat.ref);
const status = async (chat) => (await chat.detail()).status;

describe('starting', () => {
  it('escalates on the message that makes a trigger true, and keeps the reason from the customer', async () => {
    const chat = await escalated(desk());
    expect(chat.last).toMatchObject({ action: 'escalate', state: { status: 'escalated' } });
    expect(replies(chat.last).join()).not.toMatch(/limit|high/);
    expect(chat.events('escalation')).toMatchObject([
      { reason: 'Over the limit', priority: 'high', context: { amount: 500 } },
    ]);
    expect(chat.events('escalation_context_missing')).toEqual([{ fields: ['city'] }]);
    expect(chat.events('agent_transfer_initiated')).toMatchObject([
      { provider: 'builtin', queue: 'payouts' },
    ]);
  });

  it('opens a task and flags the session when there is no routing', async () => {
    const chat = await escalated(agent(''));
    expect(await chat.say('anyone?')).toEqual([expect.stringMatching(/^\[HUMAN AGENT\] Message received/)]);
    expect(await escalation(chat)).toMatchObject({
      status: 'pending',
      transfer: undefined,
      customerMessages: [{ content: 'anyone?' }],
    });
  });

  it('takes the first listed route that holds, and leaves out metadata that yields nothing', async () => {
    const routing = `routing:
      - when: system.triggerPriority == "low"
        connection: a
      - id: big
        when: amount > 400
        connection: b
        queue: "over_{{amount}}"
        metadata: { sum: "{{amount}}", city: "{{city}}", reason: mine }`;
    const chat = await escalated(agent(routing));
    expect(chat.events('escalation_routing_check')).toEqual([
      { entryId: 'entry_0', outcome: 'skip' },
      { entryId: 'big', outcome: 'match' },
    ]);
    const { transfer } = await escalation(chat);
    expect(transfer).toMatchObject({ connection: 'b', queue: 'over_500' });
    expect(transfer.metadata).toEqual({ sum: '500', reason: 'Over the limit', priority: 'high' });

    const missed = await given(agent(routing), { settings: 'escalation: { connection: usual }' });
    await missed.say('hi', '200');
    expect(missed.events('escalation_routing_no_match')).toHaveLength(1);
    expect(await escalation(missed)).toMatchObject({ status: 'pending', transfer: undefined });
  });

  it('gives a person to a customer who asks, from an agent with no ESCALATE', async () => {
    const chat = await given('AGENT: A\nGOAL: "g"\nGATHER:\n  city:\n    prompt: "Which city?"', {
      settings: 'escalation: { on_request: { queue: general, post_agent: return } }',
    });
    await chat.say('hi', 'I want to talk to a person');
    expect((await escalation(chat)).transfer).toMatchObject({ queue: 'general', builtIn: true });
    await tell(chat, { type: 'finished' });
    expect(await chat.say('hello')).toEqual(['Which city?']);
  });

  it('honours a trigger in plain words about asking for a person, with no model and beside a false expression', async () => {
    const chat = await given(
      agent('').replace(
        'triggers:',
        `triggers:
      - WHEN: "the customer asks for a person"
        REASON: "Wants a person"`,
      ),
    );
    await chat.say('hi', 'let me speak to a human');
    expect(chat.events('escalation')).toMatchObject([{ reason: 'Wants a person' }]);
  });

  it('offers a person after two built-in lines, and brings one on a yes', async () => {
    const chat = await given('AGENT: A\nGOAL: "g"', { settings: 'escalation: { on_request: true }' });
    expect(await chat.say('fix my boiler', 'fix my boiler', 'fix my boiler')).toEqual([
      expect.stringMatching(/talk to a person\?/),
    ]);
    await chat.say('yes');
    expect(chat.last.action).toBe('escalate');
  });

  it('masks a sensitive answer in the task, and in what is written while waiting', async () => {
    const chat = await given(`
      AGENT: A
      GOAL: "g"
      GATHER:
        pin:
          prompt: "PIN?"
          sensitive: true
      ESCALATE:
        triggers:
          - WHEN: pin IS SET
            REASON: "Has a PIN"
        context_for_human: [pin]`);
    await chat.say('hi', '739154', 'it was 739154');
    expect(await escalation(chat)).toMatchObject({
      context: { pin: '[REDACTED]' },
      customerMessages: [{ content: 'it was [REDACTED]' }],
    });
  });

  it('masks the answer to a sensitive question that an escalation overtook', async () => {
    const chat = await given(`
      SUPERVISOR: Top
      GOAL: "g"
      HANDOFF:
        - TO: Check
          WHEN: true
          EXPECT_RETURN: true
          RETURN_TIMEOUT: 1m
          ON_FAILURE: ESCALATE

      AGENT: Check
      GOAL: "g"
      GATHER:
        pin:
          prompt: "PIN?"
          sensitive: true`);
    await chat.say('hi');
    await chat.wait(MINUTE);
    await chat.say('739154');
    expect((await escalation(chat)).customerMessages).toMatchObject([{ content: '[REDACTED]' }]);
  });

  it('runs CONNECTOR_ACTION after the reply, and puts its ticket on the task', async () => {
    const tools = `TOOLS:
    open_ticket(amount: number, reason: string) -> {ticket_id: string, url: string}
      description: "Open a ticket"
      confirm: never`;
    const chat = await escalated(
      agent('CONNECTOR_ACTION: open_ticket', tools),
      'sample_results: { open_ticket: { when: { amount: 500, reason: Over the limit }, result: { ticket_id: T-1, url: "https://t.example/1" } } }',
    );
    expect(chat.events('tool_call')).toEqual([]);
    await chat.wait(0);
    expect((await escalation(chat)).ticket).toEqual({ id: 'T-1', url: 'https://t.example/1' });
  });

  const FLOW = `
    AGENT: A
    GOAL: "g"
    FLOW:
      steps: [only]
      only:
        REASONING: false
        THEN: ESCALATE WITH REASON: "Out of ideas" PRIORITY: low
  `;

  it('reaches a desk from a flow step, and does not escalate again after the return', async () => {
    const chat = await given(`${FLOW}  ESCALATE:\n      routing: { connection: desk, post_agent: return }`);
    await chat.say('hi');
    expect((await escalation(chat)).transfer).toMatchObject({ reason: 'Out of ideas', priority: 'low' });
    await tell(chat, { type: 'finished' });
    await chat.say('hello');
    expect(chat.last.state.status).toBe('active');
  });

  it('only flags and confirms from a flow step in an agent without the section', async () => {
    const chat = await given(FLOW, { settings: 'escalation: { connection: desk }' });
    expect(await chat.say('hi')).toEqual([expect.stringMatching(/passed this to/)]);
    expect(await escalation(chat)).toMatchObject({ priority: 'low', transfer: undefined });
  });

  it("flags the session and starts no transfer on a delegate's ON_FAILURE: ESCALATE", async () => {
    const chat = await given(`
      AGENT: Parent
      GOAL: "g"
      DELEGATE:
        - TO: A
          WHEN: true
          ON_FAILURE: ESCALATE
      ESCALATE:
        routing: { connection: desk }
      ${FLOW.replaceAll('\n', '\n  ')}`);
    expect(await chat.say('hi')).toEqual([expect.stringMatching(/^\[HUMAN AGENT\] Message received/)]);
    expect(await escalation(chat)).toMatchObject({ reason: 'Delegate failed', transfer: undefined });
    expect(await chat.say('hello?')).toEqual([expect.stringMatching(/^\[HUMAN AGENT\] Message received/)]);
  });

  it('resumes a nested child, whose parent then gets its values, however long the person took', async () => {
    const chat = await given(`
  SUPERVISOR: Top
  GOAL: "g"
  EXECUTION:
    session_idle_timeout: 120000
  HANDOFF:
    - TO: Payouts
      WHEN: paid IS NOT SET
      EXPECT_RETURN: true
      RETURN_TIMEOUT: 1m
      ON_RETURN:
        map: { amount: paid, escalation.decision: verdict }
  COMPLETE:
    - WHEN: paid IS SET
      RESPOND: "{{paid}} {{verdict}}"
  ${reviewer('COMPLETE:\n    - WHEN: city IS SET')}`);
    await chat.say('hi', '500');
    expect(await chat.wait(3 * HOUR)).toEqual([]);
    await resolve(chat, 'yes', { apply: true });
    await chat.wait(59 * SECOND);
    expect(await chat.say('Oslo')).toEqual(['500 yes']);
  });
});

describe('at the desk', () => {
  it('keeps the agent silent while the person and the customer talk', async () => {
    const chat = await escalated(desk());
    expect(await chat.say('Oslo')).toEqual([]);
    expect(chat.last.action).toBe('waiting');
    await chat.send({
      type: 'desk',
      event: { type: 'said', name: 'Ana', text: 'Hello {{amount}}', id: 'e1' },
    });
    expect(chat.last.said).toEqual([{ role: 'human', name: 'Ana', content: 'Hello {{amount}}' }]);
    expect(
      (await chat.send({ type: 'desk', event: { type: 'said', text: 'Hello', id: 'e1' } })).said,
    ).toEqual([]);
    await expect(tell(chat, { type: 'joined', name: 'Bo' })).rejects.toMatchObject({
      code: 'TRANSFER_TAKEN',
    });
  });

  it('passes the task to a colleague who takes the chat over with a message', async () => {
    const chat = await escalated(desk());
    await tell(chat, { type: 'joined', name: 'Desk 1' });
    await tell(chat, { type: 'said', name: 'Desk 2', text: 'I am taking over.' });
    expect(chat.events('escalation_claimed').at(-1)).toMatchObject({ claimedBy: 'Desk 2' });
  });

  it.each([
    ['end', '', 'completed'],
    ['', '', 'completed'],
    ['', 'return', 'active'],
    ['return', 'end', 'active'],
    ['end', 'return', 'completed'],
  ])(
    'applies post_agent at the disconnect: route "%s" and project "%s" leave the session %s',
    async (route, project, after) => {
      const chat = await escalated(desk(route), project && `escalation: { post_agent: ${project} }`);
      await tell(chat, { type: 'finished' });
      expect(await status(chat)).toBe(after);
    },
  );

  it.each([
    ['transferred', 'escalated'],
    ['user_left', 'abandoned'],
  ])('ends with the reason %s as %s', async (reason, after) => {
    const chat = await escalated(desk('end'));
    await tell(chat, { type: 'finished', reason });
    expect(chat.last).toMatchObject({ action: 'complete', state: { status: after } });
  });

  it('has the agent answer after a return, and keeps the trigger quiet until its value changes', async () => {
    const chat = await escalated(desk());
    await tell(chat, { type: 'finished', decision: 'approved' });
    expect(chat.last.state.values.escalation).toMatchObject({ outcome: 'returned', decision: 'approved' });
    expect(await chat.say('what now?')).toEqual(['Which city?']);
    await chat.say('actually, change the amount to 900', 'yes');
    expect(chat.last.action).toBe('escalate');
    expect(chat.last.state.values.escalation).toBeUndefined();
  });

  it.each([
    ['Thanks!', 5 * MINUTE, 'completed'],
    ['bye', 0, 'completed'],
    ['done', 0, 'completed'],
    ['thanks', 5 * MINUTE + 1, 'active'],
    ['thanks, one more thing', 0, 'active'],
  ])('takes "%s", %i ms after a return, to leave the session %s', async (text, after, expected) => {
    const chat = await escalated(desk());
    await tell(chat, { type: 'finished' });
    await chat.wait(after);
    await chat.say(text);
    expect(await status(chat)).toBe(expected);
  });

  it('reads only the first message as a sign-off, from the list in the settings when there is one', async () => {
    for (const [texts, after] of [
      [['Ta!'], 'completed'],
      [['thanks', 'ta'], 'active'],
    ]) {
      const chat = await escalated(desk(), 'escalation: { sign_offs: [ta] }');
      await tell(chat, { type: 'finished' });
      await chat.say(...texts);
      expect(await status(chat)).toBe(after);
    }
  });

  it('holds the session open until a survey is answered', async () => {
    const chat = await escalated(desk('end'));
    expect(await tell(chat, { type: 'finished', survey: { question: 'Score?' } })).toEqual(['Score?']);
    expect(await chat.say('bye')).toEqual(['Score?']);
    await chat.say('4, quick and kind');
    expect(await status(chat)).toBe('completed');
    expect((await escalation(chat)).transfer.survey).toMatchObject({ score: 4, comment: 'quick and kind' });
  });

  it('lets a survey lapse after five minutes, and refuses a late answer', async () => {
    const chat = await escalated(desk('end'), 'escalation: { survey: {} }');
    await tell(chat, { type: 'finished' });
    await chat.wait(5 * MINUTE - 1);
    expect(await status(chat)).toBe('escalated');
    await chat.wait(1);
    expect(await status(chat)).toBe('completed');
    await expect(tell(chat, { type: 'survey', score: 5 })).rejects.toMatchObject({ code: 'SURVEY_CLOSED' });
  });

  it.each([
    ['end', 'completed'],
    ['return', 'active'],
  ])('keeps a late wrap-up, which cannot alter post_agent: %s', async (postAgent, after) => {
    const chat = await escalated(desk(postAgent));
    await expect(tell(chat, { type: 'wrap_up' })).rejects.toMatchObject({ code: 'TRANSFER_NOT_ENDED' });
    await tell(chat, { type: 'finished' });
    await chat.wait(HOUR);
    await tell(chat, { type: 'wrap_up', code: 'paid' });
    expect((await escalation(chat)).transfer.wrapUp).toEqual({ code: 'paid' });
    expect(await status(chat)).toBe(after);
    await expect(tell(chat, { type: 'said', text: 'late' })).rejects.toMatchObject({
      code: 'TRANSFER_ENDED',
    });
  });

  it('tells the customer of a refusal, cancels the task and leaves the agent in charge', async () => {
    const chat = await escalated(desk('end'));
    expect(await tell(chat, { type: 'refused', message: 'queue full' })).toEqual([
      expect.stringMatching(/could not connect/),
    ]);
    expect(await escalation(chat)).toMatchObject({
      status: 'cancelled',
      outcome: 'refused',
      transfer: { endDetail: 'queue full' },
    });
    expect(await chat.say('hello')).toEqual(['Which city?']);
    expect(chat.events('escalation_trigger_check')).toMatchObject([
      { outcome: 'suppressed_after_failed_transfer' },
    ]);
  });

  it('says when a closed desk opens, and keeps nobody waiting', async () => {
    const chat = await escalated(
      desk(),
      'escalation: { queues: { payouts: { hours: { week: { tue: "08:00-17:00" } } } } }',
    );
    expect(replies(chat.last).slice(1)).toEqual([expect.stringMatching(/back on Tuesday, January 8.* 8:00/)]);
    expect(chat.last).toMatchObject({ action: 'continue', state: { status: 'active' } });
  });

  it('takes the conversation back when nobody picks up, or the person stops answering', async () => {
    const unpicked = await escalated(desk('end'));
    expect(await unpicked.wait(15 * MINUTE - 1)).toEqual([]);
    expect(await unpicked.wait(1)).toEqual([expect.stringMatching(/nobody on our team is free/)]);
    expect(unpicked.last.state).toMatchObject({
      status: 'active',
      values: { escalation: { outcome: 'expired' } },
    });

    const silent = await escalated(desk());
    await tell(silent, { type: 'said', text: 'One moment' });
    expect(await silent.wait(HOUR)).toEqual([]);
    await silent.say('still there?');
    expect(await silent.wait(30 * MINUTE)).toEqual([expect.stringMatching(/stopped answering/)]);
  });

  it('never ends a live transfer because its task has expired or been answered', async () => {
    const chat = await escalated(desk(), 'escalation: { abandon_after: 3d }');
    await tell(chat, { type: 'said', text: 'Looking' });
    expect(await chat.wait(DAY)).toEqual([]);
    expect(await escalation(chat)).toMatchObject({ status: 'expired', transfer: { status: 'active' } });

    const answered = await escalated(desk());
    await tell(answered, { type: 'joined' });
    expect((await resolve(answered, 'yes', { apply: true })).resolution.applied).toBe(false);
    expect(await answered.say('hello')).toEqual([]);
  });

  it('tells the agent what a person did who was still talking when the task expired', async () => {
    for (const [event, outcome, after] of [
      [{}, 'returned', 'active'],
      [{ apply: true }, 'resolved', 'completed'],
    ]) {
      const chat = await escalated(reviewAtDesk, 'sla: { due: 10m }');
      await tell(chat, { type: 'said', text: 'Looking' });
      await chat.wait(HOUR);
      await tell(chat, { type: 'finished', decision: 'no', ...event });
      expect(chat.last.state).toMatchObject({
        status: after,
        values: { escalation: { outcome, decision: 'no' } },
      });
      expect(await escalation(chat)).toMatchObject({ status: 'expired', resolution: { decision: 'no' } });
    }
  });

  it.each([
    ['yes', 'Which city?', 'active'],
    ['no', 'This conversation has been completed.', 'completed'],
  ])('performs the action for "%s" at a disconnect with apply', async (decision, line, after) => {
    const chat = await escalated(reviewAtDesk.replace('post_agent: return', 'post_agent: end'));
    const event = { type: 'finished', name: 'Ana', decision, fields: { limit: 5 }, apply: true };
    expect(await tell(chat, event)).toEqual([`[Human Agent Ana]: ${decision}`, line]);
    expect(chat.last.state).toMatchObject({
      status: after,
      values: { escalation: { fields: { limit: 5 } } },
    });
  });

  it('says that the person has left, only to a customer who is owed an answer', async () => {
    for (const [texts, told] of [
      [[], []],
      [['One more thing'], [expect.stringMatching(/has left the conversation/)]],
    ]) {
      const chat = await escalated(desk());
      await tell(chat, { type: 'said', text: 'All done' });
      await chat.say(...texts);
      expect(await tell(chat, { type: 'finished' })).toEqual(told);
    }
  });

  it.each([
    ['picks up', []],
    ['answers after taking it', [{ type: 'joined', name: 'Bo' }]],
  ])('keeps a review open when nobody %s, and tells the customer once', async (_, events) => {
    const chat = await escalated(reviewAtDesk);
    for (const event of events) await tell(chat, event);
    expect(await chat.wait(20 * HOUR)).toEqual([expect.stringMatching(/passed this to/)]);
    expect(await chat.say('Any news?')).toEqual([expect.stringMatching(/is waiting for/)]);
    await tell(chat, { type: 'joined', name: 'Ana' });
    expect(await chat.say('Hello')).toEqual([]);
    expect(await tell(chat, { type: 'finished', decision: 'yes', apply: true })).toContain('Which city?');
  });

  it.each(['15m', '3d'])(
    'withdraws an untaken review when its task expires, with pickup_within %s',
    async (limit) => {
      const chat = await escalated(reviewAtDesk, `escalation: { pickup_within: ${limit} }`);
      expect((await chat.wait(DAY)).at(-1)).toMatch(/in time/);
      expect(await escalation(chat)).toMatchObject({ status: 'expired', transfer: { end: 'task_closed' } });
      expect(await status(chat)).toBe('active');
    },
  );

  it('silences the rungs of a ladder together, but not a trigger about another message', async () => {
    const triggers = [
      'amount > 400',
      'amount > 1 AND input contains "lawyer"',
      'amount > 1 AND input contains "press"',
    ]
      .map((when) => `\n      - WHEN: ${when}\n        REASON: "Needs a look"`)
      .join('');
    const chat = await escalated(desk().replace('triggers:', `triggers:${triggers}`));
    const actions = [];
    for (const text of ['my lawyer', 'the press', 'the press']) {
      await tell(chat, { type: 'finished' });
      await chat.say(text);
      actions.push(chat.last.action);
    }
    expect(actions).toEqual(['escalate', 'escalate', 'continue']);
  });

  it('erases the delivery record of a transfer that the session no longer keeps', async () => {
    const chat = await escalated(desk());
    const sent = [];
    const { kind } = chat.runtime.runners.find((runner) => runner.kind.kind === TRANSFER);
    const { handle } = kind;
    kind.handle = (work) => (sent.push(`${work.input?.type} ${work.runId.split('/').at(-1)}`), handle(work));
    for (let more = 0; more < 50; more++) {
      await chat.send({ type: 'reset' });
      await chat.say('hi', '500');
    }
    await chat.wait(0);
    expect(sent.filter((each) => each.startsWith('erase'))).toEqual(['erase t1']);
  });

  it('leaves a pause in place when the person leaves with no decision', async () => {
    const chat = await escalated(reviewAtDesk);
    await tell(chat, { type: 'finished' });
    expect(await chat.say('thanks')).toEqual([expect.stringMatching(/is waiting for/)]);
  });
});

describe('with a reviewer', () => {
  it('pauses, and gives each message the waiting line until the task is resolved', async () => {
    const chat = await escalated(reviewer());
    expect(await chat.say('Oslo')).toEqual([expect.stringMatching(/is waiting for/)]);
    expect(await escalation(chat)).toMatchObject({
      paused: true,
      level: 0,
      decisions: ['no', 'legal', 'maybe', 'yes'],
    });
    await resolve(chat, 'yes');
    expect(chat.events('escalation_resolved')).toMatchObject([
      { decision: 'yes', respondedBy: 'Ana', source: 'api' },
    ]);
    expect(await chat.say('hello')).toEqual(['Which city?']);
  });

  it.each([
    ['no', 'complete'],
    ['No', 'continue'],
    ['legal', 'handoff'],
    ['yes', 'continue'],
    ['maybe', 'continue'],
  ])(
    'reports the first entry that holds for "%s", as %s, and does not perform it',
    async (decision, action) => {
      const chat = await escalated(reviewer());
      expect((await resolve(chat, decision)).resolution.action).toBe(action);
      expect(chat.last).toMatchObject({ said: [], state: { agent: 'Payouts', status: 'active' } });
    },
  );

  it.each(['always', '*'])('lets %s hold for any decision', async (condition) => {
    const chat = await escalated(agent(`on_human_complete:\n      - IF ${condition}: COMPLETE`));
    expect((await resolve(chat, 'whatever')).resolution.action).toBe('complete');
  });

  it.each([
    ['no', 'This conversation has been completed.'],
    ['legal', 'Your case number?'],
    ['yes', 'Which city?'],
  ])('performs the action for "%s" with apply', async (decision, line) => {
    const chat = await escalated(reviewer());
    await resolve(chat, decision, { apply: true });
    expect(replies(chat.last)).toEqual([`[Human Agent Ana]: ${decision}`, line]);
  });

  it('does not announce a success when a rejection or silence ends the wait', async () => {
    const success = reviewer('COMPLETE:\n    - WHEN: amount IS SET\n      RESPOND: "Paid."');
    const rejected = await escalated(success);
    await resolve(rejected, 'no', { apply: true });
    expect(replies(rejected.last)).not.toContain('Paid.');
    expect(await (await escalated(success)).wait(DAY)).toEqual([expect.stringMatching(/in time/)]);
  });

  it('takes an inbox answer once the task is claimed, adds it to the history and waits for the customer', async () => {
    const chat = await escalated(reviewer());
    const resolution = { decision: 'yes', respondedBy: 'Ana', message: 'Go ahead', notes: 'private' };
    const answer = { type: 'resolve', source: 'inbox', resolution };
    await expect(command(chat, answer)).rejects.toMatchObject({ code: 'TASK_NOT_CLAIMED' });
    await command(chat, { type: 'claim', userId: 'ana' });
    await expect(command(chat, { type: 'claim', userId: 'bo' })).rejects.toMatchObject({
      code: 'TASK_ALREADY_CLAIMED',
    });
    await command(chat, answer);
    expect(replies(chat.last)).toEqual(['[Human Agent Ana]: Go ahead']);
    expect(await status(chat)).toBe('active');
    expect(await chat.say('hello')).toEqual(['Which city?']);
  });

  it('refuses to resolve a task that is completed, cancelled or expired', async () => {
    for (const [end, code] of [
      [(chat) => resolve(chat, 'yes'), 'ESCALATION_ALREADY_RESOLVED'],
      [(chat) => command(chat, { type: 'cancel' }), 'ESCALATION_NOT_RESOLVABLE'],
      [(chat) => chat.wait(DAY), 'ESCALATION_NOT_RESOLVABLE'],
    ]) {
      const chat = await escalated(reviewer());
      await end(chat);
      await expect(resolve(chat, 'no')).rejects.toMatchObject({ code });
      expect(await status(chat)).toBe('active');
    }
  });

  it('ends a pause after seven days, whatever the service level', async () => {
    const chat = await escalated(reviewer(), 'sla: { due: 30d }');
    expect(await chat.wait(7 * DAY - 1)).toEqual([]);
    expect(await chat.wait(1)).toEqual([expect.stringMatching(/in time/)]);
    await chat.wait(DAY);
    expect(await chat.detail()).toMatchObject({ status: 'ended', disposition: 'timeout' });
  });

  it('cancels the task on a reset, and never lands its answer on a later one', async () => {
    const chat = await escalated(reviewer());
    const { taskId } = await escalation(chat);
    await chat.send({ type: 'reset' });
    await chat.say('hi', '600');
    const late = { type: 'resolve', source: 'api', resolution: { decision: 'yes', respondedBy: 'Ana' } };
    await expect(command(chat, late, taskId)).rejects.toMatchObject({ code: 'ESCALATION_NOT_RESOLVABLE' });
    expect(await escalation(chat)).toMatchObject({ status: 'pending', context: { amount: 600 } });
    await chat.runtime.sessions.erase(chat.ref);
    expect((await chat.runtime.inbox.tasks('test', { offset: 0, limit: 9 })).total).toBe(0);
  });
});
