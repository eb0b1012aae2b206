import { Runner, type RunKind } from '@handback/runner';
import { Runtime } from '@handback/runtime';
import type { Provider } from '@nestjs/common';
import { Metrics } from './metrics/metrics';

/** Gives a module the `Runner` of one kind of run. */
export const runnerOf = <State, Input>(kindOf: (runtime: Runtime) => RunKind<State, Input>): Provider => ({
  provide: Runner,
  inject: [Runtime, Metrics],
  useFactory: (runtime: Runtime, metrics: Metrics) => runtime.drive(metrics.watch(kindOf(runtime))),
});
