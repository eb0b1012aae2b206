import { HOUR } from '@handback/contracts';
import { dueQueue } from '@handback/runner';
import { pruneTotals, Runtime, SESSION, SLA_JOBS } from '@handback/runtime';
import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';

@Injectable()
export class SlaJobs implements OnModuleInit, OnModuleDestroy {
  private pruning?: NodeJS.Timeout;

  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  onModuleInit(): void {
    const { timers, bus, log } = this.runtime;
    // Only an executor changes a session, so a job calls one to it.
    timers.consume(SLA_JOBS, async (runId) => bus.call(dueQueue(SESSION), runId));
    const prune = (): void =>
      void pruneTotals(this.runtime).catch((err: unknown) =>
        log.warn({ err }, 'Old totals could not be removed'),
      );
    this.pruning = setInterval(prune, HOUR).unref();
    prune();
  }

  onModuleDestroy(): void {
    clearInterval(this.pruning);
  }
}
