import type { Agent } from '../agent';
import { didYouMean, type Report } from '../diagnostic';
import type { Call } from '../flow/call';
import { actionsOfFlow } from '../flow/flow';
import type { Program } from '../program';
import { isRequired } from '../tools/parameters';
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

export function checkCalls(_program: Program, agent: Agent, report: Report): void {
  for (const action of actionsOfFlow(agent.flow))
    if (action.type === 'call') checkCall(agent, action, report);
}
