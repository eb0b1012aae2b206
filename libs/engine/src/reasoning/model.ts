import type { AgentModel, Operation, Value, Values } from '@handback/language';
import { effectKind } from '../effect';
import type { Frame } from '../session';
import type { Turn } from '../turn';

/** A tool as the model is told of it. */
export interface ModelTool {
  name: string;
  description: string;
  /** A JSON Schema of an object. */
  parameters: object;
}

export interface ModelToolCall {
  id: string;
  name: string;
  input: Values;
}

export interface ModelMessage {
  role: 'user' | 'assistant';
  content: string;
}

export interface ModelReply {
  text: string;
  toolCalls?: ModelToolCall[];
  /** The reply in the SDK's own form. Providers want their thinking back, unchanged, with the tools' results. */
  parts?: unknown;
}

/** A reply that called tools, and each call's result. */
export interface Round {
  reply: ModelReply;
  results: Value[];
}

/** Everything that a model is shown. It holds no sensitive value. */
export interface Prompt {
  settings: AgentModel;
  /** The same on every call for an agent, so that a provider's cache hits. */
  system: string;
  messages: ModelMessage[];
  tools?: ModelTool[];
  rounds?: Round[];
  /** The customer may watch the reply being written. */
  streams?: boolean;
}

export type ModelFailure = 'timeout' | 'rate_limit' | 'unavailable' | 'refused' | 'malformed';

/** One request to one model, as the trace shows it. */
export interface Attempt {
  provider: string;
  model: string;
  durationMs: number;
  inputTokens?: number;
  cachedTokens?: number;
  outputTokens?: number;
  /** Settings that the provider does not take. */
  warnings?: string[];
  failure?: ModelFailure;
  error?: string;
}

/** With no `reply`, every model failed. */
export interface Answered<Reply = ModelReply> {
  reply?: Reply;
  attempts?: Attempt[];
}

export const reasonEffect = effectKind<Prompt, Answered>('reason');

/** What a turn has waited for in vain, and does not wait for again. */
const failed = new WeakMap<Turn, Operation[]>();

export const hasFailed = (turn: Turn, operation: Operation): boolean =>
  failed.get(turn)?.includes(operation) ?? false;

export function canAskModel(turn: Turn, frame: Frame, operation: Operation): boolean {
  if (!turn.program.settings.model || hasFailed(turn, operation)) return false;
  return turn.session.counts.tokens < (turn.agentOf(frame).execution.model.tokenBudget ?? Infinity);
}

/** Traces the requests of one call, and counts their tokens. */
export function account(turn: Turn, frame: Frame, operation: Operation, attempts: Attempt[] = []): void {
  for (const attempt of attempts) {
    turn.session.counts.tokens += (attempt.inputTokens ?? 0) + (attempt.outputTokens ?? 0);
    turn.trace(frame, 'llm_call', { operation, success: !attempt.failure, ...attempt });
  }
  const { failure, error } = attempts.at(-1) ?? {};
  if (!failure) return;
  turn.trace(frame, 'error', { code: 'llm_error', operation, failure, message: error });
  // A model that cannot keep to a format may still be able to talk.
  failed.set(
    turn,
    failure === 'malformed' ? [...(failed.get(turn) ?? []), operation] : ['extraction', 'reasoning'],
  );
}
