import { RunsDue } from '@handback/contracts';
import { dueQueue, Runner, type RunKind } from '@handback/runner';
import { Runtime } from '@handback/runtime';
import { Controller, Inject, Module, type Type } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { Metrics } from './metrics/metrics';

/** A module that drives one kind of run, and takes the calls on that kind's queue. */
export function runsOf<State, Input>(
  kind: string,
  kindOf: (runtime: Runtime) => RunKind<State, Input>,
): Type {
  @Controller()
  class RunsController {
    constructor(@Inject(Runner) private readonly runner: Runner<State, Input>) {}

    @EventPattern<string>(dueQueue(kind))
    onDue(message: unknown): Promise<void> {
      return this.runner.claim(RunsDue.parse(message).runIds);
    }
  }

  @Module({
    controllers: [RunsController],
    providers: [
      {
        provide: Runner,
        inject: [Runtime, Metrics],
        useFactory: (runtime: Runtime, metrics: Metrics) => runtime.drive(metrics.watch(kindOf(runtime))),
      },
    ],
  })
  class RunsModule {}
  return RunsModule;
}
