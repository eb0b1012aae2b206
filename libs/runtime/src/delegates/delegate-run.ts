import { DELEGATE_TIMEOUT, runErrand, type DelegateResult, type Errand, type Steps } from '@handback/engine';
import { fill, type Result, type RunKind, type Slot, type Work } from '@handback/runner';
import { hostOf, perform } from '../effects/perform';
import type { Runtime } from '../runtime';

export const DELEGATE = 'delegate';

/** A delegate run's one input. */
export interface Assignment extends Errand {
  version: string;
  deadline: number;
  /** Where the parent waits. */
  slot: Slot;
}

type DelegateWork = Work<never, Assignment>;

/** Stops engine code ahead of its next effect once it is too late, so that no further tool starts. */
function* unless(isLate: () => boolean, steps: Steps<DelegateResult>): Steps<DelegateResult> {
  let next = steps.next();
  while (!next.done && !isLate()) next = steps.next(yield next.value);
  return next.done && !isLate() ? next.value : DELEGATE_TIMEOUT;
}

/** The result fills the parent's slot in the commit that erases this run. */
const reportTo = (
  runtime: Runtime,
  assignment: Assignment | undefined,
  result: DelegateResult,
): Result<never> => ({ operations: assignment ? [fill(runtime, assignment.slot, result)] : [] });

async function handle(runtime: Runtime, work: DelegateWork): Promise<Result<never>> {
  const { input } = work;
  if (!input) return { operations: [] };
  const { session, version, deadline } = input;
  const program = await runtime.projects.program(session.projectId, version);

  // The child minds its own deadline, so that a request in flight is aborted on time wherever the timeout job runs.
  const cancel = new AbortController();
  const timer = setTimeout(() => cancel.abort(), Math.min(deadline - runtime.now(), 2 ** 31 - 1));
  work.lease.signal.addEventListener('abort', () => cancel.abort());
  const isLate = (): boolean => cancel.signal.aborted || runtime.now() >= deadline;
  try {
    const context = {
      runtime,
      work: { ...work, lease: cancel },
      program,
      version,
      session,
      deadline,
    };
    return reportTo(
      runtime,
      input,
      await perform(unless(isLate, runErrand(program, input, hostOf(runtime, work))), context),
    );
  } catch (error) {
    // A request that the deadline cut off is no fault of the run's.
    if (cancel.signal.aborted && !work.lease.signal.aborted)
      return reportTo(runtime, input, DELEGATE_TIMEOUT);
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** A delegate as a run. One that waits for a delegate of its own holds no worker meanwhile. */
export const delegateRun = (runtime: Runtime): RunKind<never, Assignment> => ({
  kind: DELEGATE,
  timeouts: 'nested-delegate-timeouts',
  handle: (work) => handle(runtime, work),
  setAside: async ({ input }, reason) =>
    reportTo(runtime, input, { ok: false, error: `Delegate child failed: ${reason}` }),
});
