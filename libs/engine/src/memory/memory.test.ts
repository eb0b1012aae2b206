import { DAY, HOUR } from '@handback/contracts';
import { checkProject } from '@handback/language';
import { Conversation, given, sourcesOf } from '@handback/testing';

const as = (userId) => ({ caller: { userId } });
const another = (chat, opening = {}) =>
  new Conversation(chat.runtime, chat.runtime.sessions.newRef('test', 'test'), chat.clock, opening);
const codesOf = (agents) => checkProject(sourcesOf(agents)).diagnostics.map(({ code }) => code);

const CAFE = `
  AGENT: Cafe
  GOAL: "Take an order"
  MEMORY:
    persistent:
      - PATH: user.usual
        DEFAULT_VALUE: "water"
      - user.visits
      - project.orders
    remember:
      - WHEN: drink IS SET
        STORE: drink -> user.usual
        TTL: 2h
      - WHEN: drink IS SET
        STORE:
          value: drink
          target: project.orders
          operation: append
          unique: true
          maxSize: 3
  GATHER:
    drink:
      prompt: "Not {{user.usual}}? Visits: {{user.visits}}. Popular: {{JOIN(project.orders, '/')}}"
  COMPLETE:
    - WHEN: drink IS SET
      SET: user.visits = COALESCE(user.visits, 0) + 1
`;

describe('persistent memory', () => {
  it("keeps a user's values for that user's next session, and the project's for everyone", async () => {
    const chat = await given(CAFE, { opening: as('u1') });
    await chat.say('hi', 'tea');
    expect(await another(chat, as('u1')).say('hi')).toEqual(['Not tea? Visits: 1. Popular: tea']);
    expect(await another(chat, as('u2')).say('hi')).toEqual(['Not water? Visits: . Popular: tea']);
  });

  it('shares no user value between sessions that nobody vouched for', async () => {
    const chat = await given(CAFE);
    await chat.say('hi', 'tea');
    expect(await another(chat, { metadata: { userId: 'u1' } }).say('hi')).toEqual([
      'Not water? Visits: . Popular: tea',
    ]);
  });

  it('forgets a value when its TTL has passed', async () => {
    const chat = await given(CAFE, { opening: as('u1') });
    await chat.say('hi', 'tea');
    await chat.wait(2 * HOUR);
    expect(await another(chat, as('u1')).say('hi')).toEqual(['Not water? Visits: 1. Popular: tea']);
  });

  it('keeps every append of sessions that run at once, without repeats, up to maxSize', async () => {
    const chat = await given(CAFE);
    await chat.say('hi', 'tea');
    await Promise.all(['cola', 'milk', 'tea'].map((drink) => another(chat).say('hi', drink)));
    const popular = async () => (await another(chat).say('hi'))[0].split('Popular: ')[1].split('/').sort();
    expect(await popular()).toEqual(['cola', 'milk', 'tea']);
    await another(chat).say('hi', 'juice');
    expect(await popular()).toEqual(['cola', 'juice', 'milk']);
  });

  it('applies a batch once when it is delivered twice, and removes its receipt in time', async () => {
    const chat = await given(CAFE.replace('unique: true', 'unique: false'));
    const { store } = chat.runtime;
    const accept = store.accept.bind(store);
    store.accept = async (run, offer) => {
      if (run.kind === 'memory') await accept(run, offer);
      return accept(run, offer);
    };
    await chat.say('hi', 'tea');
    expect(await another(chat).say('hi')).toEqual(['Not water? Visits: . Popular: tea']);
    expect(await store.count(['receipts:test:project'])).toBe(1);
    await chat.wait(8 * DAY);
    expect(await store.count(['receipts:test:project'])).toBe(0);
    expect(await store.state({ kind: 'memory', id: 'test:project' })).not.toContain('tea');
  });

  it('keeps stored values through a reset', async () => {
    const chat = await given(CAFE, { opening: as('u1') });
    await chat.say('hi', 'tea');
    await chat.send({ type: 'reset' });
    expect(await chat.say('hi')).toEqual(['Not tea? Visits: 1. Popular: tea']);
  });

  it('masks a remembered sensitive answer in later sessions', async () => {
    const chat = await given(CAFE.replace('    drink:\n', '    drink:\n      sensitive: true\n'), {
      opening: as('u1'),
    });
    await chat.say('hi', 'absinthe');
    expect((await another(chat, as('u1')).say('hi'))[0]).toMatch(/^Not \[REDACTED\]\? Visits: 1. Popular: $/);
  });

  it('refuses one path in two scopes, and an unknown recall event', () => {
    const other =
      'AGENT: Bar\n  GOAL: "Pour"\n  MEMORY:\n    persistent:\n      - PATH: user.usual\n        SCOPE: project';
    expect(codesOf(`${CAFE}  ${other}`)).toContain('MEMORY_SCOPE_CONFLICT');
    expect(
      codesOf(
        CAFE.replace(
          'remember:',
          'recall:\n      - ON: search:before\n        INSTRUCTION: "Hi"\n    remember:',
        ),
      ),
    ).toEqual(['INVALID_RECALL_EVENT']);
  });
});

const family = ({ route = '', set = 'note = "child"', child = '' } = {}) => `
  SUPERVISOR: Desk
  GOAL: "Route"
  MEMORY:
    session:
      - note
        INITIAL: "parent"
      - count
        TYPE: number
    persistent:
      - PATH: trip.ref
        SCOPE: execution_tree
        DEFAULT_VALUE: "none"
      - PATH: user.tier
        DEFAULT_VALUE: "gold"
  HANDOFF:
    - TO: Booker
      WHEN: done IS NOT SET
      EXPECT_RETURN: true
      ${route}
      ON_RETURN:
        map: {}
        set: done = true
  COMPLETE:
    - WHEN: done == true
      RESPOND: "{{note}} {{execution_tree.trip.ref}} {{count IS SET}}"

  AGENT: Booker
  GOAL: "Book"
  ${child}
  COMPLETE:
    - WHEN: true
      SET: ${set}
      RESPOND: "[{{note}}|{{user.tier}}|{{granted_memory.user.tier}}|{{granted_memory.trip.ref}}]"
`;

describe('variables', () => {
  it('gives each agent its own, and starts one with no INITIAL unset', async () => {
    expect(await (await given(family())).say('hi')).toEqual(['[child|||]', 'parent none false']);
  });

  it('shares a path whose SCOPE is execution_tree with no mapping, under either spelling', async () => {
    const child = 'MEMORY:\n    persistent:\n      - PATH: trip.ref\n        SCOPE: execution_tree';
    expect((await (await given(family({ child, set: 'trip.ref = "T1"' }))).say('hi'))[1]).toBe(
      'parent T1 false',
    );
  });

  it('restores a per_step variable at each step', async () => {
    const chat = await given(`
      AGENT: Steps
      GOAL: "Count"
      MEMORY:
        session:
          - n
            INITIAL: 0
            RESET: per_step
      FLOW:
        one:
          REASONING: false
          SET: n = n + 1
          RESPOND: "{{n}} {{context.n}}"
          THEN: two
        two:
          REASONING: false
          RESPOND: "{{n}}. Code?"
          ON_INPUT:
            - IF: input matches /(?P<row>[a-z])(\\d+)/i
              RESPOND: "Row {{match.row}}, seat {{match.2}}."
    `);
    expect(await chat.say('hi')).toEqual(['1 1', '0. Code?']);
    expect((await chat.say('It is C12'))[0]).toBe('Row C, seat 12.');
  });

  it('refuses a write to an identity name', () => {
    expect(codesOf(family({ set: 'user_id = "x"' }))).toContain('IMMUTABLE_SYSTEM_IDENTIFIER');
  });

  it('stores a value of the wrong TYPE unchanged, and traces it', async () => {
    const chat = await given(family({ child: 'MEMORY:\n    session:\n      - note\n        TYPE: number' }));
    expect((await chat.say('hi'))[0]).toBe('[child|||]');
    expect(chat.events('memory_type_mismatch')).toEqual([
      { field: 'note', expected: 'number', actual: 'string' },
    ]);
  });

  it('shows a change to _metadata to a waiting parent', async () => {
    const agents = family({ set: '_metadata.b = 2' }).replace('{{note}} {{exec', '{{_metadata}} {{exec');
    expect((await (await given(agents, { opening: { metadata: { a: 1 } } })).say('hi'))[1]).toBe(
      '{"a":1,"b":2} none false',
    );
  });

  it('keeps a part of a sensitive value sensitive, and leaves it out of recent_input', async () => {
    const chat = await given(`
      AGENT: Bank
      GOAL: "Check"
      GATHER:
        pin:
          prompt: "PIN?"
          sensitive: true
      COMPLETE:
        - WHEN: pin IS SET
          SET: start = SUBSTRING(pin, 0, 3)
          SET: long = LENGTH(pin) > 3
          SET: said = recent_input
          RESPOND: "{{start}} {{long}} {{said}}"
    `);
    expect(await chat.say('hello', '48151')).toEqual(['[REDACTED] true hello']);
  });
});

describe('grants', () => {
  const grants = (access) =>
    `memory_grants:\n        - path: user.tier\n        - path: trip.ref\n          access: ${access}`;
  const set = 'granted_memory.trip.ref = "T2"';

  it("lets a child read what is granted, and write the tree's value under readwrite", async () => {
    expect(await (await given(family({ route: grants('readwrite'), set }))).say('hi')).toEqual([
      '[||gold|T2]',
      'parent T2 false',
    ]);
  });

  it('fails a write through a read grant', async () => {
    const chat = await given(family({ route: grants('read'), set }));
    expect(await chat.say('hi')).toEqual(['[||gold|none]', 'parent none false']);
    expect(chat.events('memory_error')).toMatchObject([{ reason: 'granted_memory_read_only' }]);
  });

  it.each([
    ['memory_grants: [user.other]', 'INVALID_HANDOFF_MEMORY_GRANT'],
    ['memory_grants: [{path: user.tier, access: readwrite}]', 'INVALID_HANDOFF_MEMORY_GRANT_ACCESS'],
    ['grant_memory: [user.tier]', 'E322'],
  ])('refuses %s', (route, code) => expect(codesOf(family({ route }))).toContain(code));
});

it('keeps every append of delegates that run at once', async () => {
  const chat = await given(`
    AGENT: Desk
    GOAL: "Take a note"
    MEMORY:
      persistent:
        - PATH: project.notes
    GATHER:
      note:
        prompt: "{{JOIN(project.notes, '/')}}?"
    DELEGATE:
      - TO: Clerk
        WHEN: note IS SET
        INPUT:
          entry: note
    AGENT: Clerk
    GOAL: "File it"
    MEMORY:
      remember:
        - WHEN: entry IS SET
          STORE: { value: entry, target: project.notes, operation: append }
  `);
  await Promise.all(['a1', 'b2', 'c3'].map((note) => another(chat).say('hi', note)));
  const [notes] = await another(chat).say('hi');
  expect(notes.slice(0, -1).split('/').sort()).toEqual(['a1', 'b2', 'c3']);
});
