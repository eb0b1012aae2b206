import { RecordingServer, sourcesOf, tested, useModelServer } from '@handback/testing';

const outside = new RecordingServer();
const model = useModelServer();

const one = (steps) => `tests:\n  - name: one\n    steps:\n${steps.replace(/^\n/, '')}`;

describe('tools', () => {
  const stock = (settings = '') =>
    sourcesOf(
      `
      AGENT: Stock
      GOAL: "Count stock"
      TOOLS:
        count(item: string) -> {left: number}
          description: "Count"
          type: http
          endpoint: "${outside.url}/count"
          method: GET
      ON_ERROR:
        tool_error:
          RETRY: 1
          RETRY_DELAY: 5000
          RESPOND: "No count: {{_error.subtype}}"
          THEN: COMPLETE
      FLOW:
        entry_point: look
        steps:
          - look
        look:
          REASONING: false
          CALL: count
            WITH:
              item: input
            AS: stock
          RESPOND: "{{stock.left}} left"
          THEN: COMPLETE
    `,
      { settings },
    );

  it('are answered by the test, in order, and never by their back end', async () => {
    const { faults, missed } = await tested(
      stock(),
      `
      tools:
        count: [{ when: { item: nails }, returns: { left: 9 } }, { returns: { left: 0 } }]
      tests:
        - name: by argument
          steps: [{ customer: nails, reply: 9 left }]
        - name: otherwise
          steps: [{ customer: glue, reply: 0 left }]
        - name: retried
          steps:
            - customer: nails
              tools: { count: [{ fails: Down }, { takes: 2s, returns: { left: 3 } }] }
              reply: 3 left
        - name: hanging
          steps: [{ customer: nails, tools: { count: hangs }, reply: 'No count: tool_timeout' }]
      `,
    );
    expect([faults, missed, outside.requests]).toEqual([[], [], []]);
  });

  it('fail a test that has no answer for them', async () => {
    const { faults } = await tested(stock(), one('      - { customer: nails, status: completed }'));
    expect(faults).toEqual([expect.stringMatching(/^4: count was called, and the test has no answer/)]);
    expect(outside.requests).toEqual([]);
  });

  it("take a sample's delay from the test's clock", async () => {
    const settings = 'sample_results: { count: { delay: 1h, result: { left: 1 } } }';
    const yaml = one("      - { customer: nails, reply: 'No count: tool_timeout' }");
    expect((await tested(stock(settings), yaml)).faults).toEqual([]);
  });

  it('show each difference of the first step that fails, at its line', async () => {
    const { faults, results } = await tested(
      stock(),
      one(`
      - customer: nails
        tools: { count: [{ returns: { left: 2 } }, { returns: { left: 1 } }] }
        reply: { lacks: left }
        status: active
        values: { stock.left: 3 }
        called: { count: { item: glue } }
        not_called: count
        trace: [tool_call, tool_call]
        refused: NOT_FOUND
      - customer: again`),
    );
    expect(faults.map((fault) => parseInt(fault))).toEqual([12, 6, 7, 8, 9, 10, 11, 5]);
    expect(results[0].played).toHaveLength(1);
  });
});

describe('the model', () => {
  const shop = () =>
    sourcesOf(
      `
      SUPERVISOR: Door
      GOAL: "Route"
      INTENTS:
        advice: "The customer wants advice."
      HANDOFF:
        - TO: Adviser
          WHEN: intent.category == "advice"

      AGENT: Adviser
      GOAL: "Advise"
      TOOLS:
        price(item: string) -> {cost: number}
          description: "Price"
          side_effects: false
    `,
      { settings: model.settings() },
    );
  const ADVICE = one(`
      - customer: Blorp?
        model:
          - reads: { intent: advice }
          - calls: { price: { item: tent } }
          - says: A tent is 90.
        tools: { price: { returns: { cost: 90 } } }
        called: { price: { item: tent } }
        reply: { contains: 90 }
        agent: Adviser`);

  it('is played by the test', async () => {
    expect((await tested(shop(), ADVICE)).faults).toEqual([]);
    expect(model.requests).toEqual([]);
  });

  it('can fail, and must not be left without an answer', async () => {
    const failing =
      '      - { customer: I want advice, model: { fails: timeout }, trace: { error: { failure: timeout } } }';
    expect((await tested(shop(), one(failing))).faults).toEqual([]);
    expect((await tested(shop(), one('      - { customer: I want advice, agent: Adviser }'))).faults).toEqual(
      [expect.stringMatching(/The model was asked for a reply/)],
    );
    expect(model.requests).toEqual([]);
  });

  it('is the real one when live, while tools stay scripted', async () => {
    const reads = { act: 'request', intents: [{ agent: 'Door', category: 'advice', confidence: 1 }] };
    model.will({ reads }, { calls: { price: { item: 'tent' } } }, 'That will be 90.');
    expect((await tested(shop(), ADVICE, true)).faults).toEqual([]);
    expect(model.requests.at(-1).text).toContain('cost');
    model.will({ reads }, { calls: { price: { item: 'tent' } } }, 'It is free.');
    expect((await tested(shop(), ADVICE, true)).faults).toEqual(['11: The reply differs.']);
  });
});

describe('other agents', () => {
  const desk = (keys = '') =>
    sourcesOf(`
      SUPERVISOR: Desk
      GOAL: "Book"
      HANDOFF:
        - TO: Booker
          WHEN: slot IS NOT SET
          ENDPOINT: "${outside.url}"
          EXPECT_RETURN: true
          HISTORY: none
          ${keys}
          ON_RETURN:
            MAP:
              slot: slot
    `);

  it('answer, ask and hang as the test says', async () => {
    const { faults, missed } = await tested(
      desk(),
      `
      tests:
        - name: books
          agents:
            Booker: [{ asks: Which day? }, { says: Booked., returns: { slot: Monday } }]
          steps:
            - { customer: Book me in, reply: Which day?, agent: Booker }
            - { customer: Monday, values: { slot: Monday }, agent: Desk }
        - name: hangs
          steps:
            - { customer: Book me in, agents: { Booker: hangs }, trace: { handoff_completed: { outcome: timeout } } }
      `,
    );
    expect([faults, missed, outside.requests]).toEqual([[], [], []]);
  });

  it('call back, or do not', async () => {
    const { faults } = await tested(
      desk('ASYNC: true'),
      `
      tests:
        - name: calls back
          steps:
            - { customer: Book me in, agent: Booker }
            - { callback: { says: Booked., returns: { slot: Monday } }, values: { slot: Monday } }
        - name: never does
          steps:
            - customer: Book me in
            - { wait: 5m, trace: { handoff_completed: { outcome: timeout } } }
      `,
    );
    expect([faults, outside.requests]).toEqual([[], []]);
  });

  it("leave a delegate's parent to its timeout, and the paths not taken are named", async () => {
    const project = sourcesOf(`
      AGENT: Till
      GOAL: "Price"
      DELEGATE:
        - TO: Pricer
          WHEN: input IS SET
          RETURNS:
            cost: cost
          TIMEOUT: 2m
          ON_FAILURE: RESPOND "No price."

      AGENT: Pricer
      GOAL: "Price"
      FLOW:
        entry_point: price
        steps:
          - price
        price:
          REASONING: false
          SET: cost = 4
          THEN: COMPLETE
    `);
    expect(
      await tested(
        project,
        one('      - { customer: Hi, agents: { Pricer: hangs }, reply: { contains: No price. } }'),
      ),
    ).toMatchObject({ faults: [], missed: ['the delegate Pricer returns to Till'] });
    expect(await tested(project, one('      - { customer: Hi, values: { cost: 4 } }'))).toMatchObject({
      faults: [],
      missed: ["Till's delegate Pricer fails or times out"],
    });
  });
});

it('sees the calls of a delegate that timed out', async () => {
  const project = sourcesOf(`
    AGENT: Till
    GOAL: "Pay"
    DELEGATE:
      - TO: Payer
        WHEN: input IS SET
        TIMEOUT: 2s
        ON_FAILURE: RESPOND "Not paid."

    AGENT: Payer
    GOAL: "Pay"
    TOOLS:
      pay(amount: number) -> {ok: boolean}
        description: "Pay"
        confirm: never
    FLOW:
      pay:
        REASONING: false
        CALL: pay
          WITH:
            amount: 5
        THEN: COMPLETE
  `);
  const faultsOf = async (expectation) =>
    (await tested(project, one(`      - { customer: Hi, tools: { pay: hangs }, ${expectation} }`))).faults;
  expect(await faultsOf('not_called: pay')).toEqual(['4: pay was called.']);
  expect(await faultsOf('called: { pay: { amount: 5 } }')).toEqual([]);
});

it("names a flow's handoffs and failure paths that no test took", async () => {
  const project = sourcesOf(`
    AGENT: Gate
    GOAL: "Let in"
    TOOLS:
      look(code: string) -> {ok: boolean}
        description: "Look"
        side_effects: false
    HANDOFF:
      - TO: Hall
    ON_ERROR:
      - TYPE: tool_error
        SUBTYPE: rate_limit
        THEN: RETRY_STEP
      - TYPE: tool_error
        THEN: COMPLETE
    FLOW:
      first:
        REASONING: false
        CALL: look
          WITH:
            code: "A"
        ON_SUCCESS:
          THEN: HANDOFF Hall
        ON_FAIL:
          THEN: second
      second:
        REASONING: false
        CALL: look
          WITH:
            code: "A"
        THEN: ESCALATE WITH REASON: "The first look failed"

    AGENT: Hall
    GOAL: "Welcome"
  `);
  const missedWith = async (answers) => {
    const yaml = one(`      - { customer: Hi, tools: { look: ${answers} }, trace: tool_call }`);
    const { faults, missed } = await tested(project, yaml);
    expect(faults).toEqual([]);
    return missed.filter((what) => /flow|ON_/.test(what));
  };
  const [handoff, escalation] = ["Gate's flow hands off to Hall", "Gate's flow escalates"];
  const [onFail, onError] = ["Gate's step first runs its ON_FAIL", "Gate's ON_ERROR handles tool_error"];
  expect(await missedWith('{ returns: {} }')).toEqual([escalation, onFail, onError, onError]);
  expect(await missedWith('{ fails: Down }')).toEqual([handoff, escalation, onError]);
  expect(await missedWith('[{ fails: Down }, { returns: {} }]')).toEqual([handoff, onError, onError]);
});

it('opens no ticket and sends no notification', async () => {
  const project = sourcesOf(
    `
    AGENT: Shop
    GOAL: "Get help"
    ESCALATE:
      triggers:
        - WHEN: input IS SET
          REASON: "The customer needs a person"
      routing:
        connection: desk
        post_agent: end
  `,
    { settings: `connections: { desk: { type: webhook, url: "${outside.url}", secret: "\${UNSET}" } }` },
  );
  const yaml = one(`
      - customer: Help
      - person: joins
      - { person: disconnects, status: completed }
      - { after: 31d, customer: Still there?, refused: NOT_FOUND }`);
  expect([(await tested(project, yaml)).faults, outside.requests]).toEqual([[], []]);
});

it("keeps one test's persistent memory from the next", async () => {
  const book = sourcesOf(`
    AGENT: Guest_Book
    GOAL: "Keep what guests write"
    ON_START:
      RESPOND: "Notes: {{JOIN(project.notes, ' ')}}"
    MEMORY:
      remember:
        - WHEN: note IS SET
          STORE: { value: note, target: project.notes, operation: append }
    HOOKS:
      before_turn:
        SET: note = input
  `);
  const steps =
    '[{ session: open, reply: { lacks: fine } }, { customer: fine }, { session: reset, reply: { contains: fine } }]';
  const yaml = `tests:\n  - { name: first, steps: ${steps} }\n  - { name: second, steps: ${steps} }`;
  expect((await tested(book, yaml)).faults).toEqual([]);
});
