import { actionsOf, delegatesOf } from './actions';
import type { Agent } from './agent';
import { returnedUnmapped } from './checks/writes';
import type { Name } from './diagnostic';
import type { Program } from './program';
import type { Delegate } from './sections/delegate';
import type { Route } from './sections/handoff';
import type { Pair } from './source/scalars';

export interface GraphNode {
  /** An agent's name, `desk:<connection>` or `inbox:`. No agent's name has a colon. */
  id: string;
  kind: 'agent' | 'supervisor' | 'remote' | 'desk' | 'inbox';
  label: string;
}

export interface Mapping {
  from: string;
  to: string;
}

/** How control comes back along an edge. */
export interface ReturnPath {
  action: 'continue' | 'resume_intent';
  /** The values that cross: by the map, or by default where there is none. */
  map: Mapping[];
  /** The variables that the return itself sets. */
  sets: string[];
}

export interface GraphEdge {
  kind: 'handoff' | 'delegate' | 'escalation';
  from: string;
  to: string;
  /** As the author wrote it. */
  when?: string;
  /** The values that go along. */
  passes: Mapping[];
  /** Absent on a one-way edge. */
  returns?: ReturnPath;
}

/** Who can pass work to whom, and what comes back. Plain JSON. */
export interface Graph {
  entry: string;
  nodes: GraphNode[];
  edges: GraphEdge[];
}

const INBOX = 'inbox:';
const BUILT_IN_DESK = 'built-in desk';

const same = ({ text }: Name): Mapping => ({ from: text, to: text });
const mapped = ({ left, right }: Pair): Mapping => ({ from: left.text, to: right.text });
const goesOn = (): ReturnPath => ({ action: 'continue', map: [], sets: [] });

export const returnActionOf = ({ returnHandlers }: Agent, { onReturn }: Route): ReturnPath['action'] =>
  onReturn?.action ??
  returnHandlers.find(({ name }) => name.text === onReturn?.handler?.text)?.action ??
  'continue';

function routeEdge(program: Program, agent: Agent, route: Route): GraphEdge {
  const { to, when, pass, set, returns, onReturn } = route;
  return {
    kind: 'handoff',
    from: agent.name.text,
    to: to.text,
    when: when?.source,
    passes: [...pass, ...set.map(({ target }) => target)].map(same),
    returns: returns
      ? {
          action: returnActionOf(agent, route),
          map: onReturn?.map?.map(mapped) ?? returnedUnmapped(program, program.agents.get(to.text)).map(same),
          sets: onReturn?.set.map(({ target }) => target.text) ?? [],
        }
      : undefined,
  };
}

const delegateEdge = (agent: Agent, { to, when, input, returns, useResult }: Delegate): GraphEdge => ({
  kind: 'delegate',
  from: agent.name.text,
  to: to.text,
  when: when?.source,
  passes: input.map(({ left, right }) => ({ from: right.text, to: left.text })),
  returns: { ...goesOn(), map: returns.map(mapped), sets: useResult ? [useResult] : [] },
});

function escalationEdges({ settings }: Program, agent: Agent): GraphEdge[] {
  const { escalation } = agent;
  const usual = settings.escalation;
  const edge = (connection?: string, postAgent = usual.post_agent, when?: string): GraphEdge => ({
    kind: 'escalation',
    from: agent.name.text,
    to: connection ? `desk:${connection}` : INBOX,
    when,
    passes: escalation?.context.map(same) ?? [],
    returns: !connection || postAgent === 'return' ? goesOn() : undefined,
  });
  if (!escalation) {
    const flags =
      actionsOf(agent).some(({ type }) => type === 'escalate') ||
      [...agent.routes, ...agent.delegates].some(({ onFailure }) => onFailure?.action === 'escalate');
    return flags ? [edge()] : [];
  }
  const triggers = escalation.triggers.map(({ when }) => when.source).join(' | ') || undefined;
  return (
    escalation.routes?.map(({ connection, postAgent, when }) =>
      edge(connection?.text ?? usual.connection, postAgent, when?.source ?? triggers),
    ) ?? [edge(escalation.pauses ? undefined : usual.connection, undefined, triggers)]
  );
}

const decisionEdges = ({ name, escalation }: Agent): GraphEdge[] =>
  (escalation?.onHumanComplete ?? []).flatMap(({ target, decision, negated }) => {
    const when = decision === undefined ? 'any decision' : `decision ${negated ? '!=' : '=='} "${decision}"`;
    return target ? { kind: 'handoff', from: name.text, to: target.text, when, passes: [] } : [];
  });

/** Any agent takes this way out. It is drawn once, from the entry. */
function requestEdges({ entry, settings: { escalation } }: Program): GraphEdge[] {
  if (!escalation.on_request) return [];
  const { connection = escalation.connection, post_agent = escalation.post_agent } = escalation.on_request;
  return [
    {
      kind: 'escalation',
      from: entry,
      to: `desk:${connection ?? BUILT_IN_DESK}`,
      when: 'the customer asks any agent for a person',
      passes: [],
      returns: post_agent === 'return' ? goesOn() : undefined,
    },
  ];
}

function nodeOf({ agents }: Program, id: string): GraphNode {
  if (id === INBOX) return { id, kind: 'inbox', label: 'Inbox' };
  if (id.startsWith('desk:')) return { id, kind: 'desk', label: id.slice('desk:'.length) };
  const agent = agents.get(id);
  return { id, kind: !agent ? 'remote' : agent.supervisor ? 'supervisor' : 'agent', label: id };
}

export function graphOf(program: Program): Graph {
  const edges = [
    ...[...program.agents.values()].flatMap((agent) => [
      ...agent.routes.map((route) => routeEdge(program, agent, route)),
      ...delegatesOf(agent).map((delegate) => delegateEdge(agent, delegate)),
      ...escalationEdges(program, agent),
      ...decisionEdges(agent),
    ]),
    ...requestEdges(program),
  ];
  const ids = new Set([...program.agents.keys(), ...edges.map(({ to }) => to)]);
  return { entry: program.entry, nodes: [...ids].map((id) => nodeOf(program, id)), edges };
}
