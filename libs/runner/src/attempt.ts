import type { Claim, Commit } from '@handback/store';
import { LeaseLost, type Holding } from './holding';
import { Journal, JournalMismatch, Parked } from './journal';
import { unpackInput, type Ground } from './mailboxes';
import type { Result, RunKind, Work } from './run-kind';
import { forgetSetAside, noteSetAside } from './set-aside';
import { MAX_ATTEMPTS, nextTrial, type Trials } from './trials';
import { WrongSecret } from './vault';

const RETRY_DELAY_MS = 100;
const FAILED_WAKE_DELAY_MS = 60 * 60_000;

export type Ending = Commit & Pick<Result<unknown>, 'afterCommit'>;

/** Whether what a kind's `handle` threw is a fault, and not a wait or a lease that has passed on. */
export const isFailure = (error: unknown): boolean =>
  !(error instanceof Parked || error instanceof LeaseLost);

/** One try at one claimed input. */
export class Attempt<State, Input> {
  private readonly journal: Journal;

  constructor(
    private readonly ground: Ground,
    private readonly kind: RunKind<State, Input>,
    private readonly holding: Holding,
    private readonly claim: Claim,
  ) {
    this.journal = new Journal(ground, holding.run, claim.seq, claim.journal, () =>
      holding.save(this.journal.takeUnsaved()),
    );
  }

  /** Gives what to commit, however it went. It throws only when the lease is lost. */
  async run(trials: Trials): Promise<Ending> {
    try {
      let result: Result<State>;
      try {
        result = await this.handle(trials);
      } catch (error) {
        if (!(error instanceof JournalMismatch)) throw error;
        result = await this.setAside(error.message);
      }
      return this.finished(result);
    } catch (error) {
      if (error instanceof LeaseLost) throw error;
      return error instanceof Parked ? this.parked(error) : this.failed(error);
    }
  }

  private work(): Work<State, Input> {
    const { ground, holding, claim, journal } = this;
    const { at, input } = unpackInput<Input>(ground, claim.input);
    const state = claim.state === undefined ? undefined : ground.vault.open<State>(claim.state);
    return { runId: holding.run.id, seq: claim.seq, at, input, state, journal, lease: holding };
  }

  private handle(trials: Trials): Promise<Result<State>> {
    const trial = nextTrial(this.claim);
    if (trial === 'unsuspected') return this.kind.handle(this.work());
    if (trial === 'failed') return this.setAside(`It made no progress in ${MAX_ATTEMPTS} attempts.`);
    return trials.hold(
      trial,
      () => this.holding.save({ [trial.slot]: 'begun' }),
      () => this.kind.handle(this.work()),
    );
  }

  private async setAside(reason: string): Promise<Result<State>> {
    const {
      ground,
      holding: { run },
      claim: { seq },
    } = this;
    ground.log.error({ runId: run.id, seq, reason }, 'An input was set aside');
    const work = this.work();
    const result = await this.kind.setAside(work, reason);
    result.operations.push(...noteSetAside({ ...run, seq, at: ground.now(), reason }));
    // What a failed wake-up was for is still overdue, and would wake the run again at once.
    const wouldSpin = work.input === undefined && (result.wakeAt ?? Infinity) <= ground.now();
    return wouldSpin ? { ...result, wakeAt: ground.now() + FAILED_WAKE_DELAY_MS } : result;
  }

  private finished({ state, operations, wakeAt, afterCommit }: Result<State>): Ending {
    if (state !== undefined)
      return { mode: 'finish', operations, state: this.ground.vault.seal(state), wakeAt, afterCommit };
    const { kind, id } = this.holding.run;
    return {
      mode: 'finish',
      operations: [...operations, ...forgetSetAside(id), ['erase', kind, id]],
      afterCommit,
    };
  }

  private parked({ wakeAt, operations, jobId }: Parked): Ending {
    const {
      ground,
      kind: { timeouts },
      holding,
    } = this;
    const afterCommit = (): void => {
      if (jobId && timeouts) ground.timers.set(timeouts, jobId, holding.run.id, wakeAt - ground.now());
    };
    return { mode: 'park', operations, journal: this.journal.takeUnsaved(), wakeAt, afterCommit };
  }

  private failed(error: unknown): Ending {
    const { ground, holding, claim } = this;
    ground.log.error({ err: error, runId: holding.run.id, seq: claim.seq }, 'An input failed');
    // A process with the wrong secret is at fault, and the input is not.
    const mode = error instanceof WrongSecret ? 'park' : 'retry';
    return { mode, operations: [], wakeAt: ground.now() + RETRY_DELAY_MS * Math.min(claim.claims, 600) };
  }
}
