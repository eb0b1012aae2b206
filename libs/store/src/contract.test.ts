import { describeBothModes, eventually, openAdapters } from '@handback/testing';

describeBothModes('the store', (mode) => {
  let adapters, store, run, home;
  let runs = 0;
  beforeAll(async () => ({ store } = adapters = await openAdapters(mode)));
  afterAll(() => adapters.close());
  beforeEach(() => (run = { kind: `kind${++runs}`, id: (home = `run${runs}`) }));

  const lease = (token, now) => ({ token, now, until: now + 100 });
  const accept = async (input, more = {}) => {
    const call = jest.fn();
    const acceptance = await store.accept(run, { input, now: 1, create: true, maxDepth: 5, call, ...more });
    return acceptance.status === 'accepted'
      ? { ...acceptance, idle: call.mock.calls.length > 0 }
      : acceptance;
  };
  const claim = (token, now) => store.claim(run, lease(token, now), 'wake');
  const commit = (token, now, change = {}) =>
    store.commit(run, lease(token, now), { mode: 'finish', state: 'done', operations: [], ...change });
  const due = (now) => store.due(run.kind, now, 10);
  const write = (...operations) => store.write(home, operations, 20);
  const fill = (seq, value) => write(['fill', run.kind, run.id, seq, 'r0', value]);
  const held = async () => (await accept('a'), claim('A', 10));

  it('numbers inputs in the order accepted, and marks the run due', async () => {
    expect(await accept('a')).toEqual({ status: 'accepted', seq: 1, idle: true });
    expect(await accept('b', { now: 2 })).toMatchObject({ seq: 2 });
    expect(await due(0)).toEqual([]);
    expect(await due(1)).toEqual([{ member: run.id, score: 1 }]);
    expect(await store.state(run)).toBe('');
  });

  it('keeps keys and values whole past a NUL', async () => {
    await write(['put', 'nul\0a', '\ufeff1\0é😀'], ['put', 'nul\0b', '007']);
    const values = await Promise.all(['nul\0a', 'nul\0b', 'nul'].map((key) => store.get(home, key)));
    expect(values).toEqual(['\ufeff1\0é😀', '007', undefined]);
  });

  it('starts no run unless asked to', async () => {
    expect(await accept('a', { create: false })).toEqual({ status: 'missing' });
    expect(await store.state(run)).toBeUndefined();
    expect(await claim('A', 10)).toBeUndefined();
  });

  it('refuses an input past the depth of the mailbox, and does not remember its key', async () => {
    const once = { key: 'k', fingerprint: 'f' };
    await held();
    expect(await accept('b', { maxDepth: 1, once })).toEqual({ status: 'full' });
    await commit('A', 11);
    expect(await accept('b', { maxDepth: 1, once })).toMatchObject({ status: 'accepted', seq: 2 });
  });

  it('takes a keyed input once, however many offer it, and after its turn too', async () => {
    const offers = await Promise.all(
      ['f:1', 'f:2', 'f:3'].map((fingerprint) => accept('a', { once: { key: 'k', fingerprint } })),
    );
    const duplicate = { status: 'duplicate', seq: 1, fingerprint: 'f:1' };
    expect(offers).toEqual([{ status: 'accepted', seq: 1, idle: true }, duplicate, duplicate]);
    await claim('A', 10);
    await commit('A', 11);
    expect(await accept('a', { once: { key: 'k', fingerprint: 'f:4' } })).toEqual(duplicate);
  });

  it('gives a run to one claimant, and to the next once the lease has run out', async () => {
    await accept('a');
    const claims = await Promise.all([claim('A', 10), claim('B', 10)]);
    expect(claims).toEqual([{ seq: 1, input: 'a', claims: 1, journal: {} }, undefined]);
    expect(await due(999)).toEqual([{ member: run.id, score: 110 }]);
    expect(await claim('B', 109)).toBeUndefined();
    expect(await claim('B', 110)).toMatchObject({ seq: 1, claims: 2 });
  });

  it('writes nothing of a commit whose lease has passed on', async () => {
    await held();
    await claim('B', 200);
    const late = { operations: [['put', home, 'stale']], journal: { s0: 'stale' } };
    expect(await commit('A', 201, late)).toEqual({ status: 'lost' });
    expect([await store.get(home, home), await store.state(run)]).toEqual([undefined, '']);
    expect((await claim('C', 400)).journal).toEqual({});
  });

  it('renews a lease, and counts a saved journal entry as progress', async () => {
    await held();
    await claim('B', 200);
    expect(await commit('B', 250, { mode: 'keep', journal: { s0: 'x' } })).toEqual({ status: 'kept' });
    expect(await claim('C', 349)).toBeUndefined();
    expect(await claim('C', 350)).toMatchObject({ claims: 2, journal: { s0: 'x' } });
  });

  it('hands the next input to the holder, with an empty journal', async () => {
    await held();
    await commit('A', 11, { mode: 'keep', journal: { s0: 'x' } });
    expect(await accept('b')).toEqual({ status: 'accepted', seq: 2, idle: false });
    expect(await commit('A', 12, { state: 'one' })).toEqual({ status: 'next', input: 'b' });
    expect(await claim('B', 200)).toEqual({ seq: 2, input: 'b', state: 'one', claims: 2, journal: {} });
  });

  it('releases a run with nothing to do, and wakes it at its time', async () => {
    await held();
    expect(await commit('A', 11, { wakeAt: 500 })).toEqual({ status: 'released' });
    expect(await claim('B', 499)).toBeUndefined();
    expect(await claim('B', 500)).toMatchObject({ seq: 2, input: 'wake', state: 'done' });
    await commit('B', 501);
    expect(await due(Number.MAX_SAFE_INTEGER)).toEqual([]);
  });

  it('keeps a parked input at the head until its slot is filled, and the first fill wins', async () => {
    await held();
    await commit('A', 11, { mode: 'park', wakeAt: 500 });
    expect(await accept('b')).toMatchObject({ idle: false });
    await fill(2, 'for another input');
    expect(await claim('B', 15)).toBeUndefined();
    await fill(1, 'first');
    await fill(1, 'second');
    expect(await due(20)).toHaveLength(1);
    expect(await claim('B', 21)).toMatchObject({ seq: 1, claims: 1, journal: { r0: 'first' } });
  });

  it('does not sleep through a slot that was filled just before it parked', async () => {
    await held();
    await fill(1, 'early');
    expect(await commit('A', 21, { mode: 'park', wakeAt: 500 })).toEqual({ status: 'due' });
  });

  it('does not count a retry as progress', async () => {
    await held();
    await commit('A', 11, { mode: 'retry', wakeAt: 50 });
    expect(await claim('A', 50)).toMatchObject({ claims: 2 });
  });

  it('sends to another run of the shard in the same commit', async () => {
    await held();
    const other = { kind: run.kind, id: `${run.id}/child` };
    await commit('A', 11, { operations: [['send', other.kind, other.id, 'hello']] });
    expect(await store.claim(other, lease('B', 12), 'wake')).toMatchObject({ input: 'hello' });
  });

  it('erases a run with its journal and keys, and fences its holder', async () => {
    const once = { key: 'k', fingerprint: 'f' };
    await accept('a', { once });
    await claim('A', 10);
    await fill(1, 'x');
    await write(['erase', run.kind, run.id]);
    expect(await commit('A', 21)).toEqual({ status: 'lost' });
    expect([await store.state(run), await due(999)]).toEqual([undefined, []]);
    expect(await accept('b', { once })).toMatchObject({ status: 'accepted', seq: 1 });
    expect((await claim('B', 30)).journal).toEqual({});
  });

  it('keeps values and logs as they were written', async () => {
    const text = `naïve 😀 "'\\\n${'x'.repeat(100_000)}`;
    await write(['putIfAbsent', 'value', text], ['putIfAbsent', 'value', 'second']);
    await write(...['007', text, 'c'].map((entry) => ['append', 'log', entry, '', '']));
    expect(await store.get(home, 'value')).toBe(text);
    expect(await store.log(home, 'log', 0, 2)).toEqual(['007', text]);
    expect(await store.log(home, 'log', 2)).toEqual(['c']);
    expect(await store.log(home, 'log', 0, 0)).toEqual([]);
    await write(['delete', 'value'], ['delete', 'log']);
    expect([await store.get(home, 'value'), await store.log(home, 'log', 0)]).toEqual([undefined, []]);
  });

  it('counts a member once, however it is moved, removed or put back', async () => {
    const index = `index-${home}`;
    await write(
      ['score', index, 'a', 1],
      ['score', index, 'a', 2],
      ['score', index, 'b', 3],
      ['unscore', index, 'c'],
    );
    await write(
      ['unscore', index, 'b'],
      ['unscore', index, 'b'],
      ['score', index, 'b', 9],
      ['score', index, 'a', 5],
    );
    expect([await store.count([index]), await store.count([index], { min: 5, max: 8 })]).toEqual([2, 1]);
    await write(['unscore', index, 'a'], ['unscore', index, 'b']);
    expect(await store.count([index])).toBe(0);
  });

  it('merges indexes and counters over all shards', async () => {
    for (let n = 10; n < 30; n++) {
      const listed = ['score', n % 2 ? 'odd' : 'even', `m${n}`, Math.floor(n / 4)];
      await store.write(`home${n}`, [listed, ['increment', 'totals', 'n', n % 2 ? 3 : -1]], 1);
    }
    await store.write('home13', [['unscore', 'odd', 'm13']], 1);
    const page = async (query) => (await store.page(['odd', 'even'], query)).map(({ member }) => member);
    expect(await page({ offset: 1, limit: 3 })).toEqual(['m11', 'm12', 'm14']);
    expect(await page({ offset: 0, limit: 3, max: 5, descending: true })).toEqual(['m23', 'm22', 'm21']);
    expect(await store.count(['odd', 'even'], { min: 3, max: 4 })).toBe(7);
    expect(await store.counters('totals')).toEqual({ n: 20 });
  });

  it('answers each of a crowd of calls made at once', async () => {
    const crowd = Array.from({ length: 200 }, (_, n) => ({ kind: run.kind, id: `crowd${n}` }));
    const offer = (each) => store.accept(each, { input: each.id, now: 1, create: true, maxDepth: 5 });
    const claims = await Promise.all(
      crowd.map((each) => (offer(each), store.claim(each, lease('A', 10), 'wake'))),
    );
    expect(claims.map(({ input }) => input)).toEqual(crowd.map(({ id }) => id));
  });

  if (mode === 'cluster')
    it('fails only the call at fault among those sent together', async () => {
      await write(['put', 'text', 'x']);
      const results = await Promise.allSettled([
        write(['put', 'before', '1']),
        write(['increment', 'text', 'n', 1]),
        write(['put', 'after', '2']),
      ]);
      expect(results.map(({ reason }) => reason?.message)).toEqual([
        undefined,
        expect.stringContaining('WRONGTYPE'),
        undefined,
      ]);
      expect(await store.get(home, 'after')).toBe('2');
    });

  it('knows whether anyone listens', async () => {
    const stop = await store.listen(home, 'heard', () => undefined);
    expect([await store.isHeard(home, 'heard'), await store.isHeard(home, 'other')]).toEqual([true, false]);
    stop();
    await eventually(async () => !(await store.isHeard(home, 'heard')));
  });

  it('announces from every shard to one who listens everywhere', async () => {
    const heard = [];
    const homes = Array.from({ length: 100 }, (_, n) => `home${n}`);
    await store.listenEverywhere('all', (message) => heard.push(message));
    await Promise.all(homes.map((each) => store.write(each, [['announce', 'all', each]], 1)));
    await eventually(() => heard.length >= homes.length);
    expect(heard.sort()).toEqual(homes.sort());
  });

  it('announces to each listener until it stops', async () => {
    const [first, second] = [[], []];
    const stop = await store.listen(home, home, (message) => first.push(message));
    await store.listen(home, home, (message) => second.push(message));
    await write(['append', home, 'entry', home, 'tag']);
    await eventually(() => first.length);
    stop();
    await write(['announce', home, 'later']);
    await eventually(() => second.length === 2);
    expect([first, second]).toEqual([['tag\nentry'], ['tag\nentry', 'later']]);
  });
});

describeBothModes('the bus and the timers', (mode) => {
  let adapters;
  beforeAll(async () => (adapters = await openAdapters(mode)));
  afterAll(() => adapters.close());

  it("brings every call to its own queue's consumer, in small batches", async () => {
    const [batches, others] = [[], []];
    await adapters.bus.consume('session.due', async ({ runIds }) => void batches.push(runIds));
    await adapters.bus.consume('delegate.due', async ({ runIds }) => void others.push(...runIds));
    const ids = Array.from({ length: 1000 }, (_, n) => `run${n}`);
    for (const id of ids) adapters.bus.call('session.due', id);
    adapters.bus.call('delegate.due', 'other');
    await eventually(() => batches.flat().length >= ids.length && others.length);
    expect([batches.flat(), others]).toEqual([ids, ['other']]);
    expect(Math.max(...batches.map(({ length }) => length))).toBe(16);
  });

  it("reports a consumer's failure, and goes on", async () => {
    const taken = [];
    await adapters.bus.consume('transfer.due', async ({ runIds }) => {
      if (taken.push(...runIds) === 1) throw new Error('broken');
    });
    adapters.bus.call('transfer.due', 'a');
    await eventually(() => adapters.errors.length);
    adapters.bus.call('transfer.due', 'b');
    await eventually(() => taken.length === 2);
    expect([taken, adapters.errors]).toEqual([['a', 'b'], [new Error('broken')]]);
  });

  it('fires timers in the order that they fall due, each id once', async () => {
    const fired = [];
    adapters.timers.consume('timeouts', async (runId) => void fired.push(runId));
    adapters.timers.set('timeouts', 'p:s/1.1', 'late', 600);
    adapters.timers.set('timeouts', 'p:s/1.0', 'soon', 100);
    adapters.timers.set('timeouts', 'p:s/1.0', 'repeated', 100);
    adapters.timers.set('timeouts', 'p:s/1.2', 'next year', 365 * 86_400_000);
    await eventually(() => fired.includes('late'));
    expect(fired).toEqual(['soon', 'late']);
  });
});
