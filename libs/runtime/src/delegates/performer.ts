import { DELEGATE_TIMEOUT, delegateEffect } from '@handback/engine';
import { send } from '@handback/runner';
import { performer } from '../effects/perform';
import { DELEGATE, type Assignment } from './delegate-run';

/** Starts the child's run and releases the parent's process until the result or the timeout fills its slot. */
export const delegatePerformer = performer(
  delegateEffect,
  ({ timeout, ...errand }, step, { runtime, version, deadline: latest = Infinity }) =>
    step.wait({
      deadline: () =>
        Math.min(runtime.now() + (timeout ?? runtime.environment.HANDBACK_DELEGATE_TIMEOUT), latest),
      start: (slot, deadline) => [
        send(runtime, { kind: DELEGATE, id: step.id }, {
          ...errand,
          version,
          deadline,
          slot,
        } satisfies Assignment),
      ],
      timedOut: () => DELEGATE_TIMEOUT,
      cancel: [['erase', DELEGATE, step.id]],
    }),
);
