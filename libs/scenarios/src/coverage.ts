import type { Traced } from '@handback/engine';
import {
  actionsOfFlow,
  delegatesOf,
  placeOfTarget,
  stepsOf,
  type Agent,
  type Program,
  type Range,
} from '@handback/language';

/** One way that a conversation can go. */
export interface Path {
  kind: 'route' | 'return' | 'failure';
  what: string;
  range: Range;
}

interface Keyed extends Path {
  key: string;
}

function* pathsOf(agent: Agent): Generator<Keyed> {
  const name = agent.name.text;
  const path = (kind: Path['kind'], key: string, what: string, range: Range): Keyed => ({
    kind,
    key: `${name} ${key}`,
    what,
    range,
  });
  for (const [at, { to, range, returns, returnTimeout, onFailure, remote }] of agent.routes.entries()) {
    yield path('route', `route ${at}`, `${name} hands off to ${to.text}`, range);
    if (returns) yield path('return', `return ${at}`, `${to.text} returns to ${name}`, range);
    if (returnTimeout ?? onFailure ?? remote)
      yield path('failure', `lost ${at}`, `${name}'s handoff to ${to.text} fails or times out`, range);
  }
  for (const action of actionsOfFlow(agent.flow)) {
    if (action.type !== 'handoff' && action.type !== 'escalate') continue;
    const range = placeOfTarget(action);
    const what = action.type === 'handoff' ? `hands off to ${action.to.text}` : 'escalates';
    yield path('route', `flow_${action.type} ${range.line}`, `${name}'s flow ${what}`, range);
  }
  const steps = stepsOf(agent.flow);
  for (const { name: step } of steps.filter(({ onFail }) => onFail.length))
    yield path('failure', `step ${step.text}`, `${name}'s step ${step.text} runs its ON_FAIL`, step.range);
  for (const { type, range } of [...steps, agent].flatMap(({ onError }) => onError))
    yield path('failure', `agent_error_handled ${range.line}`, `${name}'s ON_ERROR handles ${type}`, range);
  for (const { to, range, purpose } of delegatesOf(agent)) {
    const key = `${to.text} ${purpose}`;
    yield path('return', `delegate ${key} true`, `the delegate ${to.text} returns to ${name}`, range);
    yield path('failure', `delegate ${key} false`, `${name}'s delegate ${to.text} fails or times out`, range);
  }
  for (const [tool, { name: declared }] of agent.tools)
    yield path('failure', `tool ${tool}`, `${name}'s call of ${tool} fails`, declared.range);
  if (!agent.escalation) return;
  const { triggers, onHumanComplete, range } = agent.escalation;
  for (const { when } of triggers)
    yield path('route', `trigger ${when.source}`, `${name} escalates on ${when.source}`, when.range);
  for (const { decision, range } of onHumanComplete.filter((rule) => rule.decision && !rule.negated))
    yield path('return', `decision ${decision}`, `a reviewer answers ${name} with ${decision}`, range);
  if (!onHumanComplete.length) yield path('return', 'person', `a person finishes for ${name}`, range);
  yield path('failure', 'nobody', `nobody answers ${name}'s escalation`, range);
}

/** The keys of the paths that one conversation took. */
function* keysOf({ agents }: Program, traced: Traced[]): Generator<string> {
  /** By parent and child: the route last chosen, and the purpose of the delegate last started. */
  const routes = new Map<string, number>();
  const purposes = new Map<string, unknown>();
  const routeOf = (from: unknown, to: unknown): number | undefined =>
    routes.get(`${from} ${to}`) ??
    agents.get(String(from))?.routes.findIndex((route) => route.to.text === to);
  let escalator = '';
  for (const { type, agent, data } of traced) {
    const { from = agent, to, target, condition, outcome } = data;
    if (type === 'handoff_condition_check' && data['result']) {
      const at = agents
        .get(agent)
        ?.routes.findIndex((route) => route.to.text === target && route.when?.source === condition);
      routes.set(`${agent} ${target}`, at ?? -1);
    } else if (type === 'flow_handoff' || type === 'flow_escalate' || type === 'agent_error_handled')
      yield `${agent} ${type} ${data['line']}`;
    else if (type === 'flow_on_fail') yield `${agent} step ${data['step']}`;
    else if (type === 'handoff') yield `${from} route ${routeOf(from, to)}`;
    else if (type === 'thread_return' || type === 'return_to_parent') {
      // A child's own route may lead back to its parent.
      if (routes.has(`${from} ${to}`)) yield `${from} route ${routeOf(from, to)}`;
      if (type === 'thread_return' && !purposes.has(`${to} ${from}`))
        yield `${to} return ${routeOf(to, from)}`;
    } else if (type === 'handoff_return_timeout') yield `${to} lost ${routeOf(to, from)}`;
    else if (type === 'handoff_completed' && outcome !== 'success') yield `${from} lost ${routeOf(from, to)}`;
    else if (type === 'delegate_start') purposes.set(`${agent} ${to}`, data['purpose']);
    else if (type === 'delegate_complete') {
      yield `${agent} delegate ${to} ${purposes.get(`${agent} ${to}`)} ${data['success']}`;
      purposes.delete(`${agent} ${to}`);
    } else if (type === 'tool_call' && !data['success']) yield `${agent} tool ${data['toolName']}`;
    else if (type === 'escalation_trigger_check' && outcome === 'match')
      yield `${agent} trigger ${condition}`;
    else if (type === 'escalation') escalator = agent;
    else if (type === 'escalation_resolved' || type === 'post_agent')
      yield* [`${escalator} person`, `${escalator} decision ${data['decision']}`];
    else if (type === 'escalation_expired' || type === 'agent_transfer.transfer_failed')
      yield `${escalator} nobody`;
  }
}

/** Which of a project's routes, returns and failure paths its tests have taken. */
export class Coverage {
  private readonly taken = new Set<string>();

  constructor(private readonly program: Program) {}

  add(traced: Traced[]): void {
    for (const key of keysOf(this.program, traced)) this.taken.add(key);
  }

  paths(): (Path & { taken: boolean })[] {
    return [...this.program.agents.values()]
      .flatMap((agent) => [...pathsOf(agent)])
      .map(({ key, ...path }) => ({ ...path, taken: this.taken.has(key) }));
  }
}
