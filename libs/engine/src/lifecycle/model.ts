import { memberOf, textOf, type Value } from '@handback/language';
import type { Steps } from '../effect';
import { authoredLine } from '../lines/lines';
import { reasonEffect, type Answered, type Attempt, type Prompt } from '../reasoning/model';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import { errorLine, handleError, handleToolError, withRetries, type Fault } from './errors';
import { hasGuardrails } from './guardrails';

/** A reply that may yet be refused must not be watched as it is written. */
export const screensReplies = (turn: Turn, frame: Frame): boolean =>
  hasGuardrails(turn, frame, 'output') ||
  turn.agentOf(frame).constraints.some(({ before }) => before === 'results');

const modelFault = (subtype: unknown, message: unknown): Fault => ({
  type: 'llm_error',
  subtype: String(subtype),
  message: String(message ?? ''),
});

export function* askWithRetries(turn: Turn, frame: Frame, prompt: Prompt): Steps<Answered> {
  const attempts: Attempt[] = [];
  const { reply } = yield* withRetries(
    turn,
    frame,
    () => reasonEffect.perform(frame.agent, prompt),
    (answered) => {
      attempts.push(...(answered.attempts ?? []));
      return answered.reply ? undefined : modelFault(attempts.at(-1)?.failure, attempts.at(-1)?.error);
    },
  );
  return { reply, attempts };
}

/** Answers for a model that has failed in this turn, where the author has said how. */
export function handleModelError(turn: Turn, frame: Frame): 'replied' | 'over' | undefined {
  const failed = turn.traced.findLast(({ type, data }) => type === 'error' && data['code'] === 'llm_error');
  if (!failed) return undefined;
  const fault = modelFault(failed.data['failure'], failed.data['message']);
  const handled = handleError(turn, frame, fault);
  if (handled) return handled === 'stopped' ? 'over' : 'replied';
  if (!authoredLine(turn, frame, `error_llm_${fault.subtype}`)) return undefined;
  turn.say(frame, errorLine(turn, frame, fault));
  return 'over';
}

/** Gives true when a handler has taken the turn from the model. A call that was never made is the model's to put right. */
export const handleFailedCalls = (turn: Turn, frame: Frame, results: Value[]): boolean =>
  turn.detour !== undefined ||
  results.some((result) => {
    const code = textOf(memberOf(result, '__errorCode'));
    const message = textOf(memberOf(memberOf(result, 'error'), 'message'));
    if (
      !/^[a-z]/.test(code) ||
      handleToolError(turn, frame, { code, message }, { quiet: true }) !== 'stopped'
    )
      return false;
    if (!turn.detour && !turn.hasReplied)
      turn.say(frame, errorLine(turn, frame, { type: 'tool_error', message }));
    return true;
  });
