import type { Agent } from '../agent';
import type { Name, Report } from '../diagnostic';
import { stepsOf } from '../flow/flow';
import { reservationOf, rootOf } from '../names';
import type { Program } from '../program';
import { assignedIn, declaredIn, derived, fieldsOf, unwritable } from '../variables';

/** `reserved` is how to report a name that the runtime uses: a return may not target one, and a plain SET should not. */
export function checkTarget(
  agent: Agent,
  { text, range }: Name,
  reserved: 'error' | 'warn',
  report: Report,
): void {
  const reason = unwritable(agent, text);
  if (reason === 'identity') {
    report.error(
      'IMMUTABLE_SYSTEM_IDENTIFIER',
      range,
      `"${text}" identifies the session and cannot be written.`,
      'Use another name, such as customer_id.',
    );
  } else if (reason === 'read_only') {
    report.warn(
      'READ_ONLY_TARGET',
      range,
      `"${text}" has ACCESS: read, so this write fails, and cancels any return that it is part of.`,
      'Declare it with ACCESS: readwrite.',
    );
  } else if (reason) {
    report[reason === 'unsafe' ? 'error' : reserved](
      'RESERVED_VARIABLE_NAME',
      range,
      `"${text}" is a name that the runtime keeps for itself.`,
      'Use another name.',
    );
  }
}

/** The names under which a child's values return on a route with no map. */
export const returnedUnmapped = ({ settings }: Program, child?: Agent): Name[] =>
  child && settings.unmapped_returns === 'gathered'
    ? fieldsOf(child).flatMap(({ name, masking }) => (masking ? [] : name))
    : [];

/** For each agent, the variables that something in the project gives a value. */
const writtenBy = derived((program: Program): Map<string, Set<string>> => {
  const written = new Map([...program.agents.keys()].map((name) => [name, new Set<string>()]));
  const add = (agent: Name, names: Name[]): void =>
    names.forEach(({ text }) => written.get(agent.text)?.add(rootOf(text)));
  for (const agent of program.agents.values()) {
    add(agent.name, [...fieldsOf(agent).map(({ name }) => name), ...assignedIn(agent)]);
    for (const { to, input, returns, useResult, range } of agent.delegates) {
      add(
        to,
        input.map(({ left }) => left),
      );
      add(agent.name, [
        ...returns.map(({ right }) => right),
        ...(useResult ? [{ text: useResult, range }] : []),
      ]);
    }
    // A model may set any variable that its agent declares.
    if (stepsOf(agent.flow).some(({ reasoning }) => reasoning))
      add(
        agent.name,
        agent.memory.session.map(({ name }) => name),
      );
    if (agent.escalation) add(agent.name, [{ text: 'escalation', range: agent.escalation.range }]);
    for (const { to, pass, set, returns, onReturn } of agent.routes) {
      add(to, [...pass, ...set.map(({ target }) => target)]);
      if (!returns) continue;
      const child = program.agents.get(to.text);
      add(agent.name, onReturn?.map?.map(({ right }) => right) ?? returnedUnmapped(program, child));
      add(agent.name, onReturn?.set.map(({ target }) => target) ?? []);
    }
  }
  return written;
});

/** The variables that an agent declares or is given. */
export const knownIn = (program: Program, agent: Agent): Set<string> =>
  new Set([...[...declaredIn(agent)].map(rootOf), ...(writtenBy(program).get(agent.name.text) ?? [])]);

export function checkWrites(program: Program, agent: Agent, report: Report): void {
  for (const target of assignedIn(agent)) checkTarget(agent, target, 'warn', report);
  for (const { name } of fieldsOf(agent)) {
    if (reservationOf(name.text) !== 'identity') checkTarget(agent, name, 'warn', report);
    else
      report.warn(
        'SYSTEM_IDENTIFIER_SHADOW',
        name.range,
        `The field "${name.text}" hides the session's own ${name.text}.`,
        'Use another name, such as customer_id.',
      );
  }
  for (const { name } of agent.memory.session) {
    if (writtenBy(program).get(agent.name.text)?.has(rootOf(name.text))) continue;
    report.warn(
      'W801',
      name.range,
      `Nothing in the project writes "${name.text}".`,
      'GATHER it, SET it, or map it from a child.',
    );
  }
}
