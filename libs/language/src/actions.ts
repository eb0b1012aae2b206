import type { Agent } from './agent';
import type { Assignment } from './expressions/assignment';
import { flatten, type Action } from './flow/actions';
import { actionsOfFlow } from './flow/flow';
import { plainDelegate, type Delegate } from './sections/delegate';
import { reactionsOf, startActions } from './sections/lifecycle';
import { actionsOfTools } from './tools/tool';
import { derived } from './variables';

/** Every action that an agent can run, wherever it is written. */
export const actionsOf = derived((agent: Agent): Action[] => [
  ...actionsOfFlow(agent.flow),
  ...flatten([
    ...startActions(agent.onStart),
    ...reactionsOf(agent),
    ...actionsOfTools(agent.tools.values()),
  ]),
]);

/** What an agent's `COMPLETE` entries and actions `SET`. */
export const assignmentsOf = derived((agent: Agent): Assignment[] => [
  ...agent.completions.flatMap(({ set }) => set),
  ...actionsOf(agent).flatMap((action) => (action.type === 'set' ? action.assignments : [])),
]);

/** An agent's `DELEGATE` entries, and the plain ones of flow calls that have none. */
export const delegatesOf = derived(({ delegates, flow }: Agent): Delegate[] => [
  ...delegates,
  ...actionsOfFlow(flow).flatMap((action) =>
    action.type === 'delegate' && !delegates.some(({ to }) => to.text === action.to.text)
      ? plainDelegate(action.to)
      : [],
  ),
]);
