import { actionsOf } from '../actions';
import type { Agent } from '../agent';
import type { Report } from '../diagnostic';
import { pathsOf, type Ast } from '../expressions/ast';
import type { Condition } from '../expressions/condition';
import { returnActionOf } from '../graph';
import { isWithin, rootOf } from '../names';
import type { Program } from '../program';
import type { Route } from '../sections/handoff';
import { assignedIn, derived, fieldsOf, persistentAt } from '../variables';
import { implies, isOfMessage, joinedBy, literalOf, UNSET, verdictOf, type Known } from './logic';
import { canComplete } from './paths';
import { constantsIn, returnedUnmapped } from './writes';

/** The routes that fire by their own condition. One that an action names is taken from there. */
const selfFiring = derived((agent: Agent): (Route & { when: Condition })[] => {
  const named = new Set(
    actionsOf(agent).flatMap((action) => (action.type === 'handoff' ? action.to.text : [])),
  );
  return agent.routes.filter(
    (route): route is Route & { when: Condition } => Boolean(route.when) && !named.has(route.to.text),
  );
});

/** What a route's return may leave in the parent's variables. */
function effectsOf(program: Program, parent: Agent, { to, onReturn }: Route): Map<string, Known[]> {
  const child = program.agents.get(to.text);
  const handler = parent.returnHandlers.find(({ name }) => name.text === onReturn?.handler?.text);
  const effects = new Map<string, Known[]>();
  for (const { text } of [...(handler?.clear ?? []), ...(onReturn?.clear ?? [])]) effects.set(text, [UNSET]);
  for (const { text } of onReturn?.map ? [] : returnedUnmapped(program, child)) effects.set(text, ['set']);
  for (const { left, right } of onReturn?.map ?? []) {
    const constants = child && !effects.has(right.text) ? constantsIn(program, child, left.text) : undefined;
    effects.set(right.text, constants?.map((value) => ({ value })) ?? ['set']);
  }
  for (const { target, value } of onReturn?.set ?? [])
    effects.set(target.text, [value.reads.length ? 'set' : literalOf(value.ast)]);
  return effects;
}

/** The roots that an agent writes in other ways than by a route's return. */
const ownWrites = derived(
  (agent: Agent): Set<string> =>
    new Set(
      [
        ...assignedIn(agent),
        ...fieldsOf(agent).map(({ name }) => name),
        ...actionsOf(agent).flatMap((action) => (action.type === 'clear' ? action.names : [])),
        ...agent.delegates.flatMap(({ returns }) => returns.map(({ right }) => right)),
      ].map(({ text }) => rootOf(text)),
    ),
);

function checkGate(
  program: Program,
  parent: Agent,
  route: Route & { when: Condition },
  report: Report,
): void {
  const { to, when, enabledWhen, onReturn } = route;
  const child = program.agents.get(to.text);
  if (child ? !canComplete(child) : !onReturn?.map) return;
  const parts = [when.test, enabledWhen].flatMap((test) => (test ? joinedBy('AND', test.ast) : []));
  const paths = parts.flatMap(pathsOf);
  const state = [...new Set(paths.filter((path) => !isOfMessage(path)))];
  const replays = returnActionOf(parent, route) === 'resume_intent';
  const replaysSame =
    replays && (onReturn?.resumeWith ?? 'original_handoff_utterance') === 'original_handoff_utterance';
  // Another message may well go another way.
  if (!replaysSame && (when.prose || paths.some(isOfMessage) || !state.length)) return;
  const isShared = (path: string): boolean =>
    rootOf(path) === '_metadata' || persistentAt(parent, path) !== undefined;
  if (state.some((path) => isShared(path) || ownWrites(parent).has(rootOf(path)))) return;

  const effects = effectsOf(program, parent, route);
  const isTouched = (path: string): boolean =>
    [...effects.keys()].some((target) => isWithin(path, target) || isWithin(target, path));
  // One side of an OR that the return cannot change is enough to go round again.
  const stillHolds = (part: Ast): boolean => {
    if (part.type === 'binary' && part.operator === 'OR')
      return joinedBy('OR', part).some((side) => joinedBy('AND', side).every(stillHolds));
    const touched = pathsOf(part).find(isTouched);
    if (touched === undefined) return true;
    const holdsAt = (known: Known): boolean =>
      verdictOf(part, (path) => (path === touched ? known : undefined)) === true;
    return effects.get(touched)?.every(holdsAt) ?? false;
  };
  if (!parts.every(stillHolds)) return;
  const takesOver = [
    ...parent.routes.slice(0, parent.routes.indexOf(route)).map((earlier) => earlier.when?.test),
    ...(parent.escalation?.triggers.map((trigger) => trigger.when.test) ?? []),
    ...(replays ? [] : parent.completions.map((completion) => completion.when)),
  ];
  if (takesOver.some((test) => test?.reads.some(isTouched))) return;
  const left = state.flatMap((path) => {
    const values = (effects.get(path) ?? []).flatMap((known) =>
      known === 'set' || known === UNSET ? [] : JSON.stringify(known.value),
    );
    return values.length ? `The return sets ${path} to ${[...new Set(values)].join(' or ')}. ` : [];
  });
  const untouched = state.filter((path) => !isTouched(path));
  const stuck = untouched.length ? untouched : paths.some(isOfMessage) && !left.length ? [] : state;
  report.warn(
    'RETURN_GATE_NEVER_OPENS',
    when.range,
    `This still holds after ${to.text} returns, so the ${replays ? 'replayed' : 'next'} message goes to ${to.text} again.`,
    stuck.length
      ? `${left.join('')}Change ${stuck.join(' or ')} with a map or a set under ON_RETURN.`
      : 'Use action: continue, or also test a variable that the return sets.',
  );
}

function checkReplay({ settings }: Program, parent: Agent, route: Route, report: Report): void {
  const { name, routes, flow, fields, delegates, completions, escalation, hooks, identity } = parent;
  const canAnswer =
    routes.some((other) => other !== route && other.when) ||
    // A route that reads the message can take a later message than the one that it began with.
    (route.onReturn?.resumeWith ?? 'original_handoff_utterance') !== 'original_handoff_utterance' ||
    flow ||
    [fields, delegates, completions, escalation?.triggers, hooks.before_turn?.replies].some(
      (list) => list?.length,
    ) ||
    (settings.model && identity.role !== 'router');
  if (canAnswer) return;
  report.warn(
    'RESUME_INTENT_WITHOUT_ROUTE',
    route.onReturn?.range ?? route.range,
    `${name.text} replays the customer's request after ${route.to.text} returns, and has no other route to take it.`,
    'Add a route for the request, or use action: continue.',
  );
}

const TRUE: Ast = { type: 'literal', value: true };

/** Routes are compared in pairs, so only this many of an agent's first ones can shadow others. */
const MAX_COMPARED = 200;

function checkShadows(program: Program, agent: Agent, report: Report): void {
  const routes = selfFiring(agent);
  // The routes after a one-way child that hands the message back get their turn.
  const final = routes.filter(
    ({ to, returns, enabledWhen }) =>
      !enabledWhen &&
      (returns || !program.agents.get(to.text)?.routes.some((back) => back.to.text === agent.name.text)),
  );
  const earlier: typeof routes = [];
  for (const route of routes) {
    const { test, prose, range } = route.when;
    const first = earlier.find(
      ({ when }) =>
        (!when.prose || when.prose === prose) && implies(test?.ast ?? TRUE, when.test?.ast ?? TRUE),
    );
    if (first)
      report.warn(
        'ROUTE_SHADOWED',
        range,
        `Whenever this holds, so does the route to ${first.to.text} on line ${first.range.line}, which is tried first.`,
        'Put the narrower route first, or tell the two conditions apart.',
      );
    else if (earlier.length < MAX_COMPARED && final.includes(route)) earlier.push(route);
  }
}

export function checkReplays(program: Program, agent: Agent, report: Report): void {
  for (const route of selfFiring(agent)) {
    if (!route.returns) continue;
    checkGate(program, agent, route, report);
    if (returnActionOf(agent, route) === 'resume_intent') checkReplay(program, agent, route, report);
  }
  checkShadows(program, agent, report);
}
