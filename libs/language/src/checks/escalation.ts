import type { Agent } from '../agent';
import { didYouMean, type Name, type Range, type Report } from '../diagnostic';
import { actionsOfFlow } from '../flow/flow';
import { needsConfirmation } from '../tools/tool';
import type { Program } from '../program';
import type { DeskRoute } from '../sections/desk-routing';
import type { Escalation } from '../sections/escalate';
import { liveActions } from './paths';

function checkConnection({ settings }: Program, { text, range }: Name, report: Report): void {
  const names = Object.keys(settings.connections);
  if (names.length && !names.includes(text))
    report.error(
      'UNKNOWN_CONNECTION',
      range,
      `No connection is named ${text}.`,
      didYouMean(text, names) ?? `Add it under connections in handback.yaml, or use ${names.join(', ')}.`,
    );
}

function checkSettings(program: Program, report: Report): void {
  const { connection, on_request } = program.settings.escalation;
  for (const [text, ...path] of [[connection], [on_request?.connection, 'on_request']]) {
    const range = program.placeOfSetting('escalation', ...(path as string[]), 'connection');
    if (text) checkConnection(program, { text, range }, report);
  }
}

function warnPostAgent(range: Range, hint: string, report: Report): void {
  report.warn(
    'POST_AGENT_UNSET',
    range,
    'With no post_agent, the conversation ends when the person leaves.',
    hint,
  );
}

function checkRoute(program: Program, route: DeskRoute, report: Report): void {
  const defaults = program.settings.escalation;
  const isForVoice = route.when?.reads.includes('system.isVoice');
  if (route.connection) checkConnection(program, route.connection, report);
  else if (!defaults.connection && !isForVoice)
    report.warn(
      'ESCALATE_ROUTING_DIGITAL_ENTRY_NEEDS_CONNECTION',
      route.range,
      'This route has no connection, so it opens a task and reaches no desk.',
      'Add a connection here, or set escalation.connection in handback.yaml.',
    );
  if ((route.connection ?? defaults.connection) && !route.postAgent && !defaults.post_agent)
    warnPostAgent(route.range, 'Write post_agent: return or post_agent: end.', report);
}

function checkReach({ settings }: Program, agent: Agent, escalation: Escalation, report: Report): void {
  const { range, triggers, routes, pauses } = escalation;
  const nobody = (at: Range, message: string, hint: string): void =>
    report.warn('ESCALATION_REACHES_NOBODY', at, message, hint);
  const isScripted = liveActions(agent).some(
    (action) =>
      action.type === 'escalate' || (action.type === 'goto' && /^escalate$/i.test(action.step.text)),
  );
  if (!triggers.length && !isScripted && !settings.model)
    return nobody(
      range,
      `${agent.name.text} has no trigger, no step that escalates and no model, so nothing here brings in a person.`,
      'Add a trigger. One with WHEN: true escalates at once.',
    );
  if (pauses) return;
  const last = routes?.at(-1);
  if (!routes && !settings.escalation.connection)
    nobody(
      range,
      'With no routing and no on_human_complete, this opens an inbox task, and nobody joins the conversation.',
      'Add routing with a connection, or set escalation.connection in handback.yaml.',
    );
  else if (last?.when && routes?.every(({ when }) => when))
    nobody(
      last.range,
      'Where none of these routes holds, the escalation opens an inbox task and reaches no desk.',
      'End the list with a route that has no condition.',
    );
}

export function warnFlagOnly(range: Range, report: Report): void {
  report.warn(
    'ESCALATE_FLAG_ONLY',
    range,
    'This ESCALATE opens an inbox task and starts no transfer to a desk.',
    'To reach a desk, give the agent an ESCALATE section with routing, and escalate from a trigger or a flow step.',
  );
}

function checkFlagOnly({ routes, delegates, flow, escalation }: Agent, report: Report): void {
  const failures = [...routes, ...delegates].filter(({ onFailure }) => onFailure?.action === 'escalate');
  const steps = escalation ? [] : actionsOfFlow(flow).filter((action) => action.type === 'escalate');
  for (const { range } of [...failures, ...steps]) warnFlagOnly(range, report);
}

function checkConnectorAction({ tools }: Agent, { text, range }: Name, report: Report): void {
  const tool = tools.get(text);
  if (!tool || needsConfirmation(tool))
    report.warn(
      'CONNECTOR_ACTION_NOT_BOUND',
      range,
      `${text} is not a tool of this agent that runs unconfirmed, so it is never called.`,
      didYouMean(text, tool ? [] : tools.keys()) ?? 'Declare it under TOOLS, with no confirmation.',
    );
}

export function checkEscalation(program: Program, agent: Agent, report: Report): void {
  if (agent.name.text === program.entry) checkSettings(program, report);
  checkFlagOnly(agent, report);
  const { escalation } = agent;
  if (!escalation) return;
  checkReach(program, agent, escalation, report);
  if (escalation.connectorAction) checkConnectorAction(agent, escalation.connectorAction, report);
  const usual = program.settings.escalation;
  if (!escalation.routes && !escalation.pauses && usual.connection && !usual.post_agent)
    warnPostAgent(escalation.range, 'Set escalation.post_agent to return or end in handback.yaml.', report);
  for (const route of escalation.routes ?? []) checkRoute(program, route, report);
  for (const { target } of escalation.onHumanComplete)
    if (target && !program.agents.has(target.text))
      report.error(
        'INVALID_HANDOFF_TARGET',
        target.range,
        `No agent is named ${target.text}.`,
        didYouMean(target.text, program.agents.keys()) ?? 'Use the name after AGENT:.',
      );
}
