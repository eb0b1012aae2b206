import { actionsOf, assignmentsOf, delegatesOf } from '../actions';
import type { Agent } from '../agent';
import { didYouMean, type Name, type Report } from '../diagnostic';
import type { Value } from '../expressions/values';
import { stepsOf } from '../flow/flow';
import { reservationOf, rootOf } from '../names';
import type { Program } from '../program';
import type { Pair } from '../source/scalars';
import type { Schema } from '../tools/types';
import { assignedIn, declaredIn, derived, fieldsOf, persistentAt, unwritable } from '../variables';
import { constantOf } from './logic';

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

/** For each agent, the variables that its parents, its children or a model give a value. */
const givenIn = derived((program: Program): Map<string, Set<string>> => {
  const given = new Map([...program.agents.keys()].map((name) => [name, new Set<string>()]));
  const add = (agent: Name, names: Name[]): void =>
    names.forEach(({ text }) => given.get(agent.text)?.add(rootOf(text)));
  for (const agent of program.agents.values()) {
    for (const { to, input, returns, useResult, range } of delegatesOf(agent)) {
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
    if (agent.flow ? stepsOf(agent.flow).some(({ reasoning }) => reasoning) : program.settings.model)
      add(
        agent.name,
        agent.memory.session.flatMap(({ name, readonly }) => (readonly ? [] : name)),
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
  return given;
});

export const givenTo = (program: Program, agent: Agent): ReadonlySet<string> =>
  givenIn(program).get(agent.name.text) ?? new Set();

/** A call without `AS` makes a variable of each field of its result. These are those results' types. */
const spreadResults = derived((agent: Agent): (Schema | undefined)[] =>
  actionsOf(agent).flatMap((action) =>
    action.type === 'call' && !action.as ? [agent.tools.get(action.tool.text)?.returns] : [],
  ),
);

const collectedIn = (agent: Agent): Name[] =>
  [...fieldsOf(agent), ...agent.constraints.flatMap(({ onFail }) => onFail.collect)].map(({ name }) => name);

const writtenIn = derived(
  (agent: Agent): ReadonlySet<string> =>
    new Set([
      ...[...collectedIn(agent), ...assignedIn(agent)].map(({ text }) => rootOf(text)),
      ...spreadResults(agent).flatMap((schema) => Object.keys(schema?.properties ?? {})),
    ]),
);

/** A result whose fields are not declared may set any variable. */
const isSpreadTo = (agent: Agent, root: string): boolean =>
  spreadResults(agent).some((schema) =>
    schema?.properties ? Object.hasOwn(schema.properties, root) : (schema?.type ?? 'object') === 'object',
  );

const isWritten = (program: Program, agent: Agent, root: string): boolean =>
  writtenIn(agent).has(root) || givenTo(program, agent).has(root) || isSpreadTo(agent, root);

/** Every value that a variable can have, where nothing but `SET`s of constants writes it. */
export function constantsIn(program: Program, agent: Agent, path: string): Value[] | undefined {
  const root = rootOf(path);
  const sets = assignmentsOf(agent).filter(({ target }) => target.text === path);
  const isWrittenOtherwise =
    [
      ...collectedIn(agent),
      ...assignedIn(agent).filter((name) => !sets.some(({ target }) => target === name)),
    ].some(({ text }) => rootOf(text) === root) ||
    givenTo(program, agent).has(root) ||
    isSpreadTo(agent, root) ||
    persistentAt(agent, path);
  const initial = agent.memory.session.flatMap(({ name, initial }) => (name.text === root && initial) || []);
  const values = [...sets.map(({ value }) => value), ...initial].map(({ ast }) => constantOf(ast));
  return sets.length && !isWrittenOtherwise && values.every((value) => value !== undefined)
    ? values
    : undefined;
}

const declaredRoots = derived((agent: Agent) => new Set([...declaredIn(agent)].map(rootOf)));

/** The variables that an agent declares or is given. */
export const knownIn = (program: Program, agent: Agent): Set<string> =>
  new Set([...declaredRoots(agent), ...writtenIn(agent), ...givenTo(program, agent)]);

/** Whether the agent declares `path`, or something may give it a value. */
export const mayHold = (program: Program, agent: Agent, path: string): boolean =>
  declaredRoots(agent).has(rootOf(path)) ||
  isWritten(program, agent, rootOf(path)) ||
  persistentAt(agent, path) !== undefined;

/** The message and the fix for a `child: parent` pair whose left side the child does not have. */
export function explainUnknownKey(program: Program, child: Agent, { left, right }: Pair): [string, string] {
  const { text } = child.name;
  return mayHold(program, child, right.text)
    ? [
        `This pair is the wrong way round: ${text} has "${right.text}", and never sets "${left.text}".`,
        `Write "${right.text}: ${left.text}". The child's name goes on the left.`,
      ]
    : [
        `${text} never sets "${left.text}".`,
        didYouMean(left.text, knownIn(program, child)) ??
          `GATHER or SET it in ${text}. The child's name goes on the left.`,
      ];
}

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
    if (isWritten(program, agent, rootOf(name.text))) continue;
    report.warn(
      'W801',
      name.range,
      `Nothing in the project writes "${name.text}".`,
      'GATHER it, SET it, or map it from a child.',
    );
  }
}
