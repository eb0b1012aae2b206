import { holds, isEmpty, optionalPathsOf, type Access, type Delegate, type Route } from '@handback/language';
import type { Steps } from '../effect';
import { sayLine } from '../lines/lines';
import { scopeOf } from '../memory/scope';
import { runOnFailure } from '../on-failure';
import type { Frame } from '../session';
import type { Turn } from '../turn';

/** Whether a route or a delegate entry may be used now. A flag that never arrived switches it off, even under `OR`. */
export function isEnabled(turn: Turn, frame: Frame, { enabledWhen }: Access): boolean {
  if (!enabledWhen) return true;
  const scope = scopeOf(turn, frame);
  const optional = optionalPathsOf(enabledWhen);
  const isKnown = (path: string): boolean => optional.includes(path) || !isEmpty(scope.read(path.split('.')));
  return enabledWhen.reads.every(isKnown) && holds(enabledWhen, scope);
}

/** The entry that an action means by naming its target: the first that is enabled, or else the first. */
export function entryFor<Entry extends Route | Delegate>(
  turn: Turn,
  frame: Frame,
  entries: Entry[],
  target: string,
): Entry | undefined {
  const named = entries.filter(({ to }) => to.text === target);
  return named.find((entry) => isEnabled(turn, frame, entry)) ?? named[0];
}

export const routeTo = (turn: Turn, frame: Frame, target: string): Route | undefined =>
  entryFor(turn, frame, turn.agentOf(frame).routes, target);

export const traceRefusal = (turn: Turn, frame: Frame, { to, enabledWhen }: Route | Delegate): void =>
  turn.trace(frame, 'availability_refused', { target: to.text, condition: enabledWhen?.source });

/** An action has named a route that is switched off. Gives false when the agent carries on. */
export function* refuseUnavailable(turn: Turn, frame: Frame, route: Route): Steps<boolean> {
  const { onFailure } = route;
  traceRefusal(turn, frame, route);
  const saidBefore = turn.said.length;
  const fault = { type: 'routing_error', subtype: 'unavailable' } as const;
  const stopped = yield* runOnFailure(turn, frame, onFailure, 'Handoff failed', fault);
  if (onFailure?.action === 'continue') return false;
  if (!stopped && turn.said.length === saidBefore) sayLine(turn, frame, 'handoff_unavailable');
  return true;
}
