import { reasonEffect, toolEffect } from '../index';
import { checkProject } from '@handback/language';
import { performer } from '@handback/runtime';
import { given, sourcesOf, useModelServer } from '@handback/testing';

const model = useModelServer();
jest.spyOn(console, 'warn').mockImplementation(() => undefined);
const codesOf = (agents) => checkProject(sourcesOf(agents)).diagnostics.map(({ code }) => code);
const failure = (code) => ({ error: { code, message: 'No.' } });

/** The tool gives each reply in turn, and then succeeds. */
async function withTool(agents, ...replies) {
  const calls = [];
  const tool = performer(toolEffect, ({ args }, step) =>
    step.read(() => {
      calls.push(args);
      return replies.shift() ?? { result: { ref: 'R1' } };
    }),
  );
  return Object.assign(await given(agents, { performers: [tool], settings: 'entry: Hire' }), { calls });
}

const hire = (sections, { step = '', effects = true } = {}) => `
  AGENT: Hire
  GOAL: "Hire out canoes"
  TOOLS:
    reserve(canoes: number) -> {ref: string}
      side_effects: ${effects}
  FLOW:
    ask:
      REASONING: false
      GATHER:
        - canoes: required
          type: number
          prompt: "How many?"
          max_retries: 1
      THEN: book
    book:
      REASONING: false
      CALL: reserve
        WITH:
          canoes: canoes
        AS: booking
      RESPOND: "Booked {{booking.ref}}."
      ${step}
      THEN: bye
    bye:
      REASONING: false
      RESPOND: "Bye."
      THEN: COMPLETE
  HANDOFF:
    - TO: Groups
  ${sections}

  AGENT: Groups
  GOAL: "Book groups"
  COMPLETE:
    - WHEN: true
      RESPOND: "Groups here."
`;

describe('constraints', () => {
  const rule = (text, onFail = '"Five at most."') =>
    hire(`CONSTRAINTS:\n    - ${text}\n      ON_FAIL: ${onFail}`);

  it.each([
    'REQUIRE canoes <= 5',
    'LIMIT: canoes <= 5',
    'RESTRICT canoes > 5',
    'REQUIRE canoes > 5 IMPLIES permit == true',
    'REQUIRE canoes <= 5 WHEN channel == "digital"',
    'REQUIRE tool_args.canoes <= 5 BEFORE calling reserve',
  ])('%s stops the call, and its text is the whole reply', async (text) => {
    const chat = await withTool(rule(text));
    expect(await chat.say('hi', '9')).toEqual(['Five at most.']);
    expect([chat.calls, chat.last.state.values.canoes]).toEqual([[], 9]);
  });

  it.each(['REQUIRE canoes <= 5', 'REQUIRE canoes <= 5 BEFORE calling reserve'])(
    '%s takes the next answer in place of the one that broke it',
    async (text) => {
      const chat = await withTool(rule(text));
      expect(await chat.say('hi', '9', '8')).toEqual(['Five at most.']);
      expect(await chat.say('3')).toEqual(['Booked R1.', 'Bye.']);
      expect(chat.calls).toEqual([{ canoes: 3 }]);
    },
  );

  it.each([
    ['before_turn', '"Five at most."'],
    ['after_turn', '"Five at most."'],
    ['before_turn', '\n        CLEAR: canoes\n        RESPOND: "Five at most."'],
  ])('takes the next answer though %s calls a tool', async (hook, onFail) => {
    const chat = await withTool(
      rule(
        'REQUIRE canoes <= 5',
        `${onFail}\n  HOOKS:\n    ${hook}:\n      CALL: reserve(1)\n        AS: spare`,
      ),
    );
    expect(await chat.say('hi', '9')).toEqual(['Five at most.']);
    expect(await chat.say('3')).toEqual(['Booked R1.', 'Bye.']);
  });

  it.each(['WARN canoes <= 5', 'REQUIRE canoes <= 5 WHEN channel == "voice"', 'REQUIRE age >= 18'])(
    '%s lets the flow go on',
    async (text) => {
      expect(await (await withTool(rule(text))).say('hi', '9')).toEqual(['Booked R1.', 'Bye.']);
    },
  );

  it.each(['REQUIRE age >= 18', 'RESTRICT canoes / 0 > 1'])(
    '%s blocks a call when it cannot be decided',
    async (text) => {
      const chat = await withTool(rule(`${text} BEFORE calling reserve`, 'BLOCK'));
      expect(await chat.say('hi', '2')).toEqual(['Sorry, I cannot go ahead with that.']);
    },
  );

  it('holds back a result, and not a question, BEFORE returning results', async () => {
    const chat = await withTool(
      rule('REQUIRE caller.verified == true BEFORE returning results', '"Sign in first."'),
    );
    expect(await chat.say('hi')).toEqual(['How many?']);
    expect(await chat.say('2')).toEqual(['Sign in first.']);
  });

  it.each([
    ['HANDOFF Groups', ['Groups here.']],
    ['GOTO bye', ['Bye.']],
    ['GOTO ask', ['How many?']],
    ['ESCALATE "Too many"', [expect.stringContaining('I have passed this to')]],
  ])('runs ON_FAIL: %s', async (onFail, replies) => {
    for (const before of ['', ' BEFORE calling reserve']) {
      const chat = await withTool(rule(`REQUIRE canoes <= 5${before}`, onFail));
      expect([await chat.say('hi', '9'), chat.calls]).toEqual([replies, []]);
    }
  });

  it.each([
    ['approve', ['Booked R1.', 'Bye.']],
    ['reject', ['Sorry, I cannot go ahead with that.']],
  ])('opens no second task once a reviewer has said %s', async (decision, replies) => {
    const chat = await withTool(
      rule('REQUIRE canoes <= 5 WHEN escalation.decision != "approve"', 'ESCALATE "Too many"'),
    );
    await chat.say('hi', '9');
    await chat.send({
      type: 'task',
      command: { type: 'resolve', resolution: { decision, respondedBy: 'lead' } },
    });
    expect((await chat.say('well?')).slice(-replies.length)).toEqual(replies);
    expect(chat.last.state.status).not.toBe('escalated');
  });

  it('counts failures, and runs ON_EXHAUSTED after MAX_REPEATS', async () => {
    const block = [
      'RESPOND: "Try {{_abl_constraint_fail_count}}."',
      'CLEAR: canoes',
      'MAX_REPEATS: 2',
      'ON_EXHAUSTED: HANDOFF Groups',
    ];
    const chat = await withTool(rule('REQUIRE canoes <= 5', ['', ...block].join('\n        ')));
    expect([await chat.say('hi', '9'), await chat.say('8'), await chat.say('7')]).toEqual([
      ['Try 1.'],
      ['Try 2.'],
      ['Groups here.'],
    ]);
  });

  it('collects a value that no step asks for, and then checks again', async () => {
    const chat = await withTool(
      rule(
        'REQUIRE permit IS SET BEFORE calling reserve',
        '\n        COLLECT: [permit]\n        THEN: retry',
      ),
    );
    expect(await chat.say('hi', '9')).toEqual(['Please tell me your permit.']);
    expect(await chat.say('P77')).toEqual(['Booked R1.', 'Bye.']);
  });

  const WAIVER = `
    AGENT: Hire
    GOAL: "Take the waiver"
    GATHER:
      agrees:
        prompt: "Agreed?"
        type: boolean
    CONSTRAINTS:
      - REQUIRE agrees != false
        ON_FAIL: "I need your agreement."
    COMPLETE:
      - WHEN: agrees IS SET
        RESPOND: "Noted."
  `;

  it('withholds completion until the rule holds', async () => {
    const chat = await given(WAIVER);
    expect(await chat.say('hi', 'no')).toEqual(['I need your agreement.']);
    expect(await chat.say('yes')).toEqual(['Noted.']);
  });

  it('lets the customer leave a child whose rule is broken, with no return effects', async () => {
    const chat = await given(`
    SUPERVISOR: Desk
    GOAL: "Route"
    HANDOFF:
      - TO: Hire
        WHEN: input == "hi"
        EXPECT_RETURN: true
    ${WAIVER}`);
    await chat.say('hi', 'no', 'never mind');
    expect(chat.last.state).toEqual({ agent: 'Desk', status: 'active', values: {} });
  });

  it('never releases a completion that breaks a rule, and flags it the fourth time', async () => {
    const chat = await given(WAIVER);
    await chat.say('hi', 'no', 'no', 'no');
    expect(chat.last.state.status).toBe('active');
    await chat.say('no');
    expect(chat.last.state.status).toBe('escalated');
  });

  it.each(
    [
      [rule('Be polite'), 'PLAIN_CONSTRAINT_LIST_ITEMS'],
      [rule('REQUIRE a BEFORE lunch'), 'W824'],
      [rule('REQUIRE a BEFORE calling reserv'), 'UNKNOWN_TOOL'],
      [rule('REQUIRE a', 'GOTO nowhere'), 'DANGLING_STEP_REF'],
      [rule('REQUIRE a', 'HANDOFF Nobody'), 'INVALID_HANDOFF_TARGET'],
      [rule('REQUIRE a', 'ESCALATE'), 'ESCALATE_FLAG_ONLY'],
      [hire('CONSTRAINTS:\n    booking:\n      - WARN a'), 'W823'],
      [hire('ON_ERROR:\n    tool_timeout: CONTINUE'), 'ON_ERROR_HANDLER_TYPE_DRIFT'],
      [hire('ON_ERROR:\n    tool_error:\n      THEN: bye'), 'INVALID_ERROR_ACTION'],
      [hire('ON_ERROR:\n    tool_error: "Sorry."'), 'ON_ERROR_CONTINUES'],
    ].map(([agents, code]) => [code, agents]),
  )('reports %s', (code, agents) => expect(codesOf(agents)).toContain(code));
});

describe('ON_ERROR', () => {
  const handler = (...lines) => `ON_ERROR:\n    tool_error:\n      ${lines.join('\n      ')}`;

  it('sends error_default for an unhandled error, and the session stays open', async () => {
    const chat = await withTool(hire(''), failure('tool_error'));
    expect(await chat.say('hi', '2')).toEqual([expect.stringMatching(/went wrong/)]);
    expect(await chat.say('again')).toEqual(['Booked R1.', 'Bye.']);
  });

  it.each([
    ['CONTINUE', ['Failed: rate_limit.', 'Bye.']],
    ['RETRY_STEP', ['Failed: rate_limit.']],
    ['HANDOFF Groups', ['Failed: rate_limit.', 'Groups here.']],
    ['BACKTRACK\n      BACKTRACK_TO: bye', ['Failed: rate_limit.', 'Bye.']],
    ['COMPLETE', ['Failed: rate_limit.']],
    ['ESCALATE with REASON: "It failed"', ['Failed: rate_limit.', expect.any(String)]],
  ])('responds and then runs %j', async (then, replies) => {
    const chat = await withTool(
      hire(handler('RESPOND: "Failed: {{_error.subtype}}."', `THEN: ${then}`)),
      failure('rate_limit'),
    );
    expect(await chat.say('hi', '2')).toEqual(replies);
    expect(chat.calls).toHaveLength(1);
  });

  it("searches the step's handlers, then the agent's, each by subtype, type and default", async () => {
    const agent =
      'ON_ERROR:\n    default: "default"\n    tool_error: RESPOND "type"\n    - TYPE: tool_error\n      SUBTYPE: auth_failure\n      RESPOND: "subtype"';
    const step =
      'ON_ERROR:\n        - TYPE: tool_error\n          SUBTYPES: [rate_limit]\n          RESPOND: "step"';
    const first = async (code) =>
      (
        await (
          await withTool(
            hire(agent.replace(/\n {4}(default.*)\n {4}(tool_error.*)/, '\n    - $1\n    - $2'), { step }),
            failure(code),
          )
        ).say('hi', '2')
      )[0];
    expect([await first('rate_limit'), await first('auth_failure'), await first('tool_error')]).toEqual([
      'step',
      'subtype',
      'type',
    ]);
  });

  const retrying = handler(
    'RETRY: 3',
    'RETRY_DELAY: 100',
    'RETRY_BACKOFF: exponential',
    'RETRY_MAX_DELAY: 300',
  );

  it('retries with its backoff before anything else', async () => {
    const chat = await withTool(
      hire(retrying, { effects: false }),
      ...Array(3).fill(failure('tool_timeout')),
    );
    expect(await chat.say('hi', '2')).toEqual(['Booked R1.', 'Bye.']);
    expect(chat.events('agent_error_retry').map(({ delayMs }) => delayMs)).toEqual([100, 200, 300]);
  });

  it('never retries a write that may have happened', async () => {
    const chat = await withTool(hire(retrying), failure('rate_limit'), failure('tool_timeout'));
    await chat.say('hi', '2');
    expect(chat.calls).toHaveLength(2);
  });

  it('keeps asking after a validation error that it continues from', async () => {
    const chat = await withTool(hire('ON_ERROR:\n    validation_error: "Digits, please."'));
    expect(await chat.say('hi', 'plenty')).toEqual(['Digits, please.', 'How many?']);
  });

  it('takes a routing error when a scripted route is switched off', async () => {
    const agents = (sections) =>
      hire(sections)
        .replace('THEN: book', 'THEN: HANDOFF Groups')
        .replace('- TO: Groups', '- TO: Groups\n      ENABLED_WHEN: caller.groups');
    expect(await (await withTool(agents(''))).say('hi', '2')).toEqual([
      'Sorry, that is not available at the moment.',
    ]);
    expect(
      await (await withTool(agents('ON_ERROR:\n    routing_error: "No groups."'))).say('hi', '2'),
    ).toEqual(['No groups.']);
  });

  it('answers for a model that fails', async () => {
    model.otherwise = { status: 500 };
    const chat = await given('AGENT: Chat\nGOAL: "Talk"\nON_ERROR:\n  unknown_error: "Ring us."', {
      settings: model.settings({ retries: 0 }),
    });
    expect(await chat.say('tell me about canoes')).toEqual(['Ring us.']);
  });
});

describe('guardrails', () => {
  const rail = (...lines) =>
    `GUARDRAILS:\n    rail:\n      message: "Stopped."\n      ${lines.join('\n      ')}`;
  const echo = (...lines) => `
  AGENT: Echo
  GOAL: "Repeat"
  HOOKS:
    before_turn:
      WHEN: true
        RESPOND: "{{input}}"
  ${rail(...lines)}`;
  const TEXT = 'Hello there. Mail <b>a@b.example</b> now.';

  it.each([
    ['output', 'abl.contains_email(output)', 'warn', TEXT],
    ['output', 'abl.contains_email(response)', 'block', 'Stopped.'],
    ['input', 'abl.contains_email(input)', 'block', 'Stopped.'],
    ['input', 'input matches "a@[a-z.]+"', 'redact', 'Hello there. Mail <b>[REDACTED]</b> now.'],
    ['output', 'LENGTH(output) > 5', 'redact', 'Stopped.'],
    ['output', 'output contains "Mail"', 'filter', 'Hello there.'],
    ['output', 'abl.word_count(output) > 3', 'fix\n      fix_strategy: truncate', 'Hello there. Mail'],
    [
      'output',
      'output contains "<b>"',
      'fix\n      fix_strategy: strip_html',
      'Hello there. Mail a@b.example now.',
    ],
    ['output', 'true', 'fix', 'Stopped.'],
    ['output', 'output / 0 > 1', 'block', TEXT],
  ])('on %s, when %s, can %j', async (kind, check, action, reply) => {
    expect(
      await (await given(echo(`kind: ${kind}`, `check: ${check}`, `action: ${action}`))).say(TEXT),
    ).toEqual([reply]);
  });

  it('blocks on a check with no answer when the project fails closed', async () => {
    const chat = await given(echo('check: output / 0 > 1', 'action: block'), {
      settings: 'guardrail_fail_mode: closed',
    });
    expect(await chat.say(TEXT)).toEqual(['Stopped.']);
  });

  it('keeps a blocked message out of the transcript, and can flag the session', async () => {
    const chat = await given(echo('kind: input', 'check: abl.contains_email(input)', 'action: escalate'));
    await chat.say(TEXT);
    expect(JSON.stringify(await chat.detail())).not.toContain('b.example');
    expect(chat.last.state.status).toBe('escalated');
  });

  it.each([
    ['tool_input', 'tool_input.canoes > 5', 0],
    ['tool_output', 'tool_output.ref == "R1"', 1],
  ])('fails a call on its %s', async (kind, check, calls) => {
    const chat = await withTool(hire(rail(`kind: ${kind}`, `check: ${check}`, 'action: block')));
    expect(await chat.say('hi', '9')).toEqual([expect.stringMatching(/went wrong/)]);
    expect(chat.calls).toHaveLength(calls);
  });

  it('refuses a handoff', async () => {
    const agents = hire(rail('kind: handoff', 'check: handoff.to == "Groups"', 'action: block')).replace(
      'THEN: book',
      'THEN: HANDOFF Groups',
    );
    expect(await (await withTool(agents)).say('hi', '2')).toEqual(['Stopped.']);
  });

  it('has a model judge a reply and write it again, with nothing streamed', async () => {
    const replies = ['Take two pills.', 'YES', 'Please ask a doctor.', 'No.'];
    model.otherwise = () => ({ text: replies.shift() });
    const agents = `\n  AGENT: Chat\n  GOAL: "Talk"\n  ${rail('llm_check: "It gives medical advice"', 'action: reask')}`;
    const chat = await given(agents, { settings: model.settings({ retries: 0 }) });
    const streams = jest.spyOn(reasonEffect, 'perform');
    expect(await chat.say('my head hurts')).toEqual(['Please ask a doctor.']);
    expect(streams.mock.calls.map(([, prompt]) => Boolean(prompt.streams))).toEqual([
      false,
      false,
      false,
      false,
    ]);
  });
});
