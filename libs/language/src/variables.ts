import type { Agent } from './agent';
import type { Name } from './diagnostic';
import { writtenByActions } from './flow/actions';
import { actionsOfFlow, stepsOf } from './flow/flow';
import { isWithin, reservationOf, type Reservation } from './names';
import type { Field } from './sections/gather';
import { reactionsOf, startActions } from './sections/lifecycle';
import type { PersistentVariable } from './sections/memory';
import { actionsOfTools } from './tools/tool';

/** Derives a fact from a compiled part of a program once, however many turns ask for it. */
export function derived<Part extends object, Fact>(derive: (part: Part) => Fact): (part: Part) => Fact {
  const facts = new WeakMap<Part, Fact>();
  return (part) => facts.getOrInsertComputed(part, derive);
}

/** Every field that an agent gathers. */
export const fieldsOf = derived((agent: Agent): Field[] => {
  const all = [...stepsOf(agent.flow).flatMap(({ fields }) => fields), ...agent.fields];
  // Where two share a name, a sensitive one speaks for both.
  const byName = new Map(
    [...all, ...all.filter(({ masking }) => masking)].map((field) => [field.name.text, field]),
  );
  return [...byName.values()];
});

/** The names that an agent declares in `GATHER` or `MEMORY`. */
export const declaredIn = derived(
  (agent: Agent): ReadonlySet<string> =>
    new Set(
      [...fieldsOf(agent), ...agent.memory.session, ...agent.memory.persistent].map(({ name }) => name.text),
    ),
);

/** The targets of an agent's own `SET`s and other plain writes. */
export const assignedIn = (agent: Agent): Name[] => [
  ...[...agent.completions.flatMap(({ set }) => set), ...agent.memory.remember].map(({ target }) => target),
  ...(agent.escalation?.triggers ?? []).flatMap(({ set }) => set.map(({ target }) => target)),
  ...new Set(
    writtenByActions([...actionsOfFlow(agent.flow), ...startActions(agent.onStart), ...reactionsOf(agent)]),
  ),
  ...new Set(writtenByActions(actionsOfTools(agent.tools.values()))),
  ...stepsOf(agent.flow).flatMap(({ transform }) => transform?.into ?? []),
];

/** A persistent path without the optional `execution_tree.` in front. */
export const storedPath = (path: string): string => path.replace(/^execution_tree\./, '');

/** The persistent declaration that covers a path. */
export function persistentAt(agent: Agent, path: string): PersistentVariable | undefined {
  const stored = storedPath(path);
  return agent.memory.persistent.find(
    ({ name, scope }) =>
      isWithin(stored, storedPath(name.text)) && (stored === path || scope === 'execution_tree'),
  );
}

/** Why `agent` may not have `path` written on its behalf, if it may not. */
export function unwritable(agent: Agent, path: string): Reservation | 'read_only' | undefined {
  const persistent = persistentAt(agent, path);
  if (persistent?.access === 'read') return 'read_only';
  return reservationOf(path, declaredIn(agent));
}
