import { describeBothModes, eventually, sourcesOf, Stack } from '@handback/testing';

const GUEST_BOOK = sourcesOf(`
  AGENT: Guest_Book
  GOAL: "Keep what guests write"
  ON_START:
    RESPOND: "{{JOIN(project.notes, ' ')}}|{{user.last}}"
  MEMORY:
    remember:
      - WHEN: note IS SET
        STORE: note -> user.last
      - WHEN: note IS SET
        STORE: { value: note, target: project.notes, operation: append }
  HOOKS:
    before_turn:
      SET: note = input
      WHEN: true
        RESPOND: "Noted."
`);

describeBothModes('persistent memory', (mode) => {
  let stack: Stack;
  beforeAll(() => (stack = new Stack(mode).add('book', GUEST_BOOK)).spawn());
  afterAll(() => stack.stop());

  const open = async (userId) =>
    (await stack.call('POST', '/api/projects/book/sessions', { body: { caller: { userId } } })).body;

  it('keeps each write of concurrent sessions exactly once, through SIGKILL', async () => {
    const guests = await Promise.all(
      ['a', 'b', 'c', 'd'].map(async (id) => ({ id, ...(await open(id)), notes: [] })),
    );
    let over = false;
    const writing = guests.map(async ({ id, session, notes }) => {
      while (!over) {
        const note = `${id}${notes.length}`;
        const call = { headers: { 'idempotency-key': note } };
        await eventually(
          async () =>
            (await stack.chat('book', note, session.id, call).catch(() => undefined))?.response === 'Noted.',
        );
        notes.push(note);
      }
    });
    await eventually(() => guests.every(({ notes }) => notes.length > 2));
    await stack.router.kill('SIGKILL');
    await stack.spawn();
    over = true;
    await Promise.all(writing);

    const [all, last] = (await open('a')).messages[0].content.split('|');
    expect(all.split(' ').sort()).toEqual(guests.flatMap(({ notes }) => notes).sort());
    expect(last).toBe(guests[0].notes.at(-1));
  });
});
