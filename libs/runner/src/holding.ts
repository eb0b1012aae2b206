import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Claim, Commit, Committed, Lease, Run } from '@handback/store';
import { callReceivers, packInput, type Ground } from './mailboxes';

export const LEASE_MS = 3000;
/** Late enough that a turn which asks a model once seldom needs it, and half a lease ahead of the end. */
const RENEW_AFTER_MS = 1250;
const SAVE_ATTEMPTS = 150;
const SAVE_AGAIN_MS = 100;

/** With a count, it makes a lease's token unlike any other. */
const PROCESS = randomBytes(9).toString('base64url');
let holdings = 0;

/** Another process has the run now, or it was erased. */
export class LeaseLost extends Error {}

/** This process's hold on one run. */
export class Holding {
  private readonly token = PROCESS + (holdings++).toString(36);
  private controller?: AbortController;
  private renewedAt = 0;

  constructor(
    private readonly ground: Ground,
    readonly run: Run,
  ) {}

  /** Made on first use: most turns have nothing to abort. */
  get signal(): AbortSignal {
    return (this.controller ??= new AbortController()).signal;
  }

  private lease(): Lease {
    const now = (this.renewedAt = this.ground.now());
    return { token: this.token, now, until: now + LEASE_MS };
  }

  claim(): Promise<Claim | undefined> {
    // A renewal that crossed the last release has aborted the old signal.
    this.controller = undefined;
    return this.ground.store.claim(this.run, this.lease(), packInput(this.ground));
  }

  async commit(commit: Commit): Promise<Committed> {
    const committed = await this.ground.store.commit(this.run, this.lease(), commit);
    if (committed.status === 'lost') {
      const lost = new LeaseLost();
      (this.controller ??= new AbortController()).abort(lost);
      throw lost;
    }
    callReceivers(this.ground, commit.operations);
    return committed;
  }

  /** Storing slots twice is harmless, so it outlasts a short outage. Giving up would leave a write's outcome unknown. */
  async save(journal: Record<string, string>): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        await this.commit({ mode: 'keep', operations: [], journal });
        return;
      } catch (error) {
        if (error instanceof LeaseLost || attempt === SAVE_ATTEMPTS) throw error;
        await sleep(SAVE_AGAIN_MS);
      }
    }
  }

  /** After a failure it tries again at each call, to be ahead of other processes' sweeps. The next commit reports it. */
  async renew(): Promise<void> {
    if (this.ground.now() - this.renewedAt >= RENEW_AFTER_MS)
      await this.commit({ mode: 'keep', operations: [] }).catch(() => (this.renewedAt = -Infinity));
  }
}
