import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND, type ModelEndpoint, type ModelSettings } from '@handback/contracts';
import type { Answered, Attempt, ModelFailure, ModelReply, Prompt } from '@handback/engine';
import { derived, type AgentModel, type Operation } from '@handback/language';
import { fromEnvironment } from '@handback/tools';
import {
  APICallError,
  InvalidResponseDataError,
  JSONParseError,
  TypeValidationError,
  type JSONSchema7,
} from 'ai';
import { Breaker } from './breaker';
import { callOf } from './call';
import { openModel, type Model } from './providers';
import { Malformed, request } from './request';

const FIRST_BACKOFF_MS = 200;
/** A server that asks for a longer wait is passed over: a customer is waiting. */
const MAX_BACKOFF_MS = 5 * SECOND;
const MAX_ERROR_LENGTH = 300;

/** Where a project's models are, and the process that calls them. */
export interface Connection {
  settings: ModelSettings;
  now(): number;
  warn(message: string): void;
  /** Aborts once nobody wants the answer. */
  signal: AbortSignal;
}

export interface Asking<Reply> {
  operation: Operation;
  prompt: Prompt;
  /** The reply's text must be JSON of this shape. */
  schema?: JSONSchema7;
  /** Throws `Malformed` for a reply that is of no use. */
  read(reply: ModelReply): Reply;
  /** Called for each request. Gives the listener to its text. Without it, nothing is streamed. */
  watch?(): (delta: string) => void;
}

/** What a process keeps of one model from call to call. */
interface Known {
  written: ModelEndpoint;
  breaker: Breaker;
  /** With its `${NAME}`s resolved. */
  endpoint?: ModelEndpoint;
  model?: Promise<Model>;
}

const knownIn = derived<ModelSettings, Map<string, Known>>(() => new Map());

function knownOf(settings: ModelSettings, written: ModelEndpoint): Known {
  const key = `${written.provider} ${written.base_url} ${written.name} ${written.api_key}`;
  return knownIn(settings).getOrInsertComputed(key, () => ({ written, breaker: new Breaker() }));
}

/** The agent's model, the agent's fallback on the same server, then the project's fallback. */
function endpointsOf(settings: ModelSettings, agent: AgentModel, operation: Operation): ModelEndpoint[] {
  const names = new Set([agent.names[operation] ?? settings.name, agent.fallback ?? []].flat());
  const { provider, base_url, api_key, fallback } = settings;
  return [...[...names].map((name) => ({ provider, name, base_url, api_key })), fallback ?? []].flat();
}

const isMalformed = (error: unknown): boolean =>
  error instanceof Malformed ||
  [JSONParseError, TypeValidationError, InvalidResponseDataError].some((kind) => kind.isInstance(error));

function failureOf(error: unknown): ModelFailure {
  // An error within a stream has these too, though it is no APICallError.
  const { statusCode = 0, isRetryable, cause } = (error ?? {}) as Partial<APICallError>;
  if (statusCode === 429) return 'rate_limit';
  if (isMalformed(statusCode === 200 ? cause : error)) return 'malformed';
  return isRetryable || statusCode < 400 ? 'unavailable' : 'refused';
}

function backoffOf(error: unknown, retry: number): number {
  const asked = APICallError.isInstance(error) ? Number(error.responseHeaders?.['retry-after']) : NaN;
  return asked >= 0 ? asked * SECOND : FIRST_BACKOFF_MS * 2 ** retry * (0.5 + Math.random() / 2);
}

/** Servers quote a key that they refuse. */
function describe(error: unknown, key?: string): string {
  const message = String((error as Partial<Error> | undefined)?.message ?? error);
  const status = APICallError.isInstance(error) && error.statusCode ? `HTTP ${error.statusCode}: ` : '';
  return (status + (key ? message.replaceAll(key, '[REDACTED]') : message)).slice(0, MAX_ERROR_LENGTH);
}

/** Asks one model until it answers or its retries or its time are used up. */
async function askOne<Reply>(
  { settings, signal: wanted }: Connection,
  known: Known,
  { prompt, schema, read, watch }: Asking<Reply>,
  attempts: Attempt[],
): Promise<Reply | undefined> {
  const { written } = known;
  const timeout = prompt.settings.timeout ?? settings.timeout;
  const deadline = performance.now() + timeout;
  for (let retry = 0; ; retry++) {
    const began = performance.now();
    const attempt: Attempt = { provider: written.provider, model: written.name, durationMs: 0 };
    attempts.push(attempt);
    const own = new AbortController();
    const abort = (): void => own.abort();
    const timer = setTimeout(abort, deadline - began);
    wanted.addEventListener('abort', abort);
    let backoff: number;
    try {
      wanted.throwIfAborted();
      const endpoint = (known.endpoint ??= fromEnvironment(written));
      attempt.model = endpoint.name;
      const model = await (known.model ??= openModel(endpoint));
      const call = { ...callOf(endpoint.provider, prompt, schema), abortSignal: own.signal };
      const onUsage = (usage: Partial<Attempt>): void => void Object.assign(attempt, usage);
      return read(await request(model, call, { onText: watch?.(), onUsage }));
    } catch (error) {
      const { endpoint } = known;
      const isLate = own.signal.aborted;
      attempt.failure = isLate ? 'timeout' : endpoint ? failureOf(error) : 'refused';
      attempt.error = isLate ? `No answer in ${timeout} ms.` : describe(error, endpoint?.api_key);
      backoff = attempt.failure === 'malformed' ? 0 : backoffOf(error, retry);
    } finally {
      clearTimeout(timer);
      wanted.removeEventListener('abort', abort);
      // A reply that was refused halfway is still being written.
      if (attempt.failure) own.abort();
      attempt.durationMs = Math.round(performance.now() - began);
    }
    const isFinal = attempt.failure === 'timeout' || attempt.failure === 'refused' || wanted.aborted;
    const isTooLong = backoff > Math.min(MAX_BACKOFF_MS, deadline - performance.now());
    if (isFinal || isTooLong || retry >= settings.retries) return undefined;
    await sleep(backoff);
  }
}

/** Asks each model in turn until one answers. It never throws: a failure is in the attempts. */
export async function ask<Reply>(connection: Connection, asking: Asking<Reply>): Promise<Answered<Reply>> {
  const { settings, now, signal } = connection;
  const attempts: Attempt[] = [];
  for (const endpoint of endpointsOf(settings, asking.prompt.settings, asking.operation)) {
    const known = knownOf(settings, endpoint);
    const { breaker } = known;
    if (!breaker.allows(now())) {
      const error = 'Not asked, since its latest calls all failed.';
      const { provider, name: model } = endpoint;
      attempts.push({ provider, model, durationMs: 0, failure: 'unavailable', error });
      continue;
    }
    const reply = await askOne(connection, known, asking, attempts);
    if (signal.aborted) return { reply, attempts };
    // What one conversation can bring about says nothing of the model's health.
    const { failure, model, error } = attempts.at(-1) as Attempt;
    breaker.record(!failure || failure === 'refused' || failure === 'malformed', now());
    if (reply !== undefined) return { reply, attempts };
    connection.warn(`The model ${model} failed: ${failure}\n${error}`);
  }
  return { attempts };
}
