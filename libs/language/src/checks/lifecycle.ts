import type { Agent } from '../agent';
import { didYouMean, type Name, type Report } from '../diagnostic';
import { writtenByActions, type Action } from '../flow/actions';
import { stepsOf } from '../flow/flow';
import { rootOf } from '../names';
import type { Program } from '../program';
import { reactionsOf, startActions } from '../sections/lifecycle';
import { actionsOfTools, needsConfirmation } from '../tools/tool';
import { assignedIn, fieldsOf, persistentAt } from '../variables';
import { checkCall } from './calls';
import { warnFlagOnly } from './escalation';
import { namesRoot } from './paths';
import { checkTarget, givenTo } from './writes';

function checkTool(agent: Agent, { text, range }: Name, report: Report): void {
  if (!agent.tools.has(text))
    report.error(
      'UNKNOWN_TOOL',
      range,
      `${agent.name.text} has no tool named ${text}.`,
      didYouMean(text, agent.tools.keys()) ?? 'Declare it under TOOLS.',
    );
}

function checkUnattendedCall(agent: Agent, action: Action, report: Report): void {
  if (action.type !== 'call') return;
  checkCall(agent, action, report);
  const tool = agent.tools.get(action.tool.text);
  if (tool && needsConfirmation(tool))
    report.error(
      'CONFIRMED_TOOL_OUTSIDE_TURN',
      action.tool.range,
      `${tool.name.text} needs the customer's yes, and a hook, ON_START or another tool's reaction cannot wait for it.`,
      'Call it from a flow step.',
    );
}

function checkStart(program: Program, agent: Agent, report: Report): void {
  for (const action of startActions(agent.onStart)) {
    checkUnattendedCall(agent, action, report);
    if (
      action.type === 'handoff' &&
      (action.to.text === agent.name.text ||
        !agent.routes.some(({ to, remote }) => to.text === action.to.text && !remote))
    )
      report.warn(
        'ON_START_HANDOFF_TARGET_INVALID',
        action.to.range,
        `${agent.name.text} has no local route to ${action.to.text}, so this does nothing.`,
        'Add an entry under HANDOFF.',
      );
    if (action.type === 'delegate' && !agent.delegates.some(({ to }) => to.text === action.to.text))
      report.error(
        'INVALID_DELEGATE_TARGET',
        action.to.range,
        `${agent.name.text} has no DELEGATE entry for ${action.to.text}.`,
        'Add one under DELEGATE.',
      );
  }
  const { handoff, branches = [], delegate } = agent.onStart ?? {};
  if (handoff)
    report.advise(
      'ON_START_HANDOFF_ACTIVATED',
      handoff.range,
      `${agent.name.text} hands off as soon as it starts.`,
      'Remove this if the agent should hear the customer first.',
    );
  for (const { when, actions } of branches)
    if (actions.some(({ type }) => type !== 'respond'))
      report.advise(
        'ON_START_BRANCH_DO_ACTIVATED',
        when?.range ?? agent.name.range,
        "This start branch's DO list runs before the customer has said anything.",
        'Move what should wait for them to a flow step.',
      );
  // At the start, a field has not been asked for and no child has returned.
  const early = writtenByActions(startActions(agent.onStart));
  for (const { enabledWhen } of agent.delegates.filter(({ to }) => to.text === delegate?.text)) {
    const late = enabledWhen?.reads.find(
      (path) =>
        namesRoot(rootOf(path), [...fieldsOf(agent).map(({ name }) => name), ...assignedIn(agent)]) &&
        !namesRoot(rootOf(path), early) &&
        !givenTo(program, agent).has(rootOf(path)) &&
        !persistentAt(agent, path) &&
        !agent.memory.session.some(({ name, initial }) => initial && name.text === rootOf(path)),
    );
    if (enabledWhen && late)
      report.warn(
        'ENABLED_WHEN_ON_START_UNSTABLE_DATA',
        enabledWhen.range,
        `ON_START calls this delegate before "${late}" has a value.`,
        'SET it in ON_START, or test session or caller data.',
      );
  }
}

function checkReaction(agent: Agent, action: Action, report: Report): void {
  const { name, routes, flow } = agent;
  checkUnattendedCall(agent, action, report);
  if (action.type === 'clear') for (const target of action.names) checkTarget(agent, target, 'warn', report);
  if (action.type === 'goto' && !flow?.steps.has(action.step.text))
    report.error(
      'DANGLING_STEP_REF',
      action.step.range,
      `No step is named ${action.step.text}.`,
      didYouMean(action.step.text, flow?.steps.keys() ?? []) ?? 'Define it under FLOW.',
    );
  if (action.type === 'handoff' && !routes.some(({ to }) => to.text === action.to.text))
    report.error(
      'INVALID_HANDOFF_TARGET',
      action.to.range,
      `${name.text} has no route to ${action.to.text}.`,
      'Add an entry under HANDOFF.',
    );
}

export function checkLifecycle(program: Program, agent: Agent, report: Report): void {
  const { constraints, onError, guardrails, routes, flow, escalation } = agent;
  checkStart(program, agent, report);
  for (const action of [...reactionsOf(agent), ...actionsOfTools(agent.tools.values())])
    checkReaction(agent, action, report);
  for (const { before } of constraints) if (typeof before === 'object') checkTool(agent, before, report);

  const ruled = constraints.flatMap(({ onFail, onExhausted, maxRepeats }) => [
    onFail.then,
    maxRepeats ? onExhausted.then : undefined,
  ]);
  for (const then of ruled) {
    const entries = then?.type === 'handoff' ? routes.filter(({ to }) => to.text === then.to.text) : [];
    if (then?.type === 'handoff' && entries.length && entries.every(({ enabledWhen }) => enabledWhen))
      report.error(
        'ENABLED_WHEN_SAFETY_ROUTE_CONDITIONAL',
        then.to.range,
        `A rule relies on ${then.to.text}, and ENABLED_WHEN can switch it off.`,
        'Add an entry for it with no ENABLED_WHEN.',
      );
  }
  const handlers = [...onError, ...stepsOf(flow).flatMap((step) => step.onError)];
  const handled = flow && escalation ? [] : handlers.map(({ then }) => then);
  for (const { type, range, assumesContinue } of stepsOf(flow).some(({ call }) => call) ? handlers : []) {
    if (assumesContinue && ['tool_error', 'timeout_error', 'default'].includes(type))
      report.warn(
        'ON_ERROR_CONTINUES',
        range,
        'With no THEN, the flow goes on to the next step after a failed call, as if it had worked.',
        'Add THEN: RETRY_STEP to stay, or THEN: CONTINUE if that is meant.',
      );
  }
  for (const then of [...ruled, ...handled]) {
    if (then?.type === 'escalate') warnFlagOnly(then.range, report);
  }
  for (const { name, llmCheck, action } of program.settings.model ? [] : guardrails) {
    if (llmCheck || action === 'reask')
      report.warn(
        'GUARDRAIL_NEEDS_MODEL',
        name.range,
        `${name.text} needs a model, and the project has none, so it ${llmCheck ? 'cannot judge' : 'blocks'}.`,
        'Set model in handback.yaml.',
      );
  }
}
