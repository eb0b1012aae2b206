import { SqliteStore } from './sqlite-store';

const run = { kind: 'session', id: 'a' };
const lease = { token: 'A', now: 1, until: 100 };
const offer = { input: 'hello', now: 1, create: true, maxDepth: 5 };

let store;
beforeEach(() => (store = new SqliteStore(':memory:')));
afterEach(() => store.close());

/** Accepts an input, and takes its turn as soon as it is called. */
function turn(operations, events = []) {
  const take = async () => {
    events.push(`claimed ${(await store.claim(run, lease, '')).input}`);
    await store.commit(run, lease, { mode: 'finish', state: 'done', operations });
    events.push('committed');
  };
  let taken;
  const accepted = store.accept(run, { ...offer, call: () => (taken = Promise.resolve().then(take)) });
  return accepted.then(() => events.push('accepted')).finally(() => taken);
}

it('lets a turn begin before its input is safe, and acknowledges nothing until both are', async () => {
  const events = [];
  await turn([], events);
  expect(events).toEqual(['claimed hello', 'accepted', 'committed']);
  expect(await store.state(run)).toBe('done');
});

it('keeps nothing of a transaction that fails, and tells all who were in it', async () => {
  const other = store.write('', [['put', 'key', 'value']], 1);
  const failing = turn([['put', 'broken', null]]);
  await Promise.all([other, failing].map((each) => expect(each).rejects.toThrow(/NOT NULL/)));
  expect([await store.state(run), await store.get('', 'key')]).toEqual([undefined, undefined]);
  expect(await store.accept(run, offer)).toEqual({ status: 'accepted', seq: 1 });
});

it('stores the claim of an older input first, so that one which kills the process is counted', async () => {
  await store.accept(run, offer);
  await store.claim(run, lease, '');
  expect(await store.due('session', 100, 1)).toEqual([{ member: 'a', score: 100 }]);
});
