import type { Tool, Value, Values } from '@handback/language';
import { effectKind } from '../effect';

export interface ToolRequest {
  tool: Tool;
  args: Values;
  /** The variables that the binding's placeholders name, by path. */
  variables: Values;
  /** For each attempt, in milliseconds. */
  timeout: number;
}

export interface ToolError {
  /** `tool_timeout`, `network_error`, `auth_failure`, `rate_limit`, `outcome_unknown` or `tool_error`; a call that was never made has a code in upper case. */
  code: string;
  message: string;
  status?: number;
  body?: Value;
}

export type ToolReply = ({ result: Value } | { error: ToolError }) & {
  /** The result is one from a trace, and so already in the shape that the tool gives it. */
  processed?: boolean;
  attempts?: number;
  latencyMs?: number;
};

export const toolEffect = effectKind<ToolRequest, ToolReply>('tool');

/** Calls that change nothing, made at the same time. */
export const readingToolsEffect = effectKind<ToolRequest[], ToolReply[]>('reading_tools');
