import type { Agent } from '../agent';
import { didYouMean, type Name, type Report } from '../diagnostic';
import { flatten } from '../flow/actions';
import { actionsOfFlow, type Flow } from '../flow/flow';
import { ownFieldsRead, type Step } from '../flow/step';
import type { Program } from '../program';
import { checkTarget } from './writes';

function checkStep(agent: Agent, step: Step, report: Report): void {
  const { name, check, fields, onInput, reasoning } = step;
  if (check && ownFieldsRead(step, check).length) {
    report.warn(
      'NOT_PORTABLE',
      check.range,
      "Handback checks this after the step's GATHER; Kore.ai's runtime may check it before.",
      'Move the CHECK to the next step.',
    );
  }
  if (onInput.length && fields.length) {
    report.warn(
      'FLOW_ON_INPUT_GATHER_ORDER_AMBIGUITY',
      name.range,
      'ON_INPUT sees the message that fills the last field of this step.',
      'Give GATHER and ON_INPUT a step each.',
    );
  }
  const [branching] = onInput;
  if (
    branching?.type === 'branch' &&
    branching.branches.at(-1)?.when &&
    !(step.respond ?? step.prompt ?? step.present) &&
    !fields.length
  ) {
    report.warn(
      'FLOW_PROMPTLESS_ON_INPUT_UNMATCHED_TRAP',
      name.range,
      'A message that matches no branch leaves the customer on this step with no question.',
      'Add a RESPOND, or an ELSE branch.',
    );
  }
  for (const { text, range } of reasoning?.contextUpdates ?? []) {
    const declared = agent.memory.session.map((variable) => variable.name.text);
    if (!declared.includes(text))
      report.error(
        'REASONING_CONTEXT_UPDATES_INVALID',
        range,
        `"${text}" is not a session variable of ${agent.name.text}.`,
        didYouMean(text, declared) ?? 'Add it under MEMORY: session:.',
      );
  }
}

function checkStepName({ steps }: Flow, { text, range }: Name, report: Report): void {
  if (!steps.has(text))
    report.error(
      'DANGLING_STEP_REF',
      range,
      `No step is named ${text}.`,
      didYouMean(text, [...steps.keys(), 'COMPLETE']) ?? 'Define it under FLOW.',
    );
}

export function checkFlow(_program: Program, agent: Agent, report: Report): void {
  const { flow, routes } = agent;
  if (!flow) return;
  for (const name of new Set([flow.entry, ...flow.listed])) checkStepName(flow, name, report);
  for (const step of flow.steps.values()) checkStep(agent, step, report);
  const routeTo = ({ text }: Name): Agent['routes'][number] | undefined =>
    routes.find(({ to }) => to.text === text);
  for (const action of actionsOfFlow(flow)) {
    if (action.type === 'goto' && !/^(complete|escalate)$/i.test(action.step.text))
      checkStepName(flow, action.step, report);
    if (action.type === 'clear') for (const name of action.names) checkTarget(agent, name, 'warn', report);
    if (action.type === 'handoff' && !routeTo(action.to)) {
      report.error(
        'INVALID_HANDOFF_TARGET',
        action.to.range,
        `${agent.name.text} has no route to ${action.to.text}.`,
        didYouMean(
          action.to.text,
          routes.map(({ to }) => to.text),
        ) ?? 'Add an entry under HANDOFF.',
      );
    }
  }
  for (const action of flatten(
    [...flow.digressions, ...[...flow.steps.values()].flatMap((step) => step.digressions)].flatMap(
      ({ actions }) => actions,
    ),
  )) {
    if (action.type === 'handoff' && routeTo(action.to)?.returns) {
      report.error(
        'DIGRESSION_HANDOFF_MUST_BE_TERMINAL',
        action.to.range,
        'A digression cannot hand off on a route that returns.',
        'Use GOTO to a step that hands off.',
      );
    }
  }
}
