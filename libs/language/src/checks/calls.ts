import type { Agent } from '../agent';
import { didYouMean, type Report } from '../diagnostic';
import type { Expression } from '../expressions/compile';
import type { Call } from '../flow/call';
import { actionsOfFlow } from '../flow/flow';
import type { Program } from '../program';
import { isRequired, type Parameter } from '../tools/parameters';
import type { Tool } from '../tools/tool';
import { fieldsOf } from '../variables';
import { checkParameterName } from './tools';

export const argumentFor = (
  { args, positional }: Call,
  { parameters }: Tool,
  parameter: Parameter,
): Expression | undefined =>
  args.find(({ target }) => target.text === parameter.name.text)?.value ??
  positional[parameters.indexOf(parameter)];

/** Whether a call that leaves the argument out gets it from the field of that name. */
export const isFilledFromField = (agent: Agent, parameter: Parameter): boolean =>
  isRequired(parameter) && fieldsOf(agent).some(({ name }) => name.text === parameter.name.text);

export function checkCall(agent: Agent, call: Call, report: Report): void {
  const { tools, name } = agent;
  const { tool: called, args, positional } = call;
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
  const isMisspelt = args.some(
    ({ target }) => !tool.parameters.some(({ name }) => name.text === target.text),
  );
  for (const parameter of tool.parameters) {
    const { text } = parameter.name;
    const value = argumentFor(call, tool, parameter);
    const isSupplied = parameter.source ?? parameter.default ?? isFilledFromField(agent, parameter);
    if (value && parameter.source)
      report.notRun(value.range, `an argument for ${text}, which has a source of its own`);
    else if (value?.ast.type === 'literal' && value.ast.value === '' && isRequired(parameter))
      report.warn(
        'CALL_WITH_REQUIRED_PARAM_EMPTY',
        value.range,
        `${called.text} needs ${text}, and this leaves it empty.`,
        'Give it a value, or make the parameter optional.',
      );
    else if (!value && !isSupplied && !isMisspelt && isRequired(parameter))
      report.warn(
        'CALL_WITH_REQUIRED_PARAM_EMPTY',
        called.range,
        `${called.text} needs ${text}, and this call leaves it out, so it fails.`,
        `Add "${text}: <value>" under WITH. Only a field that ${name.text} gathers fills an argument by itself.`,
      );
  }
}

export function checkCalls(_program: Program, agent: Agent, report: Report): void {
  for (const action of actionsOfFlow(agent.flow))
    if (action.type === 'call') checkCall(agent, action, report);
}
