import { MINUTE } from '@handback/contracts';
import { dedent, eventually, given, RecordingServer, useModelServer } from '@handback/testing';
import { scrubCredentials } from '../memory/credentials';

const server = new RecordingServer();

const indent = (text) => dedent(text).trimEnd().replace(/^/gm, '  ');

/** Asks for an order, calls `refund`, and says how that went. */
const agent = (tools, { call = 'refund(order: order)', field = '', rest = '' } = {}) => `
AGENT: Clerk
GOAL: "Refund orders"
TOOLS:
${indent(tools)}
FLOW:
  ask:
    REASONING: false
    GATHER:
      - order:
          prompt: "Order?"
          ${field}
    THEN: pay
  pay:
    REASONING: false
    CALL: ${call}
      AS: paid
    ON_SUCCESS:
      RESPOND: "Done: {{paid}}"
      THEN: COMPLETE
    ON_FAIL:
      RESPOND: "Failed: {{paid.error.code}}"
      THEN: COMPLETE
${dedent(rest)}`;

const refund = (...lines) => bound('refund(order: string) -> object', ...lines);
const bound = (signature, ...lines) =>
  [signature, 'type: http', 'method: POST', `endpoint: "${server.url}/refunds"`, ...lines].join('\n  ');
const bodies = () => server.requests.map(({ body }) => JSON.parse(body));
const run = async (source, options?, answer = 'A-1') => {
  const chat = await given(source, options);
  return { chat, replies: await chat.say('hello', answer) };
};

describe('binding', () => {
  it("implements a bare signature with the project's tool of that name", async () => {
    const { replies } = await run(agent('refund(order: string) -> object'), {
      files: { 'tools/pay.tools.abl': `TOOLS:\n${indent(refund())}` },
    });
    expect([replies, bodies()]).toEqual([['Done: {}'], [{ order: 'A-1' }]]);
  });

  it('fails a tool that nothing implements', async () =>
    expect((await run(agent('refund(order: string)'))).replies).toEqual(['Failed: TOOL_NOT_BOUND']));

  it.each([
    ['A-1', 'Done: {"id":1}'],
    ['B-2', 'Failed: rate_limit'],
    ['C-3', 'Failed: tool_timeout'],
    ['D-4', 'Done: {"id":0}'],
  ])('answers %s from the first sample that fits, and leaves the back end alone', async (order, reply) => {
    const settings = `
      sample_results:
        refund:
          - { when: { order: A-1 }, result: { id: 1 } }
          - { when: { order: B-2 }, error: { code: rate_limit, message: Busy } }
          - { when: { order: C-3 }, delay: 1h, result: {} }
          - result: { id: 0 }`;
    expect([(await run(agent(refund('timeout: 10')), { settings }, order)).replies, server.requests]).toEqual(
      [[reply], []],
    );
  });
});

describe('arguments', () => {
  it('are converted to their declared types, and take their defaults', async () => {
    await run(
      agent(bound('refund(order: string, n: number, rush: boolean, why?: string, unit: string = "EUR")'), {
        call: 'refund(order: 7, n: "2.5", rush: "yes")',
      }),
    );
    expect(bodies()).toEqual([{ order: '7', n: 2.5, rush: true, unit: 'EUR' }]);
  });

  it.each([
    ['refund(order: order)', 'TOOL_REQUIRED_INPUT_MISSING'],
    ['refund(order: order, n: "")', 'TOOL_REQUIRED_INPUT_MISSING'],
    ['refund(order: order, n: "many")', 'TOOL_INPUT_INVALID'],
  ])('block the call %s with %s', async (call, code) => {
    const { chat, replies } = await run(agent(bound('refund(order: string, n: number)'), { call }));
    expect([replies, server.requests]).toEqual([[`Failed: ${code}`], []]);
    expect(JSON.stringify(chat.events('tool_precondition_failed'))).toContain('["n"]');
  });

  it('are filled from a gathered field of the same name', async () => {
    await run(agent(refund(), { call: 'refund()' }));
    expect(bodies()).toEqual([{ order: 'A-1' }]);
  });

  it('come from their own source whatever the caller gives, and hidden ones stay out of the trace', async () => {
    const sources = [
      'params:',
      '  owner:',
      '    source: auth',
      '    value: userId',
      '    hidden: true',
      '  shop:',
      '    source: config',
      '  code:',
      '    source: expr',
      '    value: LOWER(context.order)',
    ];
    const tool = bound(
      'refund(owner: string, shop: string, code: string)',
      ...sources,
      'context_access:',
      '  read: [order]',
    );
    const { chat } = await run(agent(tool, { call: 'refund(owner: "someone else")' }), {
      settings: 'config: { shop: north }',
      opening: { caller: { userId: 'u1' } },
    });
    expect(bodies()).toEqual([{ owner: 'u1', shop: 'north', code: 'a-1' }]);
    expect(chat.events('tool_call')[0].input).toEqual({ code: 'a-1' });
  });

  it('reach the tool whole when sensitive, and nobody else', async () => {
    server.answer({ body: { echo: '482913' } });
    const { chat, replies } = await run(
      agent(refund('confirm: always'), { field: 'sensitive: true' }),
      {},
      '482913',
    );
    await chat.say('yes');
    expect(bodies()).toEqual([{ order: '482913' }]);
    expect(chat.events('pii_plaintext_dispensed')).toEqual([{ toolName: 'refund', fields: ['order'] }]);
    expect(JSON.stringify([replies, chat.last])).not.toContain('482913');
  });
});

describe('confirmation', () => {
  const asking = (...lines) =>
    agent(
      refund('description: "Refund the order. It takes two days."', 'confirm: when_side_effects', ...lines),
    );

  it.each([
    [[]],
    [['confirm: never']],
    [['confirm: sometimes']],
    [['confirm: when_side_effects', 'effect: read_only']],
  ])('is not asked for with %j', async (lines) =>
    expect((await run(agent(refund(...lines)))).replies).toEqual(['Done: {}']),
  );

  it('holds the call, and runs it on a yes', async () => {
    const { chat, replies } = await run(asking('confirmation:', '  consent_action: "to your card"'));
    expect([replies, server.requests]).toEqual([
      ['Shall I refund the order (to your card)?\n- order: A-1\nPlease answer yes or no.'],
      [],
    ]);
    expect([await chat.say('yes please'), bodies()]).toEqual([['Done: {}'], [{ order: 'A-1' }]]);
  });

  it.each(['no', 'what does it cost?'])('cancels the call on "%s"', async (answer) => {
    const { chat } = await run(asking());
    expect([await chat.say(answer), server.requests]).toEqual([['Failed: TOOL_CONFIRMATION_DECLINED'], []]);
  });

  it('lapses after five minutes', async () => {
    const { chat } = await run(asking());
    await chat.wait(5 * MINUTE + 1);
    expect([await chat.say('yes'), server.requests]).toEqual([['Failed: TOOL_CONFIRMATION_EXPIRED'], []]);
  });

  it('says so when the same action was confirmed before', async () => {
    const { chat } = await run(asking().replace('THEN: COMPLETE', 'THEN: pay'));
    expect((await chat.say('yes')).at(-1)).toMatch(/^You have already confirmed this once/);
  });
});

describe('process', () => {
  const limited = (onFail) =>
    agent(
      bound(
        'refund(order: string, n: number)',
        'process:',
        '  before:',
        '    params:',
        '      n: params.n * 100',
        '    require:',
        '      - params.n <= 500',
        `    on_fail: ${onFail}`,
      ),
      { call: 'refund(order: order, n: 9)' },
    );

  it.each([
    ['reask("{{params.n}} is too much.")', ['900 is too much.', 'Failed: TOOL_PRECONDITION_FAILED'], []],
    ['block("No.")', ['Failed: TOOL_PRECONDITION_FAILED'], []],
    ['warn("Large.")', ['Done: {}'], [900]],
    ['use_original', ['Done: {}'], [9]],
    ['fallback(n: 500)', ['Done: {}'], [500]],
  ])('meets a failed require with %s', async (onFail, expected, sent) =>
    expect([(await run(limited(onFail))).replies, bodies().map(({ n }) => n)]).toEqual([expected, sent]),
  );

  it('reshapes the result', async () => {
    server.answer({ body: { data: { ref: 'R1' }, noise: 1 } });
    expect(
      (await run(agent(refund('process:', '  after:', '    result:', '      id: result.data.ref')))).replies,
    ).toEqual(['Done: {"id":"R1"}']);
  });
});

describe('results', () => {
  it('bind a failure as success false, with its code and message', async () => {
    server.answer({ status: 403 });
    const { chat } = await run(agent(refund('on_error:', '  set:', '    status: error.status')));
    expect(chat.last.state.values).toMatchObject({
      status: 403,
      paid: {
        success: false,
        __errorCode: 'auth_failure',
        error: { code: 'auth_failure', message: expect.any(String) },
      },
    });
  });

  it('set variables and run a do list', async () => {
    server.answer({ body: { id: 'R1', late: true } });
    const lines = [
      'on_result:',
      '  set:',
      '    ref: result.id',
      '  do:',
      '    - IF: result.late',
      '      RESPOND: "{{ref}} will be late."',
      '      THEN: COMPLETE',
      '    - ELSE:',
      '      RESPOND: "On time."',
    ];
    const { chat, replies } = await run(agent(refund(...lines)));
    expect([replies, chat.last.action]).toEqual([['R1 will be late.'], 'complete']);
  });

  it.each([
    ['on_result', 200, 'Done: {}'],
    ['on_error', 500, 'Failed: tool_error'],
  ])('never repeat the call when a handoff from %s returns', async (key, status, reply) => {
    server.answer({ status });
    const rest = `
      HANDOFF:
        - TO: Notes
          EXPECT_RETURN: true
      AGENT: Notes
      GOAL: "Note it"
      COMPLETE:
        - WHEN: true
          RESPOND: "Noted."`;
    const { replies } = await run(agent(refund(`${key}:`, '  do:', '    - HANDOFF: Notes'), { rest }));
    expect([replies, server.requests.length]).toEqual([['Noted.', reply], 1]);
  });

  it.each([
    [[], '[REDACTED]'],
    [['scrub_secrets: false'], 'hunter2'],
  ])('have credentials masked unless the tool says otherwise: %j', async (lines, shown) => {
    server.answer({ body: { password: 'hunter2' } });
    const { chat, replies } = await run(agent(refund(...lines)));
    expect(replies).toEqual([`Done: {"password":"${shown}"}`]);
    expect(JSON.stringify(chat.events('tool_call'))).not.toContain('hunter2');
  });

  it('count credentials by their key or their form, and ordinary data as neither', () => {
    const ordinary = {
      key: 'blue',
      next_page_token: 'p2',
      has_password: true,
      note: 'The bearer presents it.',
    };
    const secret = {
      apiKey: 'k',
      nested: [{ client_secret: 's' }],
      log: 'sent Bearer abc123def and eyJhbGciOi.eyJzdWIiOi.c2ln',
      pem: '-----BEGIN RSA PRIVATE KEY-----\nAA\n-----END RSA PRIVATE KEY-----',
    };
    expect(scrubCredentials(ordinary)).toEqual(ordinary);
    expect(scrubCredentials(secret)).toEqual({
      apiKey: '[REDACTED]',
      nested: [{ client_secret: '[REDACTED]' }],
      log: 'sent Bearer [REDACTED] and [REDACTED]',
      pem: '[REDACTED]',
    });
  });
});

describe('a call that is cut off before its result is stored', () => {
  it.each([
    ['fails as outcome unknown if it writes', [], 'Failed: outcome_unknown', 1],
    [
      'is made again, with the same key, if it has an idempotency key',
      ['idempotency_header: Idempotency-Key'],
      'Done: {}',
      2,
    ],
    ['is made again if it only reads', ['side_effects: false'], 'Done: {}', 2],
  ])('%s', async (_, lines, reply, calls) => {
    const chat = await given(agent(refund(...lines)));
    await chat.say('hello');
    const { backEnds, log } = chat.runtime;
    const call = backEnds.call.bind(backEnds);
    const logged = jest.spyOn(log, 'error').mockImplementation();
    jest
      .spyOn(backEnds, 'call')
      .mockImplementationOnce((...args) => call(...args).then(() => Promise.reject(new Error('cut off'))));
    const replies = chat.say('A-1');
    await eventually(() => logged.mock.calls.length);
    await chat.wait(MINUTE);
    expect([await replies, server.requests.length]).toEqual([[reply], calls]);
    expect(new Set(server.requests.map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
  });
});

describe("a model's calls", () => {
  const model = useModelServer();
  const reasoning = (tools) =>
    given(`AGENT: Clerk\nGOAL: "Refund orders"\nTOOLS:\n${indent(tools)}`, {
      settings: model.settings({ retries: 0 }),
    });

  it('run at the same time when they only read', async () => {
    const chat = await reasoning(
      ['a()', 'b()'].map((signature) => bound(signature, 'effect: read_only')).join('\n'),
    );
    server.answer('hang');
    model.will({ calls: { a: {}, b: {} } }, 'Both are in.');
    const replies = chat.say('Look at both');
    await eventually(() => server.requests.length === 2);
    for (const { response } of server.requests) response.end('{}');
    expect(await replies).toEqual(['Both are in.']);
  });

  it('pass control on where on_result says so', async () => {
    const chat = await reasoning(
      refund('on_result:', '  do:', '    - RESPOND: "Refunded."', '    - COMPLETE: true'),
    );
    model.will({ calls: { refund: { order: 'A-1' } } });
    expect([await chat.say('Refund A-1'), chat.last.action]).toEqual([['Refunded.'], 'complete']);
  });
});
