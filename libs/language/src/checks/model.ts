import { actionsOf } from '../actions';
import type { Agent } from '../agent';
import type { Report } from '../diagnostic';
import type { Program } from '../program';
import { reachableSteps } from './paths';

/** Work that only a model does, in a project that has none. */
export function checkModelNeeds({ settings }: Program, agent: Agent, report: Report): void {
  if (settings.model) return;
  for (const { name, reasoning, fields } of reachableSteps(agent))
    if (reasoning && !fields.length)
      report.warn(
        'REASONING_NEEDS_MODEL',
        name.range,
        `A model runs the step ${name.text}, and the project has none.`,
        'Set model in handback.yaml, or script the step with REASONING: false.',
      );
  if (agent.flow) return;
  const called = new Set([
    agent.escalation?.connectorAction?.text,
    ...actionsOf(agent).map((action) => (action.type === 'call' ? action.tool.text : undefined)),
  ]);
  const [idle] = [...agent.tools.keys()].filter((name) => !called.has(name));
  if (idle)
    report.advise(
      'TOOL_NEEDS_MODEL',
      agent.name.range,
      `Only a model would call ${idle}, and the project has none.`,
      'Set model in handback.yaml, or CALL it from a flow step.',
    );
}
