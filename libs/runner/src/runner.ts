import { setTimeout as sleep } from 'node:timers/promises';
import type { Claim } from '@handback/store';
import { Attempt, type Ending } from './attempt';
import { Holding, LeaseLost } from './holding';
import { InHand } from './in-hand';
import { dueQueue, type Ground } from './mailboxes';
import type { RunKind } from './run-kind';
import { Trials } from './trials';

const SWEEP_EVERY_MS = 250;
/** Work younger than this is left to the call that is on its way. */
const SWEEP_GRACE_MS = 200;
const SWEEP_BATCH = 256;
/** Leases run out while the store is down. Their holders get this long to reconnect and renew them. */
const AFTER_OUTAGE_MS = 1500;
const STOP_CHECK_MS = 5;

/** Drives the runs of one kind: claims them, hands each input to the kind, and commits what comes of it. */
export class Runner<State, Input> {
  private readonly held = new InHand<Holding>();
  private readonly trials = new Trials();
  private claiming = 0;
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
      for (const holding of this.held.values()) void holding.renew();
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
    if (!this.isClosed) await Promise.all(runIds.map((id) => this.take(id)));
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
    while (this.claiming || this.held.size) await sleep(STOP_CHECK_MS);
    clearInterval(this.ticker);
  }

  private async take(id: string): Promise<void> {
    const holding = new Holding(this.ground, { kind: this.kind.kind, id });
    this.claiming++;
    try {
      const claim = await holding.claim();
      if (claim) void this.drive(holding, claim);
    } finally {
      this.claiming--;
    }
  }

  private async drive(holding: Holding, first: Claim): Promise<void> {
    const place = this.held.add(holding);
    try {
      for (let claim: Claim | undefined = first; claim;) {
        const ending: Ending = await new Attempt(this.ground, this.kind, holding, claim).run(this.trials);
        const committed = await holding.commit(ending);
        ending.afterCommit?.();
        if (committed.status === 'next' && this.stopped) return await this.passOn(holding);
        if (committed.status === 'next')
          claim = { seq: claim.seq + 1, input: committed.input, state: ending.state, claims: 1, journal: {} };
        else claim = committed.status === 'due' && !this.stopped ? await holding.claim() : undefined;
      }
    } catch (error) {
      // The lease runs out, and the input is claimed again.
      if (!(error instanceof LeaseLost))
        this.ground.log.error({ err: error, runId: holding.run.id }, 'A run was dropped');
    } finally {
      this.held.delete(place);
    }
  }

  /** Gives up a run that has more inputs, so that no other process waits for the lease to run out. */
  private async passOn(holding: Holding): Promise<void> {
    await holding.commit({ mode: 'park', operations: [], wakeAt: this.ground.now() });
    this.ground.bus.call(dueQueue(holding.run.kind), holding.run.id);
  }
}
