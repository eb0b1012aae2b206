import type { Values } from '@handback/language';
import { scrubCredentials } from '../memory/credentials';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import type { ModelReply } from './model';

/** Traces what the model answered, so that a test can be made of it. What a rule has yet to pass is left out. */
export function traceReply(turn: Turn, frame: Frame, { text, toolCalls }: ModelReply): void {
  const { guardrails, constraints, tools } = turn.agentOf(frame);
  const isGuarded = (kind: string): boolean =>
    guardrails.some(({ kinds }) => kinds.some((each) => each === kind));
  const hidesText = isGuarded('output') || constraints.some(({ before }) => before === 'results');
  const hidesInput = isGuarded('tool_input');
  const shown = (tool: string, input: Values): Values => {
    const hidden = tools.get(tool)?.parameters.filter(({ hiddenFromTrace }) => hiddenFromTrace);
    const isShown = ([key]: [string, unknown]): boolean =>
      !hidden || (!hidesInput && !hidden.some(({ name }) => name.text === key));
    return Object.fromEntries(Object.entries(input).filter(isShown));
  };
  const data = {
    text: hidesText ? undefined : text,
    calls: toolCalls?.length
      ? toolCalls.map(({ name, input }) => ({ name, input: shown(name, input) }))
      : undefined,
    withheld: hidesText || hidesInput || undefined,
  };
  turn.trace(frame, 'llm_reply', scrubCredentials(data as Values) as Values);
}
