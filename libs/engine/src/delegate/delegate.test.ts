import { EventEmitter, once } from 'node:events';
import { SECOND } from '@handback/contracts';
import { checkProject } from '@handback/language';
import type { Performer } from '@handback/runtime';
import { dedent, given, sourcesOf, START, type Given } from '@handback/testing';

const indent = (text: string, width: number) => dedent(text).replace(/^(?=.)/gm, ' '.repeat(width));

const parent = (entry: string, rest = '') => `
AGENT: Desk
GOAL: "Serve"
GATHER:
  order:
    prompt: "Order?"
DELEGATE:
  - TO: Checker
    WHEN: order IS SET
    INPUT:
      ref: order
${indent(entry, 4)}
${dedent(rest)}
`;

const child = (step: string, rest = '', name = 'Checker') => `
AGENT: ${name}
GOAL: "Check"
${dedent(rest)}
FLOW:
  work:
    REASONING: false
${indent(step, 4)}
    THEN: COMPLETE
`;

const sets = (...lines: string[]) => `SET:\n${lines.map((line) => `  ${line}`).join('\n')}`;

async function afterCall(agents: string, options: Given = {}) {
  const chat = await given(agents, { settings: 'entry: Desk', ...options });
  const replies = await chat.say('hi', 'A-1');
  return { chat, replies, values: chat.last.state.values, done: chat.events('delegate_complete').at(-1) };
}

const diagnosticsOf = (agents: string) =>
  checkProject(sourcesOf(agents, { settings: 'entry: Desk' })).diagnostics;
const codes = (agents: string) => diagnosticsOf(agents).map(({ code }) => code);

describe('a delegate', () => {
  it('runs unseen within one turn, and only what RETURNS lists crosses', async () => {
    const { chat, replies, values, done } = await afterCall(
      parent(
        'RETURNS:\n  verdict: answer',
        'COMPLETE:\n  - WHEN: answer IS SET\n    RESPOND: "It is {{answer}}."',
      ) +
        child(`${sets('verdict = "ok for " + ref', 'saw = order IS SET', 'scratch = 1')}\nRESPOND: "Hidden"`),
    );
    expect(replies).toEqual(['It is ok for A-1.']);
    expect(Object.keys(values)).toEqual(['order', 'answer', 'delegate_result']);
    expect(chat.last.state.agent).toBe('Desk');
    expect(chat.events('handoff')).toEqual([]);
    expect(done).toMatchObject({ success: true });
    expect(chat.events('delegate_return_mapping')).toMatchObject([
      { setFields: ['answer'], blockedFields: [] },
    ]);
  });

  it("has a scope of its own, in which INPUT satisfies the child's field", async () => {
    const { values } = await afterCall(
      parent('RETURNS:\n  saw: saw\n  ref: echoed') +
        child(sets('saw = order IS SET'), 'GATHER:\n  ref:\n    prompt: "Ref?"'),
    );
    expect(values).toMatchObject({ saw: false, echoed: 'A-1' });
  });

  it("looks a field up in the result, then the JSON response, then the child's variables", async () => {
    const step = `${sets('response = "variable"', 'grade = "variable"', 'other = "variable"')}\nRESPOND: '{"grade": "json", "response": "json"}'`;
    const { values } = await afterCall(
      parent('RETURNS:\n  response: a\n  grade: b\n  other: c') + child(step),
    );
    expect(values).toMatchObject({ a: '{"grade": "json", "response": "json"}', b: 'json', c: 'variable' });
  });

  it('keeps the whole result under USE_RESULT, and writes no variable for a schema', async () => {
    const { values } = await afterCall(
      parent('RETURNS:\n  grade: string\nUSE_RESULT: check') +
        child(`${sets('grade = "A"')}\nRESPOND: "Done"`),
    );
    expect(values).toEqual({
      order: 'A-1',
      check: {
        response: 'Done',
        responseText: 'Done',
        action: { type: 'complete' },
        returns: { grade: 'A' },
      },
    });
  });

  it('clears with null, keeps with "", and passes over what is missing', async () => {
    const { values } = await afterCall(
      parent('RETURNS:\n  a: a\n  b: b\n  c: c') + child(sets('a = null', 'b = ""', 'c = nothing')),
      { opening: { variables: { a: 1, b: 2, c: 3 } } },
    );
    expect([values['a'], values['b'], values['c']]).toEqual([undefined, 2, 3]);
  });

  it('blocks unsafe keys and scrubs secrets', async () => {
    const step = `RESPOND: '{"constructor": 1, "data": {"__proto__": {"x": 1}, "api_key": "k-123456", "note": "Bearer abcdefghijklmnopqrstuvwx"}}'`;
    const { chat, values } = await afterCall(
      parent('RETURNS:\n  constructor: made\n  data: data') + child(step),
    );
    expect(values['made']).toBeUndefined();
    expect(values['data']).toEqual({ api_key: '[REDACTED]', note: expect.stringContaining('[REDACTED]') });
    expect(chat.events('delegate_return_mapping')).toMatchObject([{ blockedFields: ['made'] }]);
    expect(JSON.stringify(chat.last)).not.toMatch(/k-123456|abcdefghij/);
  });

  it('keeps a sensitive value masked on its way there and back', async () => {
    const agents =
      parent('RETURNS:\n  copy: copy').replace('prompt: "Order?"', 'prompt: "Order?"\n    sensitive: true') +
      child(`${sets('copy = ref')}\nRESPOND: "Got {{ref}}"`);
    const { chat, values } = await afterCall(agents);
    expect(values['copy']).toBe('[REDACTED]');
    expect(JSON.stringify(chat.last)).not.toContain('A-1');
  });

  it('shares tree memory on success, and drops its writes on failure', async () => {
    const memory = 'MEMORY:\n  persistent:\n    - PATH: workflow.note\n';
    const reply = `${memory}MESSAGES:\n  ask_more: "[{{workflow.note}}]"`;
    const writer = child(sets('workflow.note = "kept"', 'ok = true', 'never = nothing'), memory);
    expect((await afterCall(parent('RETURNS:\n  ok: ok', reply) + writer)).replies).toEqual(['[kept]']);
    expect((await afterCall(parent('RETURNS:\n  never: ok', reply) + writer)).replies).toEqual(['[]']);
  });

  it('may delegate in its turn, but not back up the chain', async () => {
    const onward = (to: string) => `DELEGATE:\n  - TO: ${to}\n    RETURNS:\n      deep: deep`;
    const calls = (to: string) => `DO:\n  - DELEGATE: ${to}\n    RETURN: true`;
    const { chat, values } = await afterCall(
      parent('RETURNS:\n  deep: deep') +
        child(calls('Inner'), onward('Inner')) +
        child(`${calls('Checker')}\n  - SET: deep = "yes"`, '', 'Inner'),
    );
    expect(values['deep']).toBe('yes');
    expect(chat.events('delegate_complete')[0]?.['error']).toContain('Delegate cycle detected');
  });

  it('fires again after a success only when its INPUT has changed, and after a failure on the next turn', async () => {
    const { chat } = await afterCall(parent('RETURNS:\n  ok: ok') + child(sets('ok = true')));
    await chat.say('thanks a lot, what next?');
    expect(chat.events('delegate_start')).toHaveLength(0);
    await chat.say('actually my order is B-2', 'yes');
    expect(chat.events('delegate_start')).toHaveLength(1);

    const failing = await afterCall(parent('RETURNS:\n  ok: ok') + child(sets('ok = nothing')));
    expect(failing.chat.events('delegate_start')).toHaveLength(1);
    await failing.chat.say('well?');
    expect(failing.chat.events('delegate_start')).toHaveLength(1);
  });

  it('lets the routes see what came back', async () => {
    const { replies } = await afterCall(
      parent('RETURNS:\n  ok: ok', 'HANDOFF:\n  - TO: Next\n    WHEN: ok == true') +
        child(sets('ok = true')) +
        child('RESPOND: "Onward"', '', 'Next'),
    );
    expect(replies).toEqual(['Onward']);
  });

  it("called from a step maps the result's fields, and the step goes on only with RETURN: true", async () => {
    const caller = (keys: string) =>
      child(`DO:\n  - DELEGATE: Checker\n${indent(keys, 4)}\nRESPOND: "After {{said}}"`, '', 'Desk') +
      child('RESPOND: "Fine"');
    const map = 'ON_RETURN:\n  MAP:\n    response: said';
    expect(await (await given(caller(`RETURN: true\n${map}`))).say('hi')).toEqual(['After Fine']);
    expect((await (await given(caller(map))).say('hi')).join()).not.toContain('After');
  });
});

describe('a delegate that fails', () => {
  const EMPTY = child(sets('ok = nothing'));

  it('is one that needs an answer from the customer', async () => {
    const { done, replies } = await afterCall(
      parent('') + child('GATHER:\n  - colour:\n      prompt: "Colour?"'),
    );
    expect(done).toMatchObject({
      success: false,
      error: expect.stringContaining('Delegate child requested user input'),
    });
    expect(replies.join()).not.toContain('Colour?');
  });

  it('is one that returns none of its RETURNS, and by default the parent carries on with no result', async () => {
    const { done, values, replies } = await afterCall(parent('RETURNS:\n  ok: ok') + EMPTY);
    expect(done).toMatchObject({
      success: false,
      error: expect.stringContaining('completed without required return values'),
    });
    expect(values).toEqual({ order: 'A-1' });
    expect(replies).toHaveLength(1);
  });

  it('says its RESPOND, and the parent carries on', async () => {
    const { replies } = await afterCall(
      parent(
        'RETURNS:\n  ok: ok\nON_FAILURE: RESPOND "No luck."',
        'COMPLETE:\n  - WHEN: order IS SET\n    RESPOND: "Bye."',
      ) + EMPTY,
    );
    expect(replies).toEqual(['No luck.', 'Bye.']);
  });

  it('flags the session under ESCALATE, with no transfer', async () => {
    const { chat } = await afterCall(parent('RETURNS:\n  ok: ok\nON_FAILURE: ESCALATE') + EMPTY);
    expect(chat.last.state.status).toBe('escalated');
    expect(chat.events('agent_transfer_initiated')).toEqual([]);
    expect(await chat.say('hello?')).toEqual([expect.stringMatching(/^\[HUMAN AGENT\] Message received/)]);
  });

  it('ignores ON_FAIL, and the checker says so', async () => {
    const agents = parent('RETURNS:\n  ok: ok\nON_FAIL: RESPOND "No luck."') + EMPTY;
    expect(codes(agents)).toContain('DELEGATE_ON_FAIL_IGNORED');
    expect((await afterCall(agents)).replies).not.toContain('No luck.');
  });

  it.each([
    ['TIMEOUT: 5s', 5 * SECOND],
    ['', 30 * SECOND],
  ])('is one that outlasts "%s"', async (timeout, ms) => {
    const slow = child('CALL: slow()\nSET: ok = true', 'TOOLS:\n  slow() -> object\n    side_effects: false');
    const calls = new EventEmitter();
    const hangs: Performer = {
      kind: 'tool',
      perform: (_request, _step, { deadline, work }) => (
        calls.emit('call', deadline),
        once(work.lease.signal, 'abort').then(() => ({ ok: true, result: {} }))
      ),
    };
    const chat = await given(parent(`${timeout}\nON_FAILURE: RESPOND "Too slow."`) + slow, {
      settings: 'entry: Desk\nsample_results:\n  slow: { result: {} }',
      performers: [hangs],
    });
    await chat.say('hi');
    const reply = chat.say('A-1');
    expect(await once(calls, 'call')).toEqual([START + ms]);
    await chat.wait(ms);
    expect(await reply).toEqual(['Too slow.']);
    expect(chat.events('delegate_complete')).toMatchObject([{ success: false, error: 'Delegate timeout' }]);
  });

  it('is one whose own deadline cuts a call off, which logs no error', async () => {
    const slow = child('CALL: slow()\nSET: ok = true', 'TOOLS:\n  slow() -> object\n    side_effects: false');
    const chat = await given(parent('TIMEOUT: 20ms\nON_FAILURE: RESPOND "Too slow."') + slow, {
      settings: 'entry: Desk\nsample_results:\n  slow: { result: {}, delay: 20s }',
    });
    const logged = jest.spyOn(chat.runtime.log, 'error');
    expect(await chat.say('hi', 'A-1')).toEqual(['Too slow.']);
    expect(logged).not.toHaveBeenCalled();
  });
});

describe('the checker', () => {
  it.each([
    ['UNKNOWN_DELEGATE_RETURN_FIELD', parent('RETURNS:\n  okk: ok') + child(sets('ok = true'))],
    [
      'DELEGATE_CHILD_GATHER_INPUT_UNMAPPED',
      parent('') + child('', 'GATHER:\n  colour:\n    prompt: "Colour?"'),
    ],
    ['DELEGATE_CHILD_HANDOFF_UNSUPPORTED', parent('') + child('', 'HANDOFF:\n  - TO: Desk')],
    ['INVALID_DELEGATE_TARGET', parent('')],
    ['SELF_DELEGATE_TARGET', parent('').replace('TO: Checker', 'TO: Desk')],
    ['IMMUTABLE_SYSTEM_IDENTIFIER', parent('RETURNS:\n  ok: user_id') + child(sets('ok = true'))],
    ['INVALID_TIMEOUT_SYNTAX', parent('TIMEOUT: soon') + child('')],
    ['INVALID_DELEGATE_FAILURE_ACTION', parent('ON_FAILURE: retry') + child('')],
    ['CEL_IN_INPUT_MAPPING', parent('').replace('ref: order', 'ref: order + 1') + child('')],
    ['AGENT_RETURNED_WORK_REQUIRES_ORCHESTRATOR', parent('', 'BEHAVIOR:\n  role: assistant') + child('')],
  ])('reports %s', (code, agents) => expect(codes(agents)).toContain(code));
});
