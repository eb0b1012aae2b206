import type { Value } from '@handback/language';
import type { Steps } from '../effect';
import type { Carried } from '../memory/write';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';

/** `result` is what `AS` binds. */
export type ToolOutcome =
  { ok: true; result: Value } | { ok: false; result: Value; error: { code: string; message: string } };

/** A call that waits for the customer's yes. */
export interface HeldCall {
  tool: string;
  args: Record<string, Carried>;
  at: number;
}

function failure(code: string, message: string): ToolOutcome {
  const error = { code, message };
  return { ok: false, error, result: { success: false, __errorCode: code, error } };
}

/** `held`: the customer has been asked to confirm, and the caller ends the turn. */
export function* callTool(
  turn: Turn,
  frame: Frame,
  name: string,
  args: Record<string, Carried>,
): Steps<ToolOutcome | 'held'> {
  turn.trace(frame, 'tool_call', { toolName: name, arguments: Object.keys(args) });
  yield* [];
  return failure('TOOL_NOT_BOUND', `Nothing implements ${name}.`);
}

/** Takes the customer's next message while `frame.held` is set. */
export function* answerConfirmation(turn: Turn, frame: Frame, utterance: Utterance): Steps<ToolOutcome> {
  frame.held = undefined;
  turn.trace(frame, 'tool_call', { declined: Boolean(utterance) });
  yield* [];
  return failure('TOOL_CONFIRMATION_DECLINED', 'The customer did not confirm.');
}
