import {
  actionsOfTools,
  derived,
  fieldsOf,
  isWithin,
  storedPath,
  unwritable,
  writersOf,
  writtenByActions,
  type Agent,
  type Name,
  type Program,
  type SessionVariable,
  type Values,
} from '@handback/language';
import { scrub, shownValues } from '../memory/masking';
import { withValueAt } from '../memory/paths';
import { scopeOf } from '../memory/scope';
import type { Frame } from '../session';
import type { Turn } from '../turn';

const guardedIn = derived((program: Program): SessionVariable[] =>
  [...program.agents.values()].flatMap(({ memory }) =>
    memory.session.filter(({ readonly, modelWriters }) => readonly || modelWriters),
  ),
);

const overlaps = (a: string, b: string): boolean => isWithin(a, b) || isWithin(b, a);

/** One agent's `READONLY` or `MODEL_WRITERS` binds the whole project, and covers what is above and below the name. */
export function isGuarded(program: Program, agent: Agent, path: string): boolean {
  const guards = guardedIn(program).filter(({ name }) => overlaps(storedPath(path), storedPath(name.text)));
  const lists = new Set(guards.map(writersOf));
  return (
    lists.size > 1 ||
    guards.some(
      ({ readonly, modelWriters }) => readonly || !modelWriters?.some(({ text }) => text === agent.name.text),
    )
  );
}

/** What a child or a tool reports, such as "verified", is not for a customer to talk the model into. */
const reportedIn = derived((agent: Agent): Name[] => [
  ...agent.routes.flatMap(({ onReturn }) => [
    ...(onReturn?.map ?? []).map(({ right }) => right),
    ...(onReturn?.set ?? []).map(({ target }) => target),
  ]),
  ...agent.delegates.flatMap(({ returns }) => returns.map(({ right }) => right)),
  ...writtenByActions(actionsOfTools(agent.tools.values())),
]);

/** The session variables that an agent's model may set. `listed` is a step's `CONTEXT_UPDATES`. */
export function writableByModel(program: Program, agent: Agent, listed?: Name[]): SessionVariable[] {
  return agent.memory.session.filter(({ name: { text }, masking, modelWriters }) => {
    const isAmong = (names: Name[]): boolean => names.some((name) => overlaps(name.text, text));
    if (masking || unwritable(agent, text) || isGuarded(program, agent, text)) return false;
    // A field is filled from the customer's words, through its type and its rules.
    if (isAmong(fieldsOf(agent).map(({ name }) => name))) return false;
    return listed ? isAmong(listed) : modelWriters !== undefined || !isAmong(reportedIn(agent));
  });
}

/** An agent's variables, masked, without the runtime's own and those marked `MODEL_VISIBLE: false`. */
export function visibleToModel(turn: Turn, frame: Frame): Values {
  const { memory, tools } = turn.agentOf(frame);
  const { session, persistent } = memory;
  const scope = scopeOf(turn, frame, { masked: true });
  let values = Object.fromEntries(
    Object.entries(shownValues(frame)).filter(([name]) => !name.startsWith('_')),
  );
  // What an authored call fetched is shown only through the variables that the author put it in.
  for (const name of tools.keys())
    if (!frame.calledByModel?.includes(name)) delete values[`last_${name}_result`];
  for (const { name } of persistent) {
    const path = name.text.split('.');
    values = withValueAt(values, path, scope.read(path) ?? undefined);
  }
  for (const { name, modelVisible } of [...session, ...persistent])
    if (!modelVisible) values = withValueAt(values, name.text.split('.'), undefined);
  return scrub(turn.session, values);
}
