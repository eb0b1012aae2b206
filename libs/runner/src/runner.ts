import type { Claim, Commit } from '@handback/store';
import { Holding, LeaseLost } from './holding';
import { Journal, JournalMismatch, Parked } from './journal';
import { dueQueue, unpackInput, type Ground } from './mailboxes';
import type { Result, RunKind, Work } from './run-kind';
import { forgetSetAside, noteSetAside } from './set-aside';
import { MAX_ATTEMPTS, nextTrial, Trials } from './trials';
import { WrongSecret } from './vault';

const RETRY_DELAY_MS = 100;
const FAILED_WAKE_DELAY_MS = 60 * 60_000;
const SWEEP_EVERY_MS = 250;
/** Work younger than this is left to the call that is on its way. */
const SWEEP_GRACE_MS = 200;
const SWEEP_BATCH = 256;
/** Leases run out while the store is down. Their holders get this long to reconnect and renew them. */
const AFTER_OUTAGE_MS = 1500;

/** Whether what a kind's `handle` threw is a fault, and not a wait or a lease that has passed on. */
export const isFailure = (error: unknown): boolean =>
  !(error instanceof Parked || error instanceof LeaseLost);

/** Drives the runs of one kind: claims them, hands each input to the kind, and commits what comes of it. */
export class Runner<State, Input> {
  private readonly held = new Map<Holding, Promise<void>>();
  private readonly claiming = new Set<Promise<unknown>>();
  private readonly trials = new Trials();
  private sweepFrom = 0;
  private ticker?: NodeJS.Timeout;
  private sweeping = false;
  private stopped = false;

  constructor(
    private readonly ground: Ground,
    readonly kind: RunKind<State, Input>,
    /** Beyond about so many runs in hand, work is left in the store for a later sweep or another process. */
    private readonly capacity = Infinity,
  ) {}

  /** Begins to take timeouts, renew leases and sweep up overdue work. */
  start(): void {
    const { timers, bus, now } = this.ground;
    if (this.kind.timeouts) timers.consume(this.kind.timeouts, (runId) => this.claim([runId]));
    this.ticker = setInterval(() => {
      for (const holding of this.held.keys()) void holding.renew();
      if (!this.ground.store.isUp()) this.sweepFrom = now() + AFTER_OUTAGE_MS;
      if (this.sweeping || now() < this.sweepFrom) return;
      this.sweeping = true;
      this.sweep(now() - (bus.isUp() ? SWEEP_GRACE_MS : 0))
        .catch((error: unknown) => this.ground.log.warn({ err: error }, 'The sweep failed'))
        .finally(() => (this.sweeping = false));
    }, SWEEP_EVERY_MS).unref();
  }

  /** Claims whatever was due by `by`. Gives the number of runs that were. */
  async sweep(by: number): Promise<number> {
    const due = await this.ground.store.due(this.kind.kind, by, SWEEP_BATCH);
    await this.claim(due.map(({ member }) => member));
    return due.length < SWEEP_BATCH || this.isClosed ? due.length : due.length + (await this.sweep(by));
  }

  /** Resolves once the runs are claimed, and not when their work is done. */
  async claim(runIds: string[]): Promise<void> {
    if (this.isClosed) return;
    const claiming = Promise.all(runIds.map((id) => this.take(id)));
    this.claiming.add(claiming);
    await claiming.finally(() => this.claiming.delete(claiming));
  }

  private get isClosed(): boolean {
    return this.stopped || this.load >= this.capacity;
  }

  /** The runs that this process is working on. */
  get load(): number {
    return this.held.size;
  }

  /** Takes no more work, and waits for the inputs in hand. */
  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.allSettled(this.claiming);
    while (this.held.size) await Promise.all(this.held.values());
    clearInterval(this.ticker);
  }

  private async take(id: string): Promise<void> {
    const holding = new Holding(this.ground, { kind: this.kind.kind, id });
    const claim = await holding.claim();
    if (!claim) return;
    const driven = this.drive(holding, claim).catch((error: unknown) => {
      // The lease runs out, and the input is claimed again.
      if (!(error instanceof LeaseLost))
        this.ground.log.error({ err: error, runId: id }, 'A run was dropped');
    });
    this.held.set(
      holding,
      driven.finally(() => this.held.delete(holding)),
    );
  }

  private async drive(holding: Holding, first: Claim): Promise<void> {
    for (let claim: Claim | undefined = first; claim;) {
      const { afterCommit, ...commit }: Commit & Pick<Result<State>, 'afterCommit'> = await this.attempt(
        holding,
        claim,
      );
      const committed = await holding.commit(commit);
      afterCommit?.();
      if (committed.status === 'next' && this.stopped) return this.passOn(holding);
      if (committed.status === 'next')
        claim = { seq: claim.seq + 1, input: committed.input, state: commit.state, claims: 1, journal: {} };
      else claim = committed.status === 'due' && !this.stopped ? await holding.claim() : undefined;
    }
  }

  /** Gives up a run that has more inputs, so that no other process waits for the lease to run out. */
  private async passOn(holding: Holding): Promise<void> {
    await holding.commit({ mode: 'park', operations: [], wakeAt: this.ground.now() });
    this.ground.bus.call(dueQueue(holding.run.kind), holding.run.id);
  }

  private workOf(holding: Holding, { seq, input, state }: Claim, journal: Journal): Work<State, Input> {
    const { ground } = this;
    return {
      runId: holding.run.id,
      seq,
      ...unpackInput<Input>(ground, input),
      state: state === undefined ? undefined : ground.vault.open<State>(state),
      journal,
      get signal() {
        return holding.signal;
      },
    };
  }

  private async attempt(
    holding: Holding,
    claim: Claim,
  ): Promise<Commit & Pick<Result<State>, 'afterCommit'>> {
    const { ground, kind } = this;
    const { run } = holding;
    const journal: Journal = new Journal(ground, run, claim.seq, claim.journal, () =>
      holding.save(journal.takeUnsaved()),
    );
    const handle = (): Promise<Result<State>> => kind.handle(this.workOf(holding, claim, journal));
    const setAside = async (reason: string): Promise<Result<State>> => {
      ground.log.error({ runId: run.id, seq: claim.seq, reason }, 'An input was set aside');
      const work = this.workOf(holding, claim, journal);
      const result = await kind.setAside(work, reason);
      result.operations.push(...noteSetAside({ ...run, seq: claim.seq, at: ground.now(), reason }));
      // What a failed wake-up was for is still overdue, and would wake the run again at once.
      const wouldSpin = work.input === undefined && (result.wakeAt ?? Infinity) <= ground.now();
      return wouldSpin ? { ...result, wakeAt: ground.now() + FAILED_WAKE_DELAY_MS } : result;
    };
    try {
      const trial = nextTrial(claim);
      const handled =
        trial === 'unsuspected'
          ? handle()
          : trial === 'failed'
            ? setAside(`It made no progress in ${MAX_ATTEMPTS} attempts.`)
            : this.trials.hold(trial, () => holding.save({ [trial.slot]: 'begun' }), handle);
      const { state, operations, wakeAt, afterCommit } = await handled.catch((error: unknown) =>
        error instanceof JournalMismatch ? setAside(error.message) : Promise.reject(error),
      );
      if (state === undefined)
        return {
          mode: 'finish',
          operations: [...operations, ...forgetSetAside(run.id), ['erase', run.kind, run.id]],
          afterCommit,
        };
      return { mode: 'finish', operations, state: ground.vault.seal(state), wakeAt, afterCommit };
    } catch (error) {
      if (error instanceof LeaseLost) throw error;
      if (error instanceof Parked) {
        const { wakeAt, operations, jobId } = error;
        const afterCommit = (): void =>
          void (
            jobId &&
            kind.timeouts &&
            ground.timers.set(kind.timeouts, jobId, run.id, wakeAt - ground.now())
          );
        return { mode: 'park', operations, journal: journal.takeUnsaved(), wakeAt, afterCommit };
      }
      ground.log.error({ err: error, runId: run.id, seq: claim.seq }, 'An input failed');
      // A process with the wrong secret is at fault, and the input is not.
      const mode = error instanceof WrongSecret ? 'park' : 'retry';
      return { mode, operations: [], wakeAt: ground.now() + RETRY_DELAY_MS * Math.min(claim.claims, 600) };
    }
  }
}
