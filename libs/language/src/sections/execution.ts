import type { Report } from '../diagnostic';
import { Keys } from '../source/keys';
import type { Node } from '../source/outline';
import { itemsOf, readBoolean, readDuration, readNumber } from '../source/scalars';
import { readAgentModel, type AgentModel } from './model-settings';

export interface Execution {
  model: AgentModel;
  idleTimeout?: number;
  toolTimeout?: number;
  maxFlowIterations: number;
  escalationRecheckAfterTools: boolean;
}

export function readExecution(nodes: Node[], report: Report): Execution {
  const own = new Keys(nodes, report, 'EXECUTION');
  const timeouts = own.gather(itemsOf, 'timeouts');
  const keys = new Keys([...own.rest(), ...timeouts], report, 'EXECUTION');
  // Constraints can always read tool_args.
  keys.read(readBoolean, 'guardrail_builtins');
  const execution = {
    model: readAgentModel(keys, report),
    idleTimeout: keys.read(readDuration('ms'), 'session_idle_timeout', 'session_timeout_ms'),
    toolTimeout: keys.read(readDuration('ms'), 'tool_timeout', 'tool_timeout_ms'),
    maxFlowIterations: keys.read(readNumber, 'max_flow_iterations') ?? 100,
    escalationRecheckAfterTools: keys.read(readBoolean, 'escalation_recheck_after_tools') ?? false,
  };
  for (const { key, text, range } of keys.rest()) report.notRun(range, `${key ?? text} in EXECUTION`);
  return execution;
}
