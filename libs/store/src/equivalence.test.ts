import { describeCluster, openAdapters } from '@handback/testing';
import * as fc from 'fast-check';

// Few names and short times, so that the steps collide.
const name = fc.constantFrom('h', 'h', 'h/child');
const token = fc.constantFrom('A', 'A', 'B');
const text = fc.constantFrom('x', 'y', '12');
const slot = fc.constantFrom('s0', 'r0');
const op = (kind, ...parts) => fc.tuple(fc.constant(kind), ...parts);
const operations = fc.array(
  fc.oneof(
    { weight: 3, arbitrary: op('send', name, text) },
    { weight: 6, arbitrary: op('fill', name, fc.integer({ min: 1, max: 3 }), slot, text) },
    { weight: 1, arbitrary: op('erase', name) },
  ),
  { maxLength: 1 },
);
const step = fc.record({
  type: fc.constantFrom('accept', 'claim', 'claim', 'commit', 'commit', 'commit', 'write'),
  name,
  token,
  text,
  operations,
  elapsed: fc.constantFrom(0, 1, 1, 4, 10),
  create: fc.boolean(),
  // On SQLite it then shares a transaction with the next step.
  hurried: fc.boolean(),
  key: fc.constantFrom(undefined, undefined, 'k1', 'k2'),
  mode: fc.constantFrom('keep', 'park', 'retry', 'finish', 'finish'),
  journal: fc.dictionary(slot, text, { maxKeys: 1, noNullPrototype: true }),
  wakeIn: fc.constantFrom(undefined, 0, 5, 20),
});

/** Gives all that the store answered and showed along the way. */
async function play(store, kind, steps) {
  const seen = [];
  const answers = [];
  let now = 1000;
  for (const { type, name: id, token, text, elapsed, create, key, mode, journal, wakeIn, ...step } of steps) {
    now += elapsed;
    const run = { kind, id };
    const lease = { token, now, until: now + 10 };
    const operations = step.operations.map(([op, ...rest]) => [op, kind, ...rest]);
    const wakeAt = wakeIn === undefined ? undefined : now + wakeIn;
    const once = key && { key, fingerprint: text };
    const answer = {
      accept: () => store.accept(run, { input: text, now, create, maxDepth: 3, once }),
      claim: () => store.claim(run, lease, 'wake'),
      commit: () => store.commit(run, lease, { mode, operations, journal, state: text, wakeAt }),
      write: () => store.write(id, operations, now),
    }[type]();
    answers.push(answer);
    if (step.hurried) continue;
    await Promise.all(answers);
    // A claim can be answered ahead of its transaction.
    await store.write(id, [], now);
    const [state, due] = await Promise.all([store.state(run), store.due(kind, now + 100, 10)]);
    seen.push({ state, due: Object.fromEntries(due.map(({ member, score }) => [member, score])) });
  }
  return { seen, answers: await Promise.all(answers) };
}

describeCluster('the Redis and SQLite stores', () => {
  it('answer any sequence of calls alike', async () => {
    const [redis, sqlite] = await Promise.all([openAdapters('cluster'), openAdapters('embedded')]);
    const statuses = new Set();
    let kinds = 0;
    const alike = fc.asyncProperty(fc.array(step, { maxLength: 60, size: 'max' }), async (steps) => {
      const kind = `kind${kinds++}`;
      const [expected, actual] = await Promise.all(
        [redis, sqlite].map(({ store }) => play(store, kind, steps)),
      );
      expect(actual).toEqual(expected);
      for (const answer of actual.answers) statuses.add(answer?.status);
    });
    await fc
      .assert(alike, { seed: 2030, numRuns: 150 })
      .finally(() => Promise.all([redis.close(), sqlite.close()]));
    expect([...statuses]).toEqual(
      expect.arrayContaining([
        'accepted',
        'duplicate',
        'full',
        'missing',
        'lost',
        'kept',
        'released',
        'due',
        'next',
      ]),
    );
  });
});
