import { checkProject } from '@handback/language';
import { given, sourcesOf, dedent } from '@handback/testing';

/** An agent whose steps are all scripted. */
const flow = (steps: string, rest = '') =>
  `AGENT: Shop\nGOAL: "Sell"\n${dedent(rest)}\nFLOW:\n${dedent(steps)
    .replace(/^(\w+):$/gm, (header, name) =>
      name === 'global_digressions' ? header : `${header}\n  REASONING: false`,
    )
    .replace(/^/gm, '  ')}`;

const codes = (source: string) => checkProject(sourcesOf(source)).diagnostics.map(({ code }) => code);

const STOCK = 'TOOLS:\n  stock(item: string) -> {left: number}\n    side_effects: false\n';
const samples = (lines: string) => ({
  settings: `sample_results:\n  stock:\n${dedent(lines).replace(/^/gm, '      ')}`,
});

const HELPER = `
AGENT: Helper
GOAL: "Take a code"
GATHER:
  code:
    prompt: "Your code?"
COMPLETE:
  - WHEN: code IS SET
`;
const TO_HELPER = 'HANDOFF:\n  - TO: Helper\n    EXPECT_RETURN: true\n    ON_RETURN: continue\n';

describe('steps', () => {
  it('chain within one turn from the entry point, and keep their replies in order', async () => {
    const chat = await given(
      flow(`
      entry_point: first
      second:
        RESPOND: "Two"
        THEN: COMPLETE
      first:
        RESPOND: "One"
        THEN: second
    `),
    );
    expect(await chat.say('hi')).toEqual(['One', 'Two']);
    expect(chat.last.action).toBe('complete');
    expect(chat.events('flow_transition')).toEqual([{ from: 'first', to: 'second' }]);
  });

  it('go on from where they waited, and repeat nothing', async () => {
    const chat = await given(
      flow(`
      ask:
        SET: visits = (visits IS SET ? visits : 0) + 1
        RESPOND: "I need two things."
        GATHER:
          - size:
              prompt: "Size?"
              type: integer
          - colour:
              prompt: "Colour?"
        THEN: done
      done:
        RESPOND: "{{size}} {{colour}} {{visits}}"
        THEN: complete
    `),
    );
    expect(await chat.say('hi')).toEqual(['I need two things.', 'Size?']);
    expect(await chat.say('42')).toEqual(['Colour?']);
    expect(await chat.say('green')).toEqual(['42 green 1']);
  });

  it('need REASONING, and targets that exist', () => {
    expect(codes('AGENT: A\nGOAL: "g"\nFLOW:\n  one:\n    THEN: twoo\n')).toEqual([
      'E200',
      'DANGLING_STEP_REF',
    ]);
    expect(codes(flow('one:\n  MAX_ATTEMPTS: 2\n  THEN: HANDOFF Nobody'))).toEqual([
      'INVALID_FLOW_STEP_ATTEMPT_CONTRACT',
      'INVALID_HANDOFF_TARGET',
    ]);
  });

  it('stop at the limit on transitions', async () => {
    const chat = await given(
      flow('ping:\n  THEN: pong\npong:\n  THEN: ping', 'EXECUTION:\n  max_flow_iterations: 6'),
    );
    expect(await chat.say('hi')).toEqual([expect.stringContaining('could not work that out')]);
    expect(chat.events('flow_transition')).toHaveLength(6);
  });

  it('leave a loop when a COMPLETE entry holds', async () => {
    const chat = await given(
      flow(
        'start:\n  SET: n = 0\n  THEN: count\ncount:\n  SET: n = n + 1\n  THEN: count',
        'COMPLETE:\n  - WHEN: n >= 3\n    RESPOND: "Counted {{n}}"',
      ),
    );
    expect(await chat.say('hi')).toEqual(['Counted 3']);
  });

  it('wait at a step with no THEN, and still answer', async () => {
    const chat = await given(flow('last:\n  RESPOND: "That is all."'));
    expect(await chat.say('hi')).toEqual(['That is all.']);
    expect(await chat.say('what now?')).toEqual([expect.stringContaining('not sure')]);
  });

  it('ask again for an answer that fails their CHECK', async () => {
    const chat = await given(
      flow(`
      ask:
        GATHER:
          - seats:
              prompt: "Seats?"
              type: integer
        CHECK: seats <= 4
        ON_FAIL:
          RESPOND: "Four at most."
        THEN: COMPLETE
    `),
    );
    expect(await chat.say('hi', '9')).toEqual(['Four at most.', 'Seats?']);
    await chat.say('3');
    expect(chat.last.state).toMatchObject({ status: 'completed', values: { seats: 3 } });
  });

  it('filter, map, sort and limit a list', async () => {
    const chat = await given(
      flow(`
      pick:
        SET: all = [{"n": 3}, {"n": 10}, {"n": 1}, {"n": 7}]
        TRANSFORM: all AS row INTO top
          FILTER: row.n > 1
          MAP:
            twice: row.n * 2
          SORT_BY: twice desc
          LIMIT: 2
        THEN: COMPLETE
    `),
    );
    await chat.say('hi');
    expect(chat.last.state.values['top']).toEqual([{ twice: 20 }, { twice: 14 }]);
  });

  it('take ON_EXHAUSTED after MAX_ATTEMPTS messages', async () => {
    const chat = await given(
      flow(`
      ask:
        GATHER:
          - age:
              prompt: "Age?"
              type: integer
        MAX_ATTEMPTS: 2
        ON_EXHAUSTED: sorry
        THEN: COMPLETE
      sorry:
        RESPOND: "Never mind."
        THEN: COMPLETE
    `),
    );
    expect((await chat.say('hi', 'old')).at(-1)).toBe('Age?');
    expect(await chat.say('very old')).toEqual(['Never mind.']);
  });
});

describe('ON_INPUT', () => {
  const MENU = flow(`
    menu:
      RESPOND: "Tea or coffee?"
      ON_INPUT:
        - IF: input contains "tea"
          SET: drink = "tea"
          THEN: serve
        - IF: input contains "help"
          RESPOND: "Name a drink."
    serve:
      RESPOND: "One {{drink}}. [{{input}}] [{{turn_input}}]"
      THEN: COMPLETE
  `);

  it('reads the reply to its question, and leaves the next step no input', async () => {
    const chat = await given(MENU);
    expect(await chat.say('tea time')).toEqual(['Tea or coffee?']);
    expect(await chat.say('tea please')).toEqual(['One tea. [] [tea please]']);
  });

  it('stays on the step after a branch with no THEN, or no match', async () => {
    const chat = await given(MENU);
    expect(await chat.say('hi', 'help')).toEqual(['Name a drink.']);
    expect(await chat.say('milk')).toEqual(['Tea or coffee?']);
  });
});

describe('CALL', () => {
  const LOOK = (outcome: string) =>
    flow(
      `look:\n  SET:\n    wanted = "bolt"\n    left = found.left\n  CALL: stock\n    WITH:\n      item: wanted\n    AS: found\n${dedent(outcome).replace(/^/gm, '  ')}`,
      STOCK,
    );

  it('runs between the assignments before and after the first that reads its result', async () => {
    const chat = await given(
      LOOK('RESPOND: "{{left}} left"\nTHEN: COMPLETE'),
      samples('- { when: { item: bolt }, result: { left: 5 } }'),
    );
    expect(await chat.say('hi')).toEqual(['5 left']);
  });

  it('lets the first matching branch replace the reply and THEN', async () => {
    const outcome = 'ON_RESULT:\n  - IF: left == 0\n    RESPOND: "None"\n    THEN: COMPLETE\nRESPOND: "Some"';
    expect(await (await given(LOOK(outcome), samples('- { result: { left: 0 } }'))).say('hi')).toEqual([
      'None',
    ]);
    expect(await (await given(LOOK(outcome), samples('- { result: { left: 2 } }'))).say('hi')).toEqual([
      'Some',
    ]);
  });

  it('takes ON_FAIL when it fails, and with none says so and stays', async () => {
    expect(
      await (await given(LOOK('ON_FAIL:\n  RESPOND: "Down"\n  THEN: COMPLETE\nRESPOND: "Fine"'))).say('hi'),
    ).toEqual(['Down']);
    const chat = await given(LOOK('RESPOND: "Fine"\nTHEN: COMPLETE'));
    expect(await chat.say('hi')).toEqual([expect.stringContaining('went wrong')]);
    expect(chat.last.state.status).toBe('active');
  });

  it("takes arguments by position, and without AS makes the result's fields variables", async () => {
    const chat = await given(
      flow('look:\n  CALL: stock("nut")\n  RESPOND: "{{left}}/{{session_id == 1}}"\n  THEN: COMPLETE', STOCK),
      samples('- { when: { item: nut }, result: { left: 8, session_id: 1 } }'),
    );
    expect(await chat.say('hi')).toEqual(['8/false']);
  });

  it('waits for a confirmation in the middle of a DO list, and repeats nothing', async () => {
    const tools = 'TOOLS:\n  stock(item: string) -> {left: number}\n    confirm: always\n';
    const chat = await given(
      flow(
        'buy:\n  DO:\n    - RESPOND: "Before"\n    - CALL: stock(item: "nut")\n    - RESPOND: "After {{left}}"\n  THEN: COMPLETE',
        tools,
      ),
      samples('- { result: { left: 1 } }'),
    );
    expect(await chat.say('hi')).toEqual(['Before', expect.stringContaining('nut')]);
    expect(await chat.say('yes')).toEqual(['After 1']);
  });
});

describe('handoffs', () => {
  it('go on after the action that handed off, and repeat nothing', async () => {
    const steps =
      'work:\n  DO:\n    - RESPOND: "Before"\n    - HANDOFF: Helper\n    - RESPOND: "After {{code}}"\n  THEN: COMPLETE';
    const chat = await given(flow(steps, TO_HELPER) + HELPER, { settings: 'entry: Shop' });
    expect(await chat.say('hi')).toEqual(['Before', 'Your code?']);
    expect(await chat.say('X-1')).toEqual(['After X-1']);
  });

  it('ask the open question again after a gate has returned', async () => {
    const gate = 'HANDOFF:\n  - TO: Helper\n    WHEN: code IS NOT SET\n    EXPECT_RETURN: true\n';
    const chat = await given(
      flow('ask:\n  GATHER:\n    - size:\n        prompt: "Size?"\n  THEN: COMPLETE', gate) + HELPER,
      { settings: 'entry: Shop' },
    );
    expect(await chat.say('hi')).toEqual(['Your code?']);
    expect(await chat.say('X-1')).toEqual(['Size?']);
  });

  it('pre-empt THEN: COMPLETE when a route holds', async () => {
    const chat = await given(
      flow(
        'mark:\n  SET: vip = true\n  THEN: COMPLETE',
        'HANDOFF:\n  - TO: Helper\n    WHEN: vip == true\n',
      ) + HELPER,
      { settings: 'entry: Shop' },
    );
    expect(await chat.say('hi')).toEqual(['Your code?']);
  });

  it.each([
    ['', false],
    ['    ON_FAILURE: RESPOND "Not now."\n', false],
    ['    ON_FAILURE: CONTINUE\n', true],
  ])('go past a child that is switched off only where the route says so: %j', async (onFailure, goesOn) => {
    const steps =
      'verify:\n  DO:\n    - HANDOFF: Helper\n  THEN: pay\npay:\n  RESPOND: "Paid"\n  THEN: COMPLETE';
    const chat = await given(
      flow(steps, `${TO_HELPER}    ENABLED_WHEN: caller.trusted\n${onFailure}`) + HELPER,
    );
    const replies = [...(await chat.say('hi')), ...(await chat.say('go on'))];
    expect(replies.includes('Paid')).toBe(goesOn);
    expect(replies.length).toBeGreaterThan(goesOn ? 0 : 1);
  });

  it('let a replay climb through four returns of flow children, and no more', async () => {
    const gates = [1, 2, 3, 4, 5];
    const route = (n: number) =>
      `  - TO: Gate_${n}\n    WHEN: g${n} IS NOT SET\n    EXPECT_RETURN: true\n    ON_RETURN:\n      action: resume_intent\n      set:\n        g${n}: true\n`;
    const gate = (n: number) =>
      flow(`pass:\n  RESPOND: "Gate ${n}"\n  THEN: COMPLETE`).replace('Shop', `Gate_${n}`);
    const chat = await given(
      `SUPERVISOR: Hub\nGOAL: "Route"\nHANDOFF:\n${gates.map(route).join('')}${gates.map(gate).join('\n')}`,
    );
    expect(await chat.say('hi')).toEqual(gates.map((n) => `Gate ${n}`));
    expect(chat.events('resume_intent')).toHaveLength(4);
    expect(chat.events('resume_intent_depth_limit')).toHaveLength(1);
  });
});

describe('digressions', () => {
  const ORDER = flow(`
    global_digressions:
      - INTENT: cancel
        RESPOND: "Cancelled."
        GOTO: bye
      - INTENT: opening_hours
        KEYWORDS: [open]
        RESPOND: "Nine to five."
        RESUME: true
    ask:
      GATHER:
        - item:
            prompt: "Which item?"
      THEN: bye
    bye:
      RESPOND: "Bye {{item}}"
      THEN: COMPLETE
  `);

  it('repeat the open question after RESUME', async () => {
    const chat = await given(ORDER);
    expect(await chat.say('hi', 'when are you open?')).toEqual(['Nine to five.', 'Which item?']);
    expect(await chat.say('bolts')).toEqual(['Bye bolts']);
  });

  it('leave the step at once with GOTO, and store no answer', async () => {
    const chat = await given(ORDER);
    expect(await chat.say('hi', 'cancel')).toEqual(['Cancelled.', 'Bye ']);
  });
});
