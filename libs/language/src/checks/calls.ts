import type { Agent } from '../agent';
import { didYouMean, type Report } from '../diagnostic';
import type { Action } from '../flow/actions';
import type { Call } from '../flow/call';
import { actionsOfFlow, stepsOf } from '../flow/flow';
import type { Program } from '../program';
import { isRequired } from '../tools/parameters';
import { actionsOfTools, needsConfirmation } from '../tools/tool';
import { checkParameterName } from './tools';

export function checkCall(
  { tools, name }: Agent,
  { tool: called, args, positional }: Call,
  report: Report,
): void {
  const tool = tools.get(called.text);
  if (!tool)
    return report.error(
      'UNKNOWN_TOOL',
      called.range,
      `${name.text} has no tool ${called.text}.`,
      didYouMean(called.text, tools.keys()) ?? 'Declare it under TOOLS.',
    );
  const extra = positional[tool.parameters.length];
  if (extra)
    report.error(
      'UNKNOWN_TOOL_PARAMETER',
      extra.range,
      `${called.text} has no parameter for this argument.`,
      'Remove it, or add it to the signature.',
    );
  for (const { target } of args) checkParameterName(tool, target.text, target.range, report);
  tool.parameters.forEach((parameter, at) => {
    const { text } = parameter.name;
    const value = args.find(({ target }) => target.text === text)?.value ?? positional[at];
    if (value && parameter.source)
      report.notRun(value.range, `an argument for ${text}, which has a source of its own`);
    else if (value?.ast.type === 'literal' && value.ast.value === '' && isRequired(parameter))
      report.warn(
        'CALL_WITH_REQUIRED_PARAM_EMPTY',
        value.range,
        `${called.text} needs ${text}, and this leaves it empty.`,
        'Give it a value, or make the parameter optional.',
      );
  });
}

function checkReactionAction(agent: Agent, action: Action, report: Report): void {
  const { flow, routes, tools, name } = agent;
  const called = action.type === 'call' && tools.get(action.tool.text);
  if (called && needsConfirmation(called))
    report.error(
      'TOOL_REACTION_CANNOT_CONFIRM',
      action.tool.range,
      `${called.name.text} asks the customer first, which on_result and on_error cannot wait for.`,
      'Call it from a step.',
    );
  if (
    action.type === 'goto' &&
    !flow?.steps.has(action.step.text) &&
    !/^(complete|escalate)$/i.test(action.step.text)
  )
    report.error(
      'DANGLING_STEP_REF',
      action.step.range,
      `${name.text} has no step named ${action.step.text}.`,
      didYouMean(action.step.text, flow?.steps.keys() ?? []),
    );
  if (action.type === 'handoff' && !routes.some(({ to }) => to.text === action.to.text))
    report.error(
      'INVALID_HANDOFF_TARGET',
      action.to.range,
      `${name.text} has no route to ${action.to.text}.`,
      'Add an entry under HANDOFF.',
    );
}

export function checkCalls(_program: Program, agent: Agent, report: Report): void {
  const reactions = actionsOfTools(agent.tools.values());
  for (const action of [...actionsOfFlow(agent.flow), ...reactions])
    if (action.type === 'call') checkCall(agent, action, report);
  for (const action of reactions) checkReactionAction(agent, action, report);
  if (agent.flow && !stepsOf(agent.flow).some(({ reasoning }) => reasoning)) return;
  for (const tool of agent.tools.values())
    if (
      actionsOfTools([tool]).some(({ type }) =>
        ['goto', 'handoff', 'complete', 'escalate', 'retry', 'resume'].includes(type),
      )
    )
      report.notRun(tool.name.range, 'an action that passes control on after a call that a model made');
}
