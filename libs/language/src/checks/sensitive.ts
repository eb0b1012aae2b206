import { actionsOf } from '../actions';
import type { Agent } from '../agent';
import type { Name, Report } from '../diagnostic';
import { sourcesOf } from '../expressions/analysis';
import type { Call } from '../flow/call';
import { isWithin } from '../names';
import type { Program } from '../program';
import { pathsRead, readingsIn } from '../reads';
import { isSafeMethod, type HttpBinding } from '../tools/binding';
import type { Tool } from '../tools/tool';
import { derived, fieldsOf } from '../variables';

const isAmong = (paths: ReadonlySet<string> | undefined, path: string): boolean =>
  [...(paths ?? [])].some((other) => isWithin(path, other) || isWithin(other, path));

/** Each agent's sensitive variables: those that it declares so, and those that such a value is copied to. */
const sensitiveIn = derived((program: Program): Map<string, Set<string>> => {
  const found = new Map<string, Set<string>>();
  const copies = new Map<string, { from: string; agent: string; to: string }[]>();
  const copy = (giver: Name, from: string, taker: Name, to: Name): void => {
    if (!copies.has(giver.text)) copies.set(giver.text, []);
    copies.get(giver.text)?.push({ from, agent: taker.text, to: to.text });
  };
  const queue: [agent: string, path: string][] = [];
  for (const agent of program.agents.values()) {
    const { name, memory, routes, delegates, completions } = agent;
    for (const variable of [...fieldsOf(agent), ...memory.session, ...memory.persistent])
      if (variable.masking) queue.push([name.text, variable.name.text]);
    const assignments = [
      ...completions.flatMap(({ set }) => set),
      ...actionsOf(agent).flatMap((action) => (action.type === 'set' ? action.assignments : [])),
    ];
    for (const { target, value } of assignments)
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
    const paths = found.get(agent) ?? new Set();
    if (paths.has(path)) continue;
    found.set(agent, paths.add(path));
    for (const next of copies.get(agent) ?? [])
      if (isWithin(next.from, path)) queue.push([next.agent, next.to]);
  }
  return found;
});

function isInAddress({ method, endpoint, query, headers }: HttpBinding, parameter: string): boolean {
  const uses = (patterns: HttpBinding['endpoint'][]): boolean =>
    patterns.some(({ parts }) =>
      parts.some(
        (part) => typeof part === 'object' && 'argument' in part && isWithin(part.argument, parameter),
      ),
    );
  return (
    uses([endpoint, ...query.map(([, value]) => value)]) ||
    (isSafeMethod(method) && !uses(headers.map(([, value]) => value)))
  );
}

/** The paths that a call puts in its tool's URL. */
function sentInAddress({ binding, parameters }: Tool, { args, positional }: Call): Name[] {
  if (binding?.type !== 'http') return [];
  return parameters.flatMap(({ name }, at) => {
    const value = args.find(({ target }) => target.text === name.text)?.value ?? positional[at];
    return value && isInAddress(binding, name.text)
      ? sourcesOf(value).map((text) => ({ text, range: value.range }))
      : [];
  });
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
  for (const call of actionsOf(agent).filter((action) => action.type === 'call')) {
    const tool = tools.get(call.tool.text);
    for (const { text, range } of tool ? among(sentInAddress(tool, call)) : [])
      report.warn(
        'SENSITIVE_VALUE_LEAVES',
        range,
        `"${text}" is sensitive, and ${call.tool.text} puts it in a URL, which servers and proxies log.`,
        'Send it in the body of a POST.',
      );
  }
}
