import { actionsOf, assignmentsOf } from '../actions';
import type { Agent } from '../agent';
import type { Name, Report } from '../diagnostic';
import { sourcesOf } from '../expressions/analysis';
import type { Call } from '../flow/call';
import { isWithin } from '../names';
import type { Program } from '../program';
import { pathsRead, readingsIn } from '../reads';
import { isSafeMethod, type HttpBinding } from '../tools/binding';
import type { Parameter } from '../tools/parameters';
import type { Placeholder } from '../tools/pattern';
import type { Tool } from '../tools/tool';
import { derived, fieldsOf } from '../variables';
import { argumentFor, isFilledFromField } from './calls';

const isAmong = (paths: ReadonlySet<string> | undefined, path: string): boolean =>
  [...(paths ?? [])].some((other) => isWithin(path, other) || isWithin(other, path));

/** Each agent's sensitive variables: those that it declares so, and those that such a value is copied to. */
const sensitiveIn = derived((program: Program): Map<string, Set<string>> => {
  const found = new Map<string, Set<string>>();
  const copies = new Map<string, { from: string; agent: string; to: string }[]>();
  const copy = (giver: Name, from: string, taker: Name, to: Name): void => {
    copies.getOrInsert(giver.text, []).push({ from, agent: taker.text, to: to.text });
  };
  const queue: [agent: string, path: string][] = [];
  for (const agent of program.agents.values()) {
    const { name, memory, routes, delegates } = agent;
    for (const variable of [...fieldsOf(agent), ...memory.session, ...memory.persistent])
      if (variable.masking) queue.push([name.text, variable.name.text]);
    for (const { target, value } of assignmentsOf(agent))
      for (const from of sourcesOf(value)) copy(name, from, name, target);
    for (const { to, pass, onReturn } of routes) {
      for (const passed of pass) copy(name, passed.text, to, passed);
      for (const { left, right } of onReturn?.map ?? []) copy(to, left.text, name, right);
    }
    for (const { to, input, returns } of delegates) {
      for (const { left, right } of input) copy(name, right.text, to, left);
      for (const { left, right } of returns) copy(to, left.text, name, right);
    }
  }
  for (const [agent, path] of queue) {
    const paths = found.getOrInsert(agent, new Set());
    if (paths.has(path)) continue;
    paths.add(path);
    for (const next of copies.get(agent) ?? [])
      if (isWithin(next.from, path)) queue.push([next.agent, next.to]);
  }
  return found;
});

const placeholdersIn = (patterns: HttpBinding['endpoint'][]): Placeholder[] =>
  patterns.flatMap(({ parts }) => parts.filter((part) => typeof part === 'object'));

const takes = (placeholders: Placeholder[], { name }: Parameter): boolean =>
  placeholders.some((part) => 'argument' in part && isWithin(part.argument, name.text));

/** The paths that an argument comes from. With no call, it is a model that calls the tool. */
function sourcesFor(agent: Agent, tool: Tool, parameter: Parameter, call?: Call): Name[] {
  const { name, source, from = name.text, computed } = parameter;
  const at = (text: string): Name => ({ text, range: (call?.tool ?? name).range });
  if (computed) return sourcesOf(computed).map((path) => at(path.replace(/^context\./, '')));
  if (source) return source === 'runtime' || source === 'system' ? [at(from)] : [];
  const value = call && argumentFor(call, tool, parameter);
  if (value) return sourcesOf(value).map((text) => ({ text, range: value.range }));
  return isFilledFromField(agent, parameter) ? [at(name.text)] : [];
}

/** The paths that a call puts in its tool's URL. */
function sentInAddress(agent: Agent, tool: Tool, call?: Call): Name[] {
  const { binding, parameters, name } = tool;
  if (binding?.type !== 'http') return [];
  const address = placeholdersIn([binding.endpoint, ...binding.query.map(([, value]) => value)]);
  const headers = placeholdersIn(binding.headers.map(([, value]) => value));
  const variables = address.flatMap((part) => {
    if ('variable' in part) return part.variable;
    const isVariable = 'bare' in part && !parameters.some((parameter) => takes([part], parameter));
    return isVariable ? part.argument : [];
  });
  return [
    ...variables.map((text) => ({ text, range: (call?.tool ?? name).range })),
    ...parameters
      .filter((each) => takes(address, each) || (isSafeMethod(binding.method) && !takes(headers, each)))
      .flatMap((parameter) => sourcesFor(agent, tool, parameter, call)),
  ];
}

export function checkSensitive(program: Program, agent: Agent, report: Report): void {
  const sensitive = sensitiveIn(program).get(agent.name.text);
  if (!sensitive) return;
  const among = (names: Name[]): Name[] => names.filter(({ text }) => isAmong(sensitive, text));
  const masked = (names: Name[], receiver: string, code = 'SENSITIVE_VALUE_LEAVES'): void => {
    for (const { text, range } of among(names))
      report.warn(
        code,
        range,
        `"${text}" is sensitive, so ${receiver} gets its mask and not its value.`,
        'Leave it out, or SET another variable to MASK() of it and send that.',
      );
  };
  const { escalation, routes, delegates, tools } = agent;
  masked(escalation?.context ?? [], 'the person');
  for (const { queue, metadata, userInfo } of escalation?.routes ?? []) {
    masked(readingsIn([queue, metadata]).flatMap(pathsRead), 'the desk');
    masked(userInfo.flatMap(pathsRead), 'the desk', 'ESCALATE_ROUTING_USER_INFO_SENSITIVE_REFERENCE');
  }
  for (const { to, pass, set, summary } of routes.filter(({ remote }) => remote)) {
    const assigned = set.flatMap(({ value }) =>
      sourcesOf(value).map((text) => ({ text, range: value.range })),
    );
    masked([...pass, ...assigned, ...(summary ? pathsRead(summary) : [])], `the remote agent ${to.text}`);
  }
  for (const { to, input } of delegates.filter(({ remote }) => remote))
    masked(
      input.map(({ right }) => right),
      `the remote agent ${to.text}`,
    );
  const calls = actionsOf(agent).filter((action) => action.type === 'call');
  for (const [name, tool] of tools) {
    const written = calls.filter((call) => call.tool.text === name);
    const sent = (written.length ? written : [undefined]).flatMap((call) => sentInAddress(agent, tool, call));
    for (const { text, range } of among(sent))
      report.warn(
        'SENSITIVE_VALUE_LEAVES',
        range,
        `"${text}" is sensitive, and ${name} puts it in a URL, which servers and proxies log.`,
        'Send it in the body of a POST.',
      );
  }
}
