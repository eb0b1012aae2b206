import { Runner, type RunKind } from '@handback/runner';
import { Runtime } from '@handback/runtime';
import type { Provider } from '@nestjs/common';

/** Gives a module the `Runner` of one kind of run. */
export const runnerOf = <State, Input>(kindOf: (runtime: Runtime) => RunKind<State, Input>): Provider => ({
  provide: Runner,
  inject: [Runtime],
  useFactory: (runtime: Runtime) => runtime.drive(kindOf(runtime)),
});
