import { outageOf } from '../outage';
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

it('gives a turn that began early no hold on its run once the disk has refused its input', async () => {
  store.db.rows('PRAGMA max_page_count = 1');
  let claimed;
  const call = () => (claimed = Promise.resolve().then(() => store.claim(run, lease, '')));
  const refused = await store.accept(run, { ...offer, input: 'x'.repeat(100_000), call }).catch(outageOf);
  expect([refused, (await claimed).seq]).toEqual(['FULL', 1]);

  // Another input takes its place in the mailbox.
  expect(await store.accept(run, offer)).toEqual({ status: 'accepted', seq: 1 });
  expect(await store.commit(run, lease, { mode: 'keep', operations: [] })).toEqual({ status: 'lost' });
  expect((await store.claim(run, { ...lease, token: 'B' }, '')).input).toBe('hello');
});
