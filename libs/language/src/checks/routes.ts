import { intentsTestedBy, type Agent } from '../agent';
import { didYouMean, type Name, type Report } from '../diagnostic';
import { rootOf } from '../names';
import type { Program } from '../program';
import type { Route } from '../sections/handoff';
import { declaredIn, persistentAt, unwritable } from '../variables';
import { checkTarget, explainUnknownKey, mayHold, returnedUnmapped } from './writes';

function checkReturnTarget(parent: Agent, target: Name, report: Report): void {
  checkTarget(parent, target, 'error', report);
  const declared = declaredIn(parent).has(rootOf(target.text)) || persistentAt(parent, target.text);
  if (!declared && !unwritable(parent, target.text)) {
    report.warn(
      'UNDECLARED_RETURN_TARGET',
      target.range,
      `${parent.name.text} does not declare "${target.text}".`,
      didYouMean(target.text, declaredIn(parent)) ?? 'Add it under MEMORY: session:.',
    );
  }
}

function checkUnmapped(program: Program, parent: Agent, { to }: Route, report: Report): void {
  const names = [...new Set(returnedUnmapped(program, program.agents.get(to.text)).map(({ text }) => text))];
  if (!names.length) return;
  report.warn(
    'UNMAPPED_RETURN',
    to.range,
    `With no map, ${to.text} returns ${names.join(', ')} to ${parent.name.text}.`,
    'Choose what returns with a map under ON_RETURN; "map: {}" returns nothing.',
  );
  for (const text of names) checkTarget(parent, { text, range: to.range }, 'error', report);
}

function checkReturn(program: Program, parent: Agent, route: Route, report: Report): void {
  const { onReturn } = route;
  if (!route.returns && route.returnTimeout) {
    report.warn(
      'RETURN_TIMEOUT_WITHOUT_RETURN',
      route.range,
      'RETURN_TIMEOUT does nothing on a one-way route.',
      'Add EXPECT_RETURN: true.',
    );
  }
  if (route.returns && !onReturn?.map) checkUnmapped(program, parent, route, report);
  if (!onReturn) return;
  if (!route.returns) {
    report.warn(
      'HANDOFF_ON_RETURN_WITHOUT_RETURN',
      onReturn.range,
      'ON_RETURN never runs on a one-way route.',
      'Add EXPECT_RETURN: true.',
    );
    return;
  }
  const handlers = parent.returnHandlers.map(({ name }) => name.text);
  if (onReturn.handler && !handlers.includes(onReturn.handler.text)) {
    const { text, range } = onReturn.handler;
    report.error(
      'UNKNOWN_RETURN_HANDLER',
      range,
      `"${text}" is not a return action or a handler of ${parent.name.text}.`,
      didYouMean(text, [...handlers, 'continue', 'resume_intent']) ?? 'Define it under RETURN_HANDLERS.',
    );
  }
  const child = program.agents.get(route.to.text);
  for (const pair of onReturn.map ?? []) {
    const isUnknown = child && !mayHold(program, child, pair.left.text);
    if (isUnknown)
      report.error(
        'UNKNOWN_HANDOFF_RETURN_FIELD',
        pair.left.range,
        ...explainUnknownKey(program, child, pair),
      );
    if (!isUnknown || !mayHold(program, child, pair.right.text))
      checkReturnTarget(parent, pair.right, report);
  }
  for (const { target } of onReturn.set) checkReturnTarget(parent, target, report);
  for (const target of onReturn.clear) checkTarget(parent, target, 'error', report);
}

export function checkRoutes(program: Program, agent: Agent, report: Report): void {
  if (agent.identity.role === 'router' && !agent.routes.length) {
    report.error(
      'AGENT_ROUTER_REQUIRES_HANDOFF',
      agent.name.range,
      `${agent.name.text} is a router with no route.`,
      'Add a HANDOFF entry.',
    );
  }
  const categories = agent.intents.categories.map(({ name }) => name.text);
  for (const route of agent.routes) {
    const { to } = route;
    if (!program.agents.has(to.text) && !route.remote) {
      report.error(
        'INVALID_HANDOFF_TARGET',
        to.range,
        `No agent is named ${to.text}.`,
        didYouMean(to.text, program.agents.keys()) ?? "Use the name after AGENT:, not the file's name.",
      );
    }
    for (const { text, range } of intentsTestedBy(route).filter(({ text }) => !categories.includes(text))) {
      report.warn(
        'UNDECLARED_INTENT_CATEGORY',
        range,
        `"${text}" is not one of ${agent.name.text}'s INTENTS, so no message has it.`,
        didYouMean(text, categories) ?? 'Add it under INTENTS.',
      );
    }
    if (route.history === 'summary_only' && !route.summary) {
      report.warn(
        'HANDOFF_SUMMARY_ONLY_WITHOUT_SUMMARY',
        route.range,
        'HISTORY is summary_only, and there is no summary.',
        'Add a SUMMARY.',
      );
    }
    for (const { target } of route.set)
      checkTarget(program.agents.get(to.text) ?? agent, target, 'warn', report);
    checkReturn(program, agent, route, report);
  }
  for (const target of agent.returnHandlers.flatMap(({ clear }) => clear))
    checkTarget(agent, target, 'error', report);
}
