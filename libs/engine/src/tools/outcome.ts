import { flatten, type Target, type Tool, type Value, type Values } from '@handback/language';
import type { Steps } from '../effect';
import { runActions, type Exit } from '../flow/actions';
import { scrubCredentials } from '../memory/credentials';
import { scopeOf } from '../memory/scope';
import { store } from '../memory/write';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import { plainArguments, shownArguments, type Arguments } from './arguments';
import type { ToolError, ToolReply } from './effect';

/** `result` is what `AS` binds. */
export type ToolOutcome = ({ ok: true } | { ok: false; error: ToolError }) & {
  result: Value;
  /** Set when `on_result` or `on_error` passes control on. */
  exit?: Exit;
};

/** A trace is kept for the life of the session, so a longer result is left out of it. */
const MAX_TRACED_LENGTH = 4000;

export const failure = (error: ToolError): ToolOutcome => ({
  ok: false,
  error,
  result: { success: false, __errorCode: error.code, error: { ...error } as Values },
});

function outcomeOf(turn: Turn, frame: Frame, tool: Tool, args: Arguments, reply: ToolReply): ToolOutcome {
  const scrubbed = <T>(value: T): T =>
    tool.scrubSecrets === false ? value : (scrubCredentials(value as Value) as T);
  if ('error' in reply) return failure(scrubbed(reply.error));
  const result = scrubbed(reply.result);
  const reshape = reply.processed ? undefined : tool.process?.result;
  const reshaped = reshape?.evaluate(
    scopeOf(turn, frame, { locals: { result, params: plainArguments(args) } }),
  );
  if (reshape && reshaped === undefined)
    turn.trace(frame, 'warning', { code: 'value_expression_unresolved', toolName: tool.name.text });
  return { ok: true, result: reshaped === undefined ? result : reshaped };
}

/** Records how a call ended, and runs the tool's `on_result` or `on_error`. */
export function* conclude(
  turn: Turn,
  frame: Frame,
  tool: Tool,
  args: Arguments,
  reply: ToolReply,
): Steps<ToolOutcome> {
  const toolName = tool.name.text;
  const outcome = outcomeOf(turn, frame, tool, args, reply);
  const locals: Values = outcome.ok ? { result: outcome.result } : { error: { ...outcome.error } as Values };
  const isShort = JSON.stringify(locals).length <= MAX_TRACED_LENGTH;
  turn.trace(frame, 'tool_call', {
    toolName,
    input: scrubCredentials(shownArguments(tool, args)),
    success: outcome.ok,
    errorCode: outcome.ok ? undefined : outcome.error.code,
    attempts: reply.attempts ?? 0,
    latencyMs: reply.latencyMs ?? 0,
    ...(isShort ? (scrubCredentials(locals) as Values) : { omitted: 'too_long' }),
  });
  if (tool.storeResult !== false)
    store(turn, frame, `last_${toolName}_result`, { value: scrubCredentials(outcome.result) });
  const reaction = outcome.ok ? tool.onResult : tool.onError;
  if (!reaction) return outcome;
  // Tools may call each other in a ring.
  if (flatten(reaction).some(({ type }) => type === 'call')) turn.hop();
  const { exit } = yield* runActions(turn, frame, reaction, { locals });
  if (!exit || ['failed', 'stop', 'held'].includes(exit.type)) return outcome;
  // A model's call has no step to take the exit, so it is taken once the model's part is over.
  if (['goto', 'handoff', 'complete', 'escalate'].includes(exit.type))
    turn.detour = { frame, to: exit as Target, fromStep: true };
  return { ...outcome, exit };
}
