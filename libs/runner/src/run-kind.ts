import type { Operation } from '@handback/store';
import type { Journal } from './journal';

/** One input of one run, under a lease. */
export interface Work<State, Input> {
  runId: string;
  seq: number;
  /** When the input was accepted. */
  at: number;
  /** Absent when the run was woken by its own `wakeAt`. */
  input?: Input;
  /** Absent on the first input. It is this attempt's own copy. */
  state?: State;
  journal: Journal;
  /** Its signal aborts once it is lost or the run is erased. */
  lease: { readonly signal: AbortSignal };
}

export interface Result<State> {
  /** Absent: the run is over, and is erased. */
  state?: State;
  operations: Operation[];
  wakeAt?: number;
  /** Called once the result is stored. It may not happen, so nothing may depend on it. */
  afterCommit?(): void;
}

export interface RunKind<State, Input> {
  kind: string;
  /** The timer queue on which this kind's waits time out. */
  timeouts?: string;
  handle(work: Work<State, Input>): Promise<Result<State>>;
  /** Gets past an input that `handle` cannot. It performs no effects. */
  setAside(work: Work<State, Input>, reason: string): Promise<Result<State>>;
}
