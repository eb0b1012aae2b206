import { checkProject } from '@handback/language';
import { given, sourcesOf } from '@handback/testing';

const codesOf = (agents) => checkProject(sourcesOf(agents)).diagnostics.map(({ code }) => code);
const open = async (chat) => (await chat.send({ type: 'open' })).said.map(({ content }) => content);
const settings = 'entry: Gym\nsample_results:\n  find_member:\n    - result: { tier: gold }';

const gym = (sections, child = '') => `
  AGENT: Gym
  GOAL: "Greet members"
  TOOLS:
    find_member() -> {tier: string}
    broken() -> {ok: boolean}
  ${sections}

  AGENT: Pool
  GOAL: "Book a lane"
  ON_START:
    RESPOND: "Never said"
  GATHER:
    lane:
      prompt: "Which lane?"
      type: number
  COMPLETE:
    - WHEN: lane IS SET
      RESPOND: "Lane {{lane}}."
  ${child}
`;

describe('ON_START', () => {
  const START = gym(`ON_START:
    RESPOND: "Welcome, {{tier}} member."
    SET: tier = member.tier
    CALL: find_member
      AS: member
  FLOW:
    ask:
      REASONING: false
      GATHER:
        - sport: required
          prompt: "Which sport, {{tier}} member?"`);

  it('sets, calls and welcomes once, and the entry step follows at once', async () => {
    const chat = await given(START, { settings });
    expect(await open(chat)).toEqual(['Welcome, gold member.', 'Which sport, gold member?']);
    expect(await open(chat)).toEqual([]);
  });

  it('drops the welcome, and runs the rest, when a message opens the session', async () => {
    expect(await (await given(START, { settings })).say('hi')).toEqual(['Which sport, gold member?']);
  });

  const BRANCHED = gym(`ON_START:
    RESPOND: "Hello."
    BRANCHES:
      - IF: _metadata.area == "pool"
        RESPOND: "Hello, swimmer."
        DO:
          - HANDOFF: Pool
  HANDOFF:
    - TO: Pool
      WHEN: _metadata.closed != true`);

  it("takes the first matching branch, whose child first runs on the customer's message", async () => {
    const chat = await given(BRANCHED, { settings, opening: { metadata: { area: 'pool' } } });
    expect(await open(chat)).toEqual(['Hello, swimmer.']);
    expect(chat.last.state.agent).toBe('Pool');
    expect(await chat.say('hi')).toEqual(['Which lane?']);
    expect(await open(await given(BRANCHED, { settings }))).toEqual(['Hello.']);
  });

  it("does not hand off when the route's WHEN is false", async () => {
    const chat = await given(BRANCHED, { settings, opening: { metadata: { area: 'pool', closed: true } } });
    await open(chat);
    expect(chat.last.state.agent).toBe('Gym');
  });

  it('runs a delegate, which reads what it is granted and remembers for the user', async () => {
    const chat = await given(
      `
      AGENT: Gym
      GOAL: "Greet"
      MEMORY:
        persistent:
          - PATH: project.fee
            DEFAULT: 30
          - user.fee
      ON_START:
        DELEGATE: Pricer
      DELEGATE:
        - TO: Pricer
          ENABLED_WHEN: user.fee IS NOT SET
          MEMORY_GRANTS: [project.fee]
      HOOKS:
        before_turn:
          WHEN: true
            RESPOND: "Your fee is {{user.fee}}."

      AGENT: Pricer
      GOAL: "Price"
      MEMORY:
        remember:
          - WHEN true
            STORE: granted_memory.project.fee * 2 -> user.fee
            TTL: 1h
      COMPLETE:
        - WHEN: true
    `,
      { opening: { caller: { userId: 'u1' } } },
    );
    expect(await chat.say('hi', 'again')).toEqual(['Your fee is 60.']);
    await chat.wait(3_600_000);
    expect(await chat.say('and now')).toEqual(['Your fee is .']);
  });

  it.each([
    ['SET:', 'E393'],
    ['CALL: find_member\n    AS: member', 'E203'],
    ['CALL: find_member\n    WHEN: true', 'W496'],
    ['CALL: find_membr', 'UNKNOWN_TOOL'],
    ['HANDOFF: Pool', 'ON_START_HANDOFF_TARGET_INVALID'],
    ['SET: mode = quiet', 'UNKNOWN_VARIABLE'],
    ['BRANCHES:\n      - ELSE:\n        SET: a = 1', 'E380'],
    ['BRANCHES:\n      - ELSE:\n        DO:\n          - LOG: "a"', 'W381'],
  ])('reports %j', (body, code) => expect(codesOf(gym(`ON_START:\n    ${body}`))).toContain(code));
});

describe('hooks', () => {
  const hooks = (who) =>
    `HOOKS:${['before_agent', 'after_agent', 'before_turn', 'after_turn'].map((name) => `\n    ${name}:\n      RESPOND: "${who} ${name}"`).join('')}`;

  it('fire around turns and activations, and a waiting parent fires neither agent hook', async () => {
    const route = 'HANDOFF:\n    - TO: Pool\n      WHEN: lane IS NOT SET\n      EXPECT_RETURN: true';
    const chat = await given(gym(`${hooks('Gym')}\n  ${route}`, hooks('Pool')), { settings });
    expect(await chat.say('hi')).toEqual([
      'Gym before_agent',
      'Gym before_turn',
      'Pool before_agent',
      'Pool before_turn',
      'Which lane?',
      'Pool after_turn',
    ]);
    expect(await chat.say('4')).toEqual([
      'Pool before_turn',
      'Lane 4.',
      'Pool after_agent',
      'Gym after_turn',
    ]);
  });

  it('pass over a failure, unless the hook is critical, and then until it succeeds', async () => {
    const agents = (critical) =>
      gym(
        `HOOKS:\n    before_agent:\n      CALL: broken\n      critical: ${critical}\n  COMPLETE:\n    - WHEN: true\n      RESPOND: "Done."`,
      );
    expect(await (await given(agents(false), { settings })).say('hi')).toEqual(['Done.']);
    const chat = await given(agents(true), { settings });
    expect(await chat.say('hi', 'hello')).toEqual([expect.stringMatching(/went wrong/)]);
    expect(chat.last.state.status).toBe('active');
  });

  it('send the first true reply branch, and no empty reply', async () => {
    const chat = await given(
      gym(`HOOKS:
    before_turn:
      RESPOND: "{{nothing}}"
      WHEN: input contains "open"
        RESPOND: "From six."
      WHEN: true
        RESPOND: "Ask at the desk."`),
      { settings },
    );
    expect(await chat.say('when do you open')).toEqual(['From six.']);
    expect(await chat.say('and towels')).toEqual(['Ask at the desk.']);
  });
});

describe('COMPLETE', () => {
  const lockers = (when) => `
    AGENT: Lockers
    GOAL: "Give out lockers"
    MESSAGES:
      conversation_complete: "Closed, {{channel}} customer."
    COMPLETE:
      - WHEN: ${when}
        SET: told = true
        STORE: visit
        RESPOND: "Take locker 9."
        TERMINAL: false
  `;

  it('with TERMINAL: false, replies and stays, and STORE keeps the values', async () => {
    const chat = await given(lockers('told != true'));
    expect(await chat.say('hi')).toEqual(['Take locker 9.']);
    expect(chat.events('data_stored')).toEqual([{ name: 'visit', values: { told: true } }]);
    await chat.say('hello');
    expect(chat.last.state.status).toBe('active');
  });

  it('ends the session when that entry matches the next message too, and then answers with the line from MESSAGES', async () => {
    const chat = await given(lockers('true'));
    await chat.say('hi', 'hello');
    expect(chat.events('warning')).toMatchObject([{ code: 'NON_TERMINAL_COMPLETION_NO_PROGRESS' }]);
    expect(await chat.say('still there?')).toEqual(['Closed, digital customer.']);
  });
});
