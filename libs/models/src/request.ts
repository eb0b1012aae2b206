import type { Attempt, ModelReply } from '@handback/engine';
import { isMap, type Values } from '@handback/language';
import type { Parts } from './call';
import type { Call, Generated, Model } from './providers';

const MAX_REPLY_LENGTH = 100_000;
/** Thinking that lacks one of its tags: the server's template wrote the first, or `max_tokens` came before the last. */
const STRAY_THINKING = /^[^]*<\/think>|<think>[^]*/g;

/** The model answered, and the answer is of no use. */
export class Malformed extends Error {}

type Answer = Pick<Generated, 'content' | 'warnings'> &
  Partial<Pick<Generated, 'usage' | 'finishReason' | 'structuredOutputText'>>;
type Passage = Generated['content'][number] & { type: 'text' | 'reasoning' };

function refuseEndless({ length }: string): void {
  if (length > MAX_REPLY_LENGTH) throw new Malformed('The reply does not end.');
}

/** Gathers a streamed answer into the form of a whole one. */
async function streamed(model: Model, call: Call, onText: (delta: string) => void): Promise<Answer> {
  const answer: Answer = { content: [], warnings: [] };
  const passages = new Map<string, Passage>();
  let text = '';
  for await (const part of (await model.doStream(call)).stream) {
    switch (part.type) {
      case 'error':
        throw part.error;
      case 'stream-start':
        answer.warnings = part.warnings;
        break;
      case 'finish':
        Object.assign(answer, { usage: part.usage, finishReason: part.finishReason });
        break;
      case 'tool-call':
        answer.content.push(part);
        break;
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const type = part.type.startsWith('text') ? 'text' : 'reasoning';
        const open = part.type.endsWith('start') ? undefined : passages.get(type + part.id);
        const passage = open ?? ({ type, text: '' } as Passage);
        if (!open) answer.content.push(passage);
        passages.set(type + part.id, passage);
        passage.providerMetadata = part.providerMetadata ?? passage.providerMetadata;
        if ('delta' in part) passage.text += part.delta;
      }
    }
    const delta = part.type === 'text-delta' && (text ? part.delta : part.delta.trimStart());
    if (!delta) continue;
    refuseEndless((text += delta));
    onText(delta);
  }
  return answer;
}

function argumentsOf(tool: string, json: string): Values {
  try {
    const input: unknown = JSON.parse(json.trim() || '{}');
    if (isMap(input)) return input as Values;
  } catch {
    // Refused below.
  }
  throw new Malformed(`The arguments for ${tool} are no JSON object.`);
}

/** The answer as it goes back to the provider, with the tools' results. */
const partsOf = ({ content }: Answer): Parts =>
  content.flatMap((part): Parts => {
    const providerOptions = part.providerMetadata;
    if (part.type === 'tool-call') {
      const { type, toolCallId, toolName, input } = part;
      return [{ type, toolCallId, toolName, input: argumentsOf(toolName, input), providerOptions }];
    }
    const isKept = part.type === 'reasoning' || (part.type === 'text' && part.text.trim() !== '');
    return isKept ? [{ type: part.type, text: part.text, providerOptions }] : [];
  });

export interface Listeners {
  /** Without it the answer is asked for whole, which costs a fraction of the CPU. */
  onText?(delta: string): void;
  /** Told the cost, also of an answer that is then refused. */
  onUsage(usage: Partial<Attempt>): void;
}

/** One request, with no retry. It throws whatever went wrong. */
export async function request(model: Model, call: Call, { onText, onUsage }: Listeners): Promise<ModelReply> {
  const answer: Answer = await (onText ? streamed(model, call, onText) : model.doGenerate(call));
  const { usage, finishReason } = answer;
  const warnings = answer.warnings.map((each) => ('feature' in each ? each.feature : each.message));
  onUsage({
    inputTokens: usage?.inputTokens.total,
    cachedTokens: usage?.inputTokens.cacheRead || undefined,
    outputTokens: usage?.outputTokens.total,
    warnings: warnings.length ? warnings : undefined,
  });
  const { unified = 'error' } = finishReason ?? {};
  if (unified === 'error' || unified === 'interrupted') throw new Malformed('The reply was cut off.');

  const parts = partsOf(answer);
  // JSON may come after drafts of it.
  const written =
    answer.structuredOutputText ??
    answer.content.map((part) => (part.type === 'text' ? part.text : '')).join('');
  refuseEndless(written);
  const text = written.replace(STRAY_THINKING, '').trim();
  const toolCalls = parts.flatMap((part) =>
    part.type === 'tool-call'
      ? { id: part.toolCallId, name: part.toolName, input: part.input as Values }
      : [],
  );
  if (toolCalls.length) return { text, toolCalls, parts };
  // After its tools have run, a model may have nothing to add.
  if (!text && call.prompt.at(-1)?.role !== 'tool') throw new Malformed('The reply is empty.');
  return { text };
}
