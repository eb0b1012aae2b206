import type { ModelEndpoint } from '@handback/contracts';
import type { Prompt, Round } from '@handback/engine';
import type { JSONSchema7, JSONValue } from 'ai';
import { providerOptionsOf, type Call } from './providers';

type Message = Call['prompt'][number];
export type Parts = Extract<Message, { role: 'assistant' }>['content'];

/** Anthropic caches up to a marked message. The others find a shared prefix by themselves. */
const CACHED = { anthropic: { cacheControl: { type: 'ephemeral' } } };

function messagesOfRound({ reply: { text, toolCalls = [], parts }, results }: Round): Message[] {
  const calls = toolCalls.map(({ id, name, input }) => ({ toolCallId: id, toolName: name, input }));
  const content = (parts as Parts | undefined) ?? [
    ...(text ? [{ type: 'text' as const, text }] : []),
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

const messagesOf = ({ system, messages, rounds = [] }: Prompt): Message[] => [
  { role: 'system', content: system, providerOptions: CACHED },
  ...messages.map(({ role, content: text }, at) => ({
    role,
    content: [{ type: 'text' as const, text }],
    // The last message carries this turn's state, so the next turn shares what comes before it.
    providerOptions: at === messages.length - 2 ? CACHED : undefined,
  })),
  ...rounds.flatMap(messagesOfRound),
];

/** A prompt as the SDK's providers take it. With a `schema`, the reply's text must be JSON of that shape. */
export function callOf(provider: ModelEndpoint['provider'], prompt: Prompt, schema?: JSONSchema7): Call {
  const { settings, tools = [] } = prompt;
  return {
    ...settings.sampling,
    prompt: messagesOf(prompt),
    tools: tools.map(({ name, description, parameters }) => ({
      type: 'function',
      name,
      description,
      inputSchema: parameters,
      // OpenAI's strict mode would make every optional parameter a required one.
      strict: false,
    })),
    toolChoice: tools.length ? { type: 'auto' } : undefined,
    responseFormat: schema && { type: 'json', schema },
    providerOptions: providerOptionsOf(provider, settings),
  };
}
