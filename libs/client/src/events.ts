import type { Message, SessionStatus } from '@handback/contracts';
import { createParser } from 'eventsource-parser';
import { HandbackError } from './errors';
import { backOff, type Transport } from './transport';

/** Three missed heartbeats. A connection can die with no word from the network. */
const SILENCE_MS = 45_000;

export type SessionEvent =
  | { type: 'message'; data: Message }
  /** A piece of a reply that a model is still writing. The turn's messages replace it. */
  | { type: 'text_delta'; data: { seq: number; delta: string } }
  | { type: 'text_reset'; data: { seq: number } }
  | { type: 'complete'; data: { status: SessionStatus } }
  | { type: 'connected' }
  /** The client is about to try again. */
  | { type: 'disconnected' };

export interface EventOptions {
  /** The id of the last message that the caller already has. */
  after?: string;
  /** Ends the stream, with no error. */
  signal?: AbortSignal;
}

async function* connection(
  transport: Transport,
  path: string,
  { after, signal }: EventOptions,
): AsyncGenerator<SessionEvent> {
  const controller = new AbortController();
  const hangUp = (): void => controller.abort();
  const inTime = <Result>(pending: Promise<Result>): Promise<Result> => {
    const timer = setTimeout(hangUp, SILENCE_MS);
    return pending.finally(() => clearTimeout(timer));
  };
  signal?.addEventListener('abort', hangUp);
  try {
    const headers: Record<string, string> = after ? { 'last-event-id': after } : {};
    const { body } = await inTime(transport.open(path, { headers, signal: controller.signal }));
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    const parsed: SessionEvent[] = [{ type: 'connected' }];
    const parser = createParser({
      onEvent: ({ event, data }) => parsed.push({ type: event, data: JSON.parse(data) } as SessionEvent),
    });
    while (reader) {
      yield* parsed.splice(0);
      const { done, value } = await inTime(transport.reach(reader.read()));
      if (done) return;
      parser.feed(value);
    }
  } catch (error) {
    if (!controller.signal.aborted && !(error instanceof HandbackError && error.transient)) throw error;
  } finally {
    signal?.removeEventListener('abort', hangUp);
    hangUp();
  }
}

/** Gives each message once and in order, over as many connections as that takes. */
export async function* followEvents(
  transport: Transport,
  path: string,
  { after, signal }: EventOptions,
): AsyncGenerator<SessionEvent> {
  for (let failures = 0; !signal?.aborted; failures++) {
    for await (const event of connection(transport, path, { after, signal })) {
      if (signal?.aborted) return;
      if (event.type === 'connected') failures = 0;
      if (event.type === 'message') after = event.data.id;
      yield event;
    }
    if (signal?.aborted) return;
    yield { type: 'disconnected' };
    await backOff(failures, 0, signal);
  }
}
