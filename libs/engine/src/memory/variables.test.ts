import { given } from '@handback/testing';

const pair = ({ parent = '', child = '', sets = 'seen = true', says }) => `
  AGENT: Parent
  GOAL: "Wait for the child"
  MEMORY:
    ${parent}
  HANDOFF:
    - TO: Child
      WHEN: done IS NOT SET
      RETURN: true
      ON_RETURN:
        map: {}
        set:
          done = true
  COMPLETE:
    - WHEN: done IS SET
      RESPOND: "Parent: ${says}"

  AGENT: Child
  GOAL: "Take a seat"
  MEMORY:
    ${child}
  GATHER:
    seat:
      prompt: "Which seat?"
  COMPLETE:
    - WHEN: seat IS SET
      SET: ${sets}
      RESPOND: "Child: ${says}"
`;

const replies = async (parts) => (await given(pair(parts))).say('Hello', '14C');
const TREE = 'persistent:\n      - PATH: booking.seat\n        SCOPE: execution_tree';

it('keeps equal names in parent and child apart', async () => {
  const parent = 'session:\n      - seat\n        INITIAL: "1A"';
  expect(await replies({ parent, says: '{{seat}}' })).toEqual(['Child: 14C', 'Parent: 1A']);
});

it('reads an entry as a name with keys beneath it, or as NAME', async () => {
  const parent =
    'session:\n      - bags\n        TYPE: number\n        INITIAL: 2\n      - NAME: meal\n        INITIAL: "fish"';
  expect((await replies({ parent, says: '{{bags + 1}} {{meal}}' }))[1]).toBe('Parent: 3 fish');
});

it.each(['string', 'number', 'boolean', 'array', 'object'])(
  'starts a %s without INITIAL unset',
  async (type) => {
    const parent = `session:\n      - done\n        TYPE: ${type}`;
    expect(await (await given(pair({ parent, says: '' }))).say('Hello')).toEqual(['Which seat?']);
  },
);

it('takes a field and a session variable of one name as the same variable', async () => {
  const child = 'session:\n      - seat\n        INITIAL: "2B"';
  expect((await (await given(pair({ child, says: '{{seat}}' }))).say('Hello'))[0]).toBe('Child: 2B');
});

it('lets GATHER and SET create variables that nobody declared', async () => {
  expect((await replies({ sets: 'row = 14', says: '{{seat}} {{row}}' }))[0]).toBe('Child: 14C 14');
});

it("shows the parent a child's execution_tree value with no mapping, because SCOPE says so", async () => {
  const parts = { parent: TREE, child: TREE, sets: 'booking.seat = seat', says: '{{booking.seat}}' };
  expect(await replies(parts)).toEqual(['Child: 14C', 'Parent: 14C']);
});

it('lets a tree path be written and read with execution_tree in front', async () => {
  const says = '{{booking.seat}} {{execution_tree.booking.seat}}';
  const parts = { parent: TREE, child: TREE, sets: 'execution_tree.booking.seat = seat', says };
  expect((await replies(parts))[1]).toBe('Parent: 14C 14C');
});

it('hides tree memory from an agent that does not declare the path', async () => {
  const parts = { child: TREE, sets: 'booking.seat = seat', says: '<{{booking.seat}}>' };
  expect(await replies(parts)).toEqual(['Child: <14C>', 'Parent: <>']);
});

it('refuses a write to a path with ACCESS: read, which keeps its default', async () => {
  const child = `${TREE}\n        ACCESS: read\n        DEFAULT_VALUE: "none"`;
  const chat = await given(pair({ child, sets: 'booking.seat = seat', says: '{{booking.seat}}' }));
  expect((await chat.say('Hello', '14C'))[0]).toBe('Child: none');
  expect(chat.events('memory_error')).toEqual([{ field: 'booking.seat', reason: 'read_only' }]);
});

it("lets every agent read the caller's data, and no opening variable replace the session's identity", async () => {
  const opening = { caller: { userId: 'u-1', tier: 'gold' }, variables: { user_id: 'someone-else' } };
  const chat = await given(pair({ says: '{{user_id}} {{session.tier}}' }), { opening });
  expect(await chat.say('Hello', '14C')).toEqual(['Child: u-1 gold', 'Parent: u-1 gold']);
});
