/** The three providers' wire formats, as far as a reply with text and tool calls goes, streamed or whole. */

export type Provider = 'openai' | 'anthropic' | 'openai-compatible';

export interface WireReply {
  text: string;
  /** Anthropic's, which is signed. */
  thinking?: string;
  calls: { id: string; name: string; input: string }[];
}

const USAGE = { input: 100, cached: 60, output: 10 };

const CHAT_USAGE = {
  prompt_tokens: USAGE.input,
  completion_tokens: USAGE.output,
  prompt_tokens_details: { cached_tokens: USAGE.cached },
};
const RESPONSE_USAGE = {
  input_tokens: USAGE.input,
  output_tokens: USAGE.output,
  input_tokens_details: { cached_tokens: USAGE.cached },
};
const MESSAGE_USAGE = { input_tokens: USAGE.input - USAGE.cached, cache_read_input_tokens: USAGE.cached };

const wordsOf = (text: string): string[] => text.match(/\s*\S+/g) ?? [];

function chatCompletion({ text, calls }: WireReply): object[] {
  const chunk = (delta: object, finish_reason: string | null = null): object => ({
    id: 'chatcmpl-1',
    object: 'chat.completion.chunk',
    choices: [{ index: 0, delta, finish_reason }],
  });
  return [
    chunk({ role: 'assistant' }),
    ...wordsOf(text).map((content) => chunk({ content })),
    ...calls.map(({ id, name, input }, index) =>
      chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: input } }] }),
    ),
    { ...chunk({}, calls.length ? 'tool_calls' : 'stop'), usage: CHAT_USAGE },
  ];
}

function response({ text, calls }: WireReply): object[] {
  const item = (output_index: number, body: object, deltas: object[]): object[] => [
    { type: 'response.output_item.added', output_index, item: body },
    ...deltas,
    { type: 'response.output_item.done', output_index, item: { ...body, status: 'completed' } },
  ];
  const deltas = wordsOf(text).map((delta) => ({
    type: 'response.output_text.delta',
    item_id: 'msg_1',
    output_index: 0,
    delta,
  }));
  return [
    { type: 'response.created', response: { id: 'resp_1', created_at: 0, model: 'mock' } },
    ...(text ? item(0, { type: 'message', id: 'msg_1' }, deltas) : []),
    ...calls.flatMap(({ id, name, input }, at) =>
      item(at + 1, { type: 'function_call', id: `fc_${id}`, call_id: id, name, arguments: input }, []),
    ),
    { type: 'response.completed', response: { usage: RESPONSE_USAGE } },
  ];
}

function message({ text, thinking, calls }: WireReply): object[] {
  const block = (index: number, content_block: object, deltas: object[]): object[] => [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
  const deltas = wordsOf(text).map((word) => ({ type: 'text_delta', text: word }));
  return [
    {
      type: 'message_start',
      message: { id: 'msg_1', model: 'mock', role: 'assistant', usage: MESSAGE_USAGE },
    },
    ...(thinking
      ? block(0, { type: 'thinking', thinking: '' }, [
          { type: 'thinking_delta', thinking },
          { type: 'signature_delta', signature: 'signed' },
        ])
      : []),
    ...(text ? block(1, { type: 'text', text: '' }, deltas) : []),
    ...calls.flatMap(({ id, name, input }, at) =>
      block(at + 2, { type: 'tool_use', id, name, input: {} }, [
        { type: 'input_json_delta', partial_json: input },
      ]),
    ),
    {
      type: 'message_delta',
      delta: { stop_reason: calls.length ? 'tool_use' : 'end_turn' },
      usage: { output_tokens: USAGE.output },
    },
    { type: 'message_stop' },
  ];
}

export const PROVIDER_AT: Record<string, Provider> = {
  '/v1/responses': 'openai',
  '/v1/messages': 'anthropic',
  '/v1/chat/completions': 'openai-compatible',
};

/** A reply as server-sent events. */
function eventsOf(provider: Provider, reply: WireReply): string[] {
  if (provider === 'openai-compatible')
    return [...chatCompletion(reply).map((data) => JSON.stringify(data)), '[DONE]'].map(
      (data) => `data: ${data}\n\n`,
    );
  return (provider === 'openai' ? response : message)(reply).map(
    (data) => `event: ${(data as { type: string }).type}\ndata: ${JSON.stringify(data)}\n\n`,
  );
}

const WHOLE: Record<Provider, (reply: WireReply) => object> = {
  'openai-compatible': ({ text, calls }) => ({
    id: 'chatcmpl-1',
    object: 'chat.completion',
    choices: [
      {
        index: 0,
        message: {
          role: 'assistant',
          content: text,
          tool_calls: calls.map(({ id, name, input }) => ({
            id,
            type: 'function',
            function: { name, arguments: input },
          })),
        },
        finish_reason: calls.length ? 'tool_calls' : 'stop',
      },
    ],
    usage: CHAT_USAGE,
  }),
  openai: ({ text, calls }) => ({
    id: 'resp_1',
    created_at: 0,
    model: 'mock',
    output: [
      ...(text
        ? [
            {
              type: 'message',
              id: 'msg_1',
              role: 'assistant',
              content: [{ type: 'output_text', text, annotations: [] }],
            },
          ]
        : []),
      ...calls.map(({ id, name, input }) => ({
        type: 'function_call',
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: input,
      })),
    ],
    usage: RESPONSE_USAGE,
  }),
  anthropic: ({ text, thinking, calls }) => ({
    type: 'message',
    id: 'msg_1',
    model: 'mock',
    role: 'assistant',
    content: [
      ...(thinking ? [{ type: 'thinking', thinking, signature: 'signed' }] : []),
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map(({ id, name, input }) => ({ type: 'tool_use', id, name, input: JSON.parse(input) })),
    ],
    stop_reason: calls.length ? 'tool_use' : 'end_turn',
    usage: { ...MESSAGE_USAGE, output_tokens: USAGE.output },
  }),
};

/** A reply in the form that was asked for: its content type, most of its body, and the end. */
export function answerOf(
  provider: Provider,
  reply: WireReply,
  streams?: boolean,
): { type: string; start: string; end: string } {
  const pieces = streams ? eventsOf(provider, reply) : [...JSON.stringify(WHOLE[provider](reply))];
  return {
    type: streams ? 'text/event-stream' : 'application/json',
    start: pieces.slice(0, -2).join(''),
    end: pieces.slice(-2).join(''),
  };
}
