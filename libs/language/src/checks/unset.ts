import type { Agent } from '../agent';
import { didYouMean, type Name, type Report } from '../diagnostic';
import { stepsOf } from '../flow/flow';
import { MESSAGE_NAMES, reservationOf, rootOf } from '../names';
import type { Program } from '../program';
import { readingsIn, type Reading } from '../reads';
import { placeholdersOf } from '../tools/binding';
import { actionsOfTools } from '../tools/tool';
import { knownIn, mayHold } from './writes';

/** Readable in every agent, though not reserved. */
const SUPPLIED = ['recent_input', 'granted_memory', 'context', 'secrets', '_meta'];

/** The variables that an agent hands on by name. */
const handedOn = ({ routes, delegates, escalation }: Agent): Name[] => [
  ...routes.flatMap(({ pass }) => pass).filter(({ text }) => !MESSAGE_NAMES.has(text)),
  ...delegates.flatMap(({ input }) => input.map(({ right }) => right)),
  ...(escalation?.context ?? []),
];

/** The variables that an agent reads outside its expressions and templates. */
export const namesRead = (agent: Agent): Name[] => [
  ...handedOn(agent),
  ...[...agent.routes, ...agent.delegates].flatMap(({ grants = [] }) => grants.map(({ path }) => path)),
  ...[...agent.tools.values()].flatMap(({ parameters, contextAccess, binding }) => [
    ...parameters.map(({ name, from }) => ({ ...name, text: from ?? name.text })),
    ...(contextAccess?.read ?? []),
    ...(binding ? placeholdersOf(binding) : []).flatMap(({ range, ...placeholder }) =>
      'setting' in placeholder
        ? []
        : { range, text: 'variable' in placeholder ? placeholder.variable : placeholder.argument },
    ),
  ]),
];

/** Inside `#each`, a name may be a member of the item. */
function pathsOutsideLoops({ reads, source, range }: Reading): Name[] {
  const [start, end] = [source.indexOf('{{#each'), source.lastIndexOf('{{/each')];
  const outside = start < 0 ? source : source.slice(0, source.indexOf('}}', start)) + source.slice(end);
  return reads.filter((path) => start < 0 || outside.includes(path)).map((text) => ({ text, range }));
}

function readsOf(agent: Agent): Name[] {
  const { tools, messages, guardrails, constraints, routes, flow } = agent;
  const reactions = actionsOfTools(tools.values());
  // A built-in line and a tool's declaration have placeholders of their own, which are no variables.
  const scopes: [part: object, locals: string[] | 'any'][] = [
    [messages, 'any'],
    [tools, 'any'],
    [reactions, ['result', 'error']],
    [guardrails, ['output', 'response', 'tool_input', 'tool_output', 'handoff']],
    [constraints, ['tool_args']],
    [routes.filter(({ remote }) => remote), ['result']],
    ...stepsOf(flow).flatMap(({ transform }): [object, string[]][] =>
      transform ? [[transform, [transform.item]]] : [],
    ),
  ];
  const localsOf = new Map(
    scopes.flatMap(([part, locals]) => readingsIn(part).map((reading) => [reading, locals] as const)),
  );
  return readingsIn(agent).flatMap((reading) => {
    const locals = localsOf.get(reading) ?? [];
    return locals === 'any'
      ? []
      : pathsOutsideLoops(reading).filter(({ text }) => !locals.includes(rootOf(text)));
  });
}

function fixFor(program: Program, agent: Agent, root: string, isBareValue: boolean): string {
  if (agent.escalation && (root === 'decision' || root === 'outcome')) return `Write escalation.${root}.`;
  return (
    didYouMean(root, knownIn(program, agent)) ??
    `${isBareValue ? `For text, write "${root}" in quotes. Otherwise ` : ''}GATHER it, SET it, PASS it from the parent, or read the caller's as caller.${root}.`
  );
}

/** Reports each variable that is read and never given a value, once, where it is first read. */
export function checkUnset(program: Program, agent: Agent, report: Report): void {
  const reported = new Set(SUPPLIED);
  const unknown = [...readsOf(agent), ...handedOn(agent)]
    .filter(({ text }) => !reservationOf(text) && !mayHold(program, agent, text))
    .sort((a, b) => a.range.line - b.range.line);
  for (const { text, range } of unknown) {
    const root = rootOf(text);
    if (reported.has(root)) continue;
    reported.add(root);
    const isBareValue = readingsIn(agent).some(
      (reading) =>
        reading.range === range &&
        reading.ast &&
        reading.reads.includes(root) &&
        reading.source.endsWith(root),
    );
    report.warn(
      'UNKNOWN_VARIABLE',
      range,
      `Nothing gives ${agent.name.text} a value for "${text}", so it has one only if the caller supplies it.`,
      fixFor(program, agent, root, isBareValue),
    );
  }
}
