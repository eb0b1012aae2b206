import { writes, type ErrorHandler, type ErrorType, type Tool } from '@handback/language';
import { effectKind, type Steps } from '../effect';
import { authoredLine, line, render, respond } from '../lines/lines';
import { assign } from '../memory/write';
import type { Frame } from '../session';
import type { ToolError, ToolReply } from '../tools/effect';
import type { Turn } from '../turn';

export interface Fault {
  type: ErrorType;
  subtype?: string;
  message: string;
}

/** Lets this many milliseconds pass within a turn. */
export const pauseEffect = effectKind<number, null>('pause');

/** The step's handlers, then the agent's; within each, the subtype, then the type, then `default`. */
function handlerOf(turn: Turn, frame: Frame, { type, subtype = '' }: Fault): ErrorHandler | undefined {
  const { onError, flow } = turn.agentOf(frame);
  const step = frame.flow && flow?.steps.get(frame.flow.step);
  const skipsStep = step?.reasoning && (type === 'tool_error' || type === 'validation_error');
  const types = [
    type,
    ...(/timeout/.test(subtype) ? ['timeout_error'] : []),
    ...(type === 'llm_error' ? ['unknown_error'] : []),
    'default',
  ];
  const isNamed = ({ subtypes }: ErrorHandler): boolean => subtypes.includes(subtype.toLowerCase());
  const within = (handlers: ErrorHandler[]): ErrorHandler | undefined =>
    types
      .map((each) => handlers.filter((handler) => handler.type === each))
      .map((typed) => typed.find(isNamed) ?? typed.find(({ subtypes }) => !subtypes.length))
      .find(Boolean);
  return within(skipsStep ? [] : (step?.onError ?? [])) ?? within(onError);
}

/** Tries again for as long as the fault's handler says. `faultOf` gives nothing for a result that stands. */
export function* withRetries<Result>(
  turn: Turn,
  frame: Frame,
  attempt: () => Steps<Result>,
  faultOf: (result: Result) => Fault | undefined,
): Steps<Result> {
  for (let retry = 0; ; retry++) {
    const result = yield* attempt();
    const fault = faultOf(result);
    const delay = fault && handlerOf(turn, frame, fault)?.delays[retry];
    if (!fault || delay === undefined) return result;
    turn.trace(frame, 'agent_error_retry', {
      type: fault.type,
      subtype: fault.subtype,
      retry: retry + 1,
      delayMs: delay,
    });
    if (delay) yield* pauseEffect.perform(frame.agent, delay);
  }
}

const toolFault = ({ code, message }: ToolError): Fault => ({ type: 'tool_error', subtype: code, message });

/** The back end turned these away, so it did nothing. */
const REFUSALS = ['rate_limit', 'auth_failure', 'circuit_open'];

/** A retry is a new call with a new idempotency key, so a write that may have happened is never retried. */
export const retriableFault = (tool: Tool, reply: ToolReply): Fault | undefined =>
  'error' in reply && (!writes(tool) || REFUSALS.includes(reply.error.code))
    ? toolFault(reply.error)
    : undefined;

/** `continue`: skip what failed. `stopped`: the agent's turn is over. Undefined: no handler is written for it. */
export type Handled = 'continue' | 'stopped' | undefined;

/** Runs the fault's `ON_ERROR` handler. With `quiet`, somebody else tells the customer if the handler does not. */
export function handleError(turn: Turn, frame: Frame, fault: Fault, { quiet = false } = {}): Handled {
  const handler = handlerOf(turn, frame, fault);
  if (!handler) return undefined;
  const { type, subtype, message } = fault;
  const options = { locals: { _error: { type, subtype: subtype ?? null, message } } };
  // A handler that leads back to its own fault would otherwise repeat a failing call until the loop limit.
  const then =
    turn.reacted.has(handler) && handler.then?.type === 'goto' ? { type: 'retry' as const } : handler.then;
  turn.reacted.add(handler);
  turn.trace(frame, 'agent_error_handled', {
    type,
    subtype,
    message,
    action: then?.type ?? 'continue',
    line: handler.range.line,
  });
  assign(turn, frame, handler.set, options);
  if (handler.respond) respond(turn, frame, handler.respond, options);
  else if (!quiet && (!then || then.type === 'retry')) turn.say(frame, errorLine(turn, frame, fault));

  if (!then) return 'continue';
  if (then.type !== 'retry') turn.detour = { frame, to: then, fromStep: frame.flow !== undefined };
  // The step runs again on the next message.
  else if (frame.flow) Object.assign(frame.flow, { stage: 'enter', path: undefined, aside: undefined });
  return 'stopped';
}

export function errorLine(turn: Turn, frame: Frame, { type, subtype }: Fault): string {
  const authored = type === 'llm_error' && authoredLine(turn, frame, `error_llm_${subtype}`);
  return authored ? render(turn, frame, authored) : line(turn, frame, 'error_default');
}

export const handleToolError = (
  turn: Turn,
  frame: Frame,
  error: ToolError,
  options?: { quiet: boolean },
): Handled => handleError(turn, frame, toolFault(error), options);

export const TOO_MANY_RETRIES: Fault = {
  type: 'validation_error',
  subtype: 'max_retries_exceeded',
  message: 'The answer was rejected too often.',
};
