import { setTimeout as sleep } from 'node:timers/promises';
import { describeBothModes, eventually, openAdapters } from '@handback/testing';
import { Holding } from './holding';
import { deliver, fill, LEASE_MS, listSetAside, Runner, Vault, WrongSecret } from './index';

const vault = new Vault('secret');

/** A promise that the test settles, and a note of whether anyone waits for it. */
function gate() {
  const self = { reached: false, open: undefined, pass: () => ((self.reached = true), opened) };
  const opened = new Promise((resolve) => (self.open = resolve));
  return self;
}

describeBothModes('the runner', (mode) => {
  let adapters, ground, run, clock, logged;
  let runs = 0;
  beforeAll(async () => (adapters = await openAdapters(mode)));
  afterAll(() => adapters.close());
  beforeEach(() => {
    [run, clock, logged] = [{ kind: `kind${++runs}`, id: 'run' }, 1000, []];
    const log = { error: (_, message) => logged.push(message) };
    // Nothing calls a runner but the test, so it decides who gets each claim.
    ground = { ...adapters, bus: { call: jest.fn(), isUp: () => true }, vault, log, now: () => clock };
  });

  /** Each runner stands for a process. The state is the list of what each input came to. */
  function processOf(outcomeOf, { wakeAt, capacity, ...own } = {}) {
    const add = ({ state = [] }, outcome) => ({ state: [...state, outcome], operations: [], wakeAt });
    return new Runner(
      { ...ground, ...own },
      {
        kind: run.kind,
        handle: async (work) => add(work, await outcomeOf(work)),
        setAside: async (work, reason) => add(work, `set aside: ${reason}`),
      },
      capacity,
    );
  }
  const offer = (input) => deliver(ground, run, input, { create: true, maxDepth: 100 });
  const idle = (runner) => eventually(() => !runner.load);
  const drive = async (runner) => (await runner.claim([run.id]), idle(runner));
  const state = async () => {
    const sealed = await ground.store.state(run);
    return sealed ? vault.open(sealed) : [];
  };

  /** Leaves a process hanging at the gate, as a dead one would, until its lease is over. */
  async function freeze(runner, frozen) {
    await runner.claim([run.id]);
    await eventually(() => frozen.reached);
    clock += LEASE_MS;
  }

  it('takes inputs once each, in order, whichever processes compete', async () => {
    for (const input of 'abc') await offer(input);
    await Promise.all([1, 2, 3].map(() => drive(processOf(({ input }) => input))));
    expect(await state()).toEqual(['a', 'b', 'c']);
  });

  it('leaves work in the store while it is at its capacity', async () => {
    const held = gate();
    const runner = processOf(({ input }) => held.pass().then(() => input), { capacity: 1 });
    await deliver(ground, { ...run, id: 'first' }, 'a', { create: true, maxDepth: 1 });
    await runner.claim(['first']);
    await offer('b');
    await runner.sweep(clock);
    expect(runner.load).toBe(1);
    held.open();
    await idle(runner);
    await runner.sweep(clock);
    await idle(runner);
    expect(await state()).toEqual(['b']);
  });

  it('gives a turn the time of its acceptance, however late it runs', async () => {
    await offer('a');
    clock += 60_000;
    await drive(processOf(({ at }) => at));
    expect(await state()).toEqual([1000]);
  });

  it('drops the result of a process that lost its lease, and aborts its work', async () => {
    const frozen = gate();
    let signal;
    const slow = processOf(async (work) => (({ signal } = work.lease), await frozen.pass(), 'stale'));
    await offer('a');
    await freeze(slow, frozen);
    await drive(processOf(() => 'fresh'));
    frozen.open();
    await idle(slow);
    expect([await state(), signal.aborted, logged]).toEqual([['fresh'], true, []]);
  });

  it('tries a failed renewal again at once, ahead of other processes', async () => {
    await offer('a');
    const holding = new Holding(ground, run);
    await holding.claim();
    clock += LEASE_MS;
    jest.spyOn(ground.store, 'commit').mockRejectedValueOnce(new Error('The store is down.'));
    await holding.renew();
    clock += 250;
    await holding.renew();
    expect(await new Holding(ground, run).claim()).toBeUndefined();
  });

  it('lets a process that lost its lease start no outside write', async () => {
    const [frozen, charge] = [gate(), jest.fn()];
    const slow = processOf(async ({ journal }) => {
      await frozen.pass();
      return journal.step('tool', 'charge').write(charge, charge);
    });
    await offer('a');
    await freeze(slow, frozen);
    await drive(processOf(() => 'fresh'));
    frozen.open();
    await idle(slow);
    expect(charge).not.toHaveBeenCalled();
  });

  it('finds overdue work by itself, and keeps its lease through a long turn', async () => {
    const slow = gate();
    const runner = processOf(() => slow.pass());
    await offer('a');
    clock += 1000;
    runner.start();
    await eventually(() => slow.reached);
    clock += LEASE_MS - 1;
    await eventually(async () => !(await ground.store.due(run.kind, clock + 1, 1)).length, 'a renewal');
    clock += 1;
    await drive(processOf(() => 'thief'));
    slow.open('first');
    await runner.stop();
    expect(await state()).toEqual(['first']);
  });

  it('repeats no finished step when another process takes the turn over', async () => {
    const [frozen, look, charge] = [gate(), jest.fn(() => 'price'), jest.fn(async () => 'receipt')];
    const steps = async ({ journal }) => [
      await journal.step('tool', 'look').read(look),
      await journal.step('tool', 'charge').write(charge, () => 'unknown'),
    ];
    await offer('a');
    await freeze(
      processOf((work) => steps(work).then(frozen.pass)),
      frozen,
    );
    await drive(processOf(steps));
    expect(await state()).toEqual([['price', 'receipt']]);
    expect([look.mock.calls.length, charge.mock.calls.length]).toEqual([1, 1]);
  });

  it('tells a write that was cut off from one that never began, and keeps its id', async () => {
    const [frozen, ids] = [gate(), []];
    const steps = ({ journal }) => {
      const step = journal.step('tool', 'charge');
      ids.push(step.id);
      return step.write(frozen.pass, () => 'outcome unknown');
    };
    await offer('a');
    await freeze(processOf(steps), frozen);
    await drive(processOf(steps));
    expect([await state(), ids]).toEqual([['outcome unknown'], ['run/1.0', 'run/1.0']]);
  });

  it('sets a turn aside when it no longer matches its journal, and repeats nothing', async () => {
    const [frozen, refund] = [gate(), jest.fn()];
    await offer('a');
    await freeze(
      processOf(({ journal }) => journal.step('tool', 'charge').write(frozen.pass)),
      frozen,
    );
    await drive(processOf(({ journal }) => journal.step('tool', 'refund').write(refund, refund)));
    expect(await state()).toEqual(['set aside: Step 0 was tool charge, and is now tool refund.']);
    expect(refund).not.toHaveBeenCalled();
  });

  describe('with a turn that waits', () => {
    let slots, runner;
    const answer = (result) => ground.store.write(run.id, [fill(ground, slots[0], result)], clock);
    const cancelled = () => ground.store.get(run.id, run.kind);
    beforeEach(async () => {
      slots = [];
      const wait = {
        deadline: () => clock + 500,
        start: (slot) => (slots.push(slot), []),
        timedOut: () => 'timeout',
        cancel: [['put', run.kind, 'cancelled']],
      };
      runner = processOf(({ input, journal }) =>
        input === 'ask' ? journal.step('delegate', 'x').wait(wait) : input,
      );
      await offer('ask');
      await offer('next');
      await drive(runner);
    });

    it('releases its process, holds later inputs back, and goes on with the result', async () => {
      await drive(runner);
      expect(await state()).toEqual([]);
      await answer('result');
      await drive(runner);
      expect([await state(), slots.length, await cancelled()]).toEqual([['result', 'next'], 1, undefined]);
    });

    it('times out at its deadline, and a late result changes nothing', async () => {
      clock += 500;
      await drive(runner);
      await answer('late');
      await drive(runner);
      expect([await state(), await cancelled()]).toEqual([['timeout', 'next'], 'cancelled']);
    });
  });

  async function failUntilSetAside(runner) {
    for (let claim = 0; claim < 5; claim++) {
      clock += 1000;
      await drive(runner);
    }
  }

  it('sets an input aside on its fifth claim, and goes on to the next', async () => {
    const handle = jest.fn(({ input }) => (input === 'poison' ? Promise.reject(new Error('bug')) : input));
    await offer('poison');
    await offer('fine');
    await failUntilSetAside(processOf(handle));
    expect(await state()).toEqual(['set aside: It made no progress in 4 attempts.', 'fine']);
    expect(handle).toHaveBeenCalledTimes(5);
  });

  it('lists what it set aside, until the run is erased', async () => {
    const listed = async () =>
      (await listSetAside(ground.store, 100)).filter(({ kind }) => kind === run.kind);
    await offer('poison');
    await failUntilSetAside(processOf(() => Promise.reject(new Error('bug'))));
    expect(await listed()).toEqual([
      { ...run, seq: 1, at: clock, reason: expect.stringContaining('no progress') },
    ]);
    await offer('erase');
    await drive(new Runner(ground, { kind: run.kind, handle: async () => ({ operations: [] }) }));
    expect(await listed()).toEqual([]);
  });

  it('spares the inputs that die together with one that crashes its process', async () => {
    const ids = ['before', run.id, 'after'];
    for (const id of ids) await deliver(ground, { ...run, id }, id, { create: true, maxDepth: 1 });
    const never = new Promise(() => undefined);
    for (let life = 0; life < 5; life++) {
      let dead = false;
      const store = Object.assign(Object.create(ground.store), {
        commit: (...args) => (dead ? never : ground.store.commit(...args)),
      });
      const work = async ({ runId }) => (runId === run.id ? ((dead = true), never) : sleep(50, 'done'));
      const runner = processOf(work, { store });
      await runner.claim(ids);
      await eventually(() => dead || !runner.load);
      clock += LEASE_MS;
    }
    const states = await Promise.all(
      ids.map(async (id) => vault.open(await ground.store.state({ ...run, id }))),
    );
    expect(states).toEqual([['done'], [expect.stringContaining('set aside')], ['done']]);
  });

  it("keeps a write's result through a short outage of the store", async () => {
    let outage = 0;
    const store = Object.assign(Object.create(ground.store), {
      commit: (...args) => (outage-- > 0 ? Promise.reject(new Error('down')) : ground.store.commit(...args)),
    });
    const charge = async () => ((outage = 2), 'receipt');
    await offer('a');
    await drive(
      processOf(({ journal }) => journal.step('tool', 'charge').write(charge, () => 'unknown'), { store }),
    );
    expect([await state(), logged]).toEqual([['receipt'], []]);
  });

  it('does not spin on a wake-up that always fails', async () => {
    const runner = processOf(({ input }) => input ?? Promise.reject(new Error('bug')), { wakeAt: 1500 });
    await offer('a');
    await drive(runner);
    await failUntilSetAside(runner);
    await failUntilSetAside(runner);
    expect(await state()).toEqual(['a', expect.stringContaining('set aside')]);
    expect(await ground.store.due(run.kind, clock + 3_600_000, 1)).toHaveLength(1);
  });

  it('loses no input to a process that has the wrong secret', async () => {
    await offer('a');
    await failUntilSetAside(processOf(() => 'wrong', { vault: new Vault('another') }));
    clock += 1000;
    await drive(processOf(({ input }) => input));
    expect(await state()).toEqual(['a']);
  });

  it('stops after the input in hand though more keep coming, and leaves the rest to be claimed at once', async () => {
    const slow = gate();
    const busy = processOf(async ({ seq }) => (seq < 50 && (await offer('more')), await slow.pass(), seq));
    await offer('a');
    await busy.claim([run.id]);
    const stopped = busy.stop();
    slow.open();
    await stopped;
    expect(await state()).toEqual([1]);
    await drive(processOf(({ input }) => input));
    expect(await state()).toEqual([1, 'more']);
  });

  it('finishes a claim that was on its way when it was told to stop', async () => {
    const runner = processOf(({ input }) => input);
    await offer('a');
    void runner.claim([run.id]);
    await runner.stop();
    expect(await state()).toEqual(['a']);
  });
});

describe('the vault', () => {
  it('seals a value differently each time, and opens it again', () => {
    const sealed = Array.from({ length: 600 }, () => vault.seal({ pin: '4821' }));
    expect(new Set(sealed).size).toBe(600);
    expect(Buffer.from(sealed[0].split('.')[1], 'base64').includes('4821')).toBe(false);
    expect(new Vault('secret').open(sealed[599])).toEqual({ pin: '4821' });
  });

  it('refuses what another secret sealed, and what was changed', () => {
    const sealed = vault.seal('a value of some length');
    expect(() => new Vault('another').open(sealed)).toThrow(WrongSecret);
    expect(() =>
      vault.open(sealed.slice(0, 30) + (sealed[30] === 'A' ? 'B' : 'A') + sealed.slice(31)),
    ).toThrow(/could not verify/);
  });
});
