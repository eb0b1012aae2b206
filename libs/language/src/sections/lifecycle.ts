import type { Report } from '../diagnostic';
import type { Action } from '../flow/actions';
import { stepsOf, type Flow } from '../flow/flow';
import type { Sections } from '../source/documents';
import { readConstraints, type Constraint } from './constraints';
import { readGuardrails, type Guardrail } from './guardrails';
import { readHooks, type Hooks } from './hooks';
import { readErrorHandlers, type ErrorHandler } from './on-error';
import { readStart, type Start } from './start';

/** What an agent does around its turns. */
export interface Lifecycle {
  onStart?: Start;
  hooks: Hooks;
  onError: ErrorHandler[];
  constraints: Constraint[];
  guardrails: Guardrail[];
}

export const readLifecycle = (sections: Sections, report: Report): Lifecycle => ({
  onStart: readStart(sections.body('ON_START'), report),
  hooks: readHooks(sections.body('HOOKS'), report),
  onError: readErrorHandlers(sections.body('ON_ERROR'), report),
  constraints: readConstraints(sections.body('CONSTRAINTS'), report),
  guardrails: readGuardrails(sections.body('GUARDRAILS'), report),
});

export const startActions = (start?: Start): Action[] =>
  start
    ? [
        ...start.prepare,
        ...start.branches.flatMap(({ actions }) => actions),
        ...(start.handoff ? [{ type: 'handoff', to: start.handoff } as const] : []),
        ...(start.delegate
          ? [{ type: 'delegate', to: start.delegate, returns: true, map: [] } satisfies Action]
          : []),
      ]
    : [];

/** What hooks, error handlers and constraints do, as actions, for the checker. */
export const reactionsOf = ({ hooks, onError, constraints, flow }: Lifecycle & { flow?: Flow }): Action[] => [
  ...Object.values(hooks).flatMap((hook) => hook?.actions ?? []),
  ...[...onError, ...stepsOf(flow).flatMap((step) => step.onError)].flatMap(({ set, then }): Action[] => [
    { type: 'set', assignments: set },
    ...(then ? [then] : []),
  ]),
  ...constraints
    .flatMap(({ onFail, onExhausted }) => [onFail, onExhausted])
    .flatMap(({ clear, then }): Action[] => [{ type: 'clear', names: clear }, ...(then ? [then] : [])]),
];
