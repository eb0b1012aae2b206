import { isMap, unwritable, type Call } from '@handback/language';
import type { Steps } from '../effect';
import type { ScopeOptions } from '../memory/scope';
import { evaluate, store, write, type Carried } from '../memory/write';
import type { Frame } from '../session';
import { answerConfirmation, callTool, type ToolOutcome } from '../tools/call';
import type { Turn } from '../turn';

function argumentsOf(
  turn: Turn,
  frame: Frame,
  { tool, args, positional }: Call,
  options: ScopeOptions,
): Record<string, Carried> {
  const parameters = turn.agentOf(frame).tools.get(tool.text)?.parameters;
  const written = [
    ...positional.map((value, at) => ({ name: parameters?.[at]?.name.text ?? String(at), value })),
    ...args.map(({ target, value }) => ({ name: target.text, value })),
  ];
  return Object.fromEntries(
    written.flatMap(({ name, value }) => {
      const carried = evaluate(turn, frame, value, options);
      if (carried.value === undefined)
        turn.trace(frame, 'warning', { code: 'call_argument_unresolved', tool: tool.text, argument: name });
      return carried.value === undefined ? [] : [[name, carried]];
    }),
  );
}

/** Runs a `CALL`, or takes the customer's answer to one that is held, and binds the result. */
export function* runCall(
  turn: Turn,
  frame: Frame,
  call: Call,
  options: ScopeOptions,
): Steps<ToolOutcome | 'held'> {
  const { utterance } = turn;
  const isAnswered = frame.held !== undefined && utterance !== undefined && options.utterance === utterance;
  const outcome = isAnswered
    ? yield* answerConfirmation(turn, frame, utterance)
    : yield* callTool(turn, frame, call.tool.text, argumentsOf(turn, frame, call, options));
  if (outcome === 'held') return outcome;
  if (call.as) write(turn, frame, call.as.text, { value: outcome.result });
  else if (outcome.ok && isMap(outcome.result)) {
    for (const [name, value] of Object.entries(outcome.result))
      if (!unwritable(turn.agentOf(frame), name)) store(turn, frame, name, { value });
  }
  return outcome;
}
