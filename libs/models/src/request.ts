import type { ModelEndpoint } from '@handback/contracts';
import type { Attempt, ModelReply, ModelToolCall, Prompt, Round } from '@handback/engine';
import { isMap, type Values } from '@handback/language';
import {
  jsonSchema,
  Output,
  streamText,
  type AssistantContent,
  type JSONValue,
  type ModelMessage,
  type ToolSet,
} from 'ai';
import type { ZodType } from 'zod';
import { openModel } from './providers';

// Warnings go to the trace. The SDK would print them among the logs, or into a terminal chat.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** Anthropic caches up to a marked message. The others find a shared prefix by themselves. */
const CACHED = { anthropic: { cacheControl: { type: 'ephemeral' } } };
const MAX_REPLY_LENGTH = 100_000;

/** The model answered, and the answer is of no use. */
export class Malformed extends Error {}

export interface Request {
  prompt: Prompt;
  /** The reply's text must be JSON of this shape. */
  schema?: ZodType;
  signal: AbortSignal;
  onText?(delta: string): void;
  /** Told the cost, also of an answer that is then refused. */
  onUsage(usage: Partial<Attempt>): void;
}

function messagesOfRound({ reply: { text, toolCalls = [], parts }, results }: Round): ModelMessage[] {
  const calls = toolCalls.map(({ id, name, input }) => ({ toolCallId: id, toolName: name, input }));
  const content = (parts as AssistantContent | undefined) ?? [
    { type: 'text', text },
    ...calls.map((call) => ({ type: 'tool-call' as const, ...call })),
  ];
  return [
    { role: 'assistant', content },
    {
      role: 'tool',
      content: calls.map(({ toolCallId, toolName }, at) => ({
        type: 'tool-result',
        toolCallId,
        toolName,
        output: { type: 'json', value: (results[at] ?? null) as JSONValue },
      })),
    },
  ];
}

function messagesOf({ messages, rounds = [] }: Prompt): ModelMessage[] {
  // The last message carries this turn's state, so the next turn shares what comes before it.
  const history = messages.map((message, at) =>
    at === messages.length - 2 ? { ...message, providerOptions: CACHED } : message,
  );
  return [...history, ...rounds.flatMap(messagesOfRound)];
}

const toolsOf = ({ tools }: Prompt): ToolSet | undefined =>
  tools?.length
    ? Object.fromEntries(
        tools.map(({ name, description, parameters }) => [
          name,
          // OpenAI's strict mode would make every optional parameter a required one.
          { description, inputSchema: jsonSchema(parameters), strict: false },
        ]),
      )
    : undefined;

/** One request, with no retry. It throws whatever went wrong. */
export async function request(
  endpoint: ModelEndpoint,
  { prompt, schema, signal, onText, onUsage }: Request,
): Promise<ModelReply> {
  const result = streamText({
    model: await openModel(endpoint, prompt.settings),
    ...prompt.settings.sampling,
    system: { role: 'system', content: prompt.system, providerOptions: CACHED },
    messages: messagesOf(prompt),
    tools: toolsOf(prompt),
    output: schema && Output.object({ schema }),
    maxRetries: 0,
    abortSignal: signal,
    // The stream carries the error too, and the default handler prints it.
    onError: () => undefined,
  });

  let text = '';
  const toolCalls: ModelToolCall[] = [];
  for await (const part of result.fullStream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'text-delta') {
      const delta = text ? part.text : part.text.trimStart();
      text += delta;
      if (text.length > MAX_REPLY_LENGTH) throw new Malformed('The reply does not end.');
      if (delta) onText?.(delta);
    } else if (part.type === 'tool-call') {
      if (!isMap(part.input)) throw new Malformed(`The arguments for ${part.toolName} are no JSON object.`);
      toolCalls.push({ id: part.toolCallId, name: part.toolName, input: part.input as Values });
    }
  }
  signal.throwIfAborted();

  const [step] = await result.steps;
  const warnings = step?.warnings?.map((each) => ('feature' in each ? each.feature : each.message));
  onUsage({
    inputTokens: step?.usage.inputTokens,
    cachedTokens: step?.usage.inputTokenDetails.cacheReadTokens || undefined,
    outputTokens: step?.usage.outputTokens,
    warnings: warnings?.length ? warnings : undefined,
  });
  if (!step || step.finishReason === 'error' || (step.finishReason === 'other' && !step.rawFinishReason))
    throw new Malformed('The reply was cut off.');
  if (!toolCalls.length) {
    // After its tools have run, a model may have nothing to add.
    if (!text && !prompt.rounds?.length) throw new Malformed('The reply is empty.');
    return { text: text.trimEnd() };
  }
  return { text: text.trimEnd(), toolCalls, parts: step.response.messages[0]?.content };
}
