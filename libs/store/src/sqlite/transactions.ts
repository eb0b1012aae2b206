import type { Counters } from './counters';
import type { Database } from './database';
import { RunRows } from './run-rows';

interface Job {
  work(rows: RunRows): unknown;
  isEarly?(rows: RunRows): boolean;
  resolve(result: unknown): void;
  reject(error: unknown): void;
  result?: unknown;
}

/**
 * One transaction for all of a tick's writes. It stays open while the promises that those set off are settled,
 * so a turn that waits for nothing is accepted, claimed and committed in a single one.
 */
export class Transactions {
  private jobs: Job[] = [];
  private afterCommit: (() => void)[] = [];
  /** Set while a transaction is open. */
  private rows?: RunRows;
  private failure?: { error: unknown };

  constructor(
    private readonly db: Database,
    private readonly counters: Counters,
  ) {}

  /** Resolves once the work is committed. If `isEarly` holds before it, then as soon as it is done. */
  add<T>(work: (rows: RunRows) => T, isEarly?: Job['isEarly']): Promise<T> {
    if (!this.db.isOpen) return Promise.reject(new Error('The database is closed.'));
    if (!this.jobs.length) {
      // Node settles promises between two immediates, and does nothing else there.
      setImmediate(() => this.begin());
      setImmediate(() => this.commit());
    }
    return new Promise((resolve, reject) => {
      const job = { work, isEarly, resolve, reject };
      this.jobs.push(job);
      if (this.rows) this.perform(job, this.rows);
    });
  }

  onCommit(action: () => void): void {
    this.afterCommit.push(action);
  }

  private attempt(step: () => unknown): void {
    try {
      if (!this.failure) step();
    } catch (error) {
      this.failure = { error };
    }
  }

  private perform(job: Job, rows: RunRows): void {
    this.attempt(() => {
      const isEarly = job.isEarly?.(rows);
      job.result = job.work(rows);
      if (isEarly) job.resolve(job.result);
    });
  }

  private begin(): void {
    if (this.rows || !this.jobs.length) return;
    const rows = (this.rows = new RunRows(this.db));
    this.attempt(() => this.db.run('BEGIN IMMEDIATE'));
    for (const job of [...this.jobs]) this.perform(job, rows);
  }

  commit(): void {
    this.begin();
    const { rows, jobs, afterCommit } = this;
    if (!rows) return;
    this.attempt(() => {
      rows.save();
      this.counters.save();
      this.db.run('COMMIT');
    });
    const { failure } = this;
    this.counters.clear();
    [this.rows, this.jobs, this.afterCommit, this.failure] = [undefined, [], [], undefined];
    if (failure) {
      for (const job of jobs) job.reject(failure.error);
      return this.db.rollBack();
    }
    for (const job of jobs) job.resolve(job.result);
    for (const action of afterCommit) action();
  }
}
