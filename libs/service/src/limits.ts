import type { ServerResponse } from 'node:http';
import { Refusal, SECOND } from '@handback/contracts';
import { runIdOf, type Runtime } from '@handback/runtime';
import type { onRequestHookHandler } from 'fastify';
import { LRUCache } from 'lru-cache';
import type { Principal } from './access';

export const MAX_BODY_BYTES = 1024 * 1024;
/** Smaller bodies are always let in, so large ones cannot crowd out chat. */
const SMALL_BODY_BYTES = 16 * 1024;
const MAX_BYTES_IN_HAND = 256 * MAX_BODY_BYTES;
const MAX_TRACKED_SENDERS = 100_000;
const MAX_STREAMS_PER_TOKEN = 10;

export interface Pace {
  /** Follows the rate in a refusal. */
  what: string;
  periodMs: number;
  /** So much time's worth is let in at once. */
  burstMs: number;
}

const REQUESTS: Pace = { what: 'requests a second', periodMs: SECOND, burstMs: 10 * SECOND };

/** A response that is already closed will not say so again. */
const whenClosed = (response: ServerResponse, action: () => void): void =>
  response.destroyed ? action() : void response.once('close', action);

const busy = (what: string): Refusal =>
  new Refusal('SERVICE_UNAVAILABLE', `This server has too many ${what}. Try again.`, SECOND);

/** What one process lets in. It is all counted in memory, so it costs a request no call to the store. */
export class Limits {
  /** When each sender's requests so far will have been paid for, at its rate. */
  private readonly paidAt = new LRUCache<string, number>({ max: MAX_TRACKED_SENDERS });
  private readonly streamsOfTokens = new Map<string, number>();
  private bytesInHand = 0;
  eventStreams = 0;

  constructor(private readonly runtime: Pick<Runtime, 'environment' | 'now'>) {}

  /** Lets `sender` do something `rate` times in each of the pace's periods. */
  pace(sender: string, rate: number, { what, periodMs, burstMs }: Pace = REQUESTS): void {
    const now = this.runtime.now();
    const paidAt = Math.max(this.paidAt.get(sender) ?? 0, now) + periodMs / rate;
    const early = paidAt - now - burstMs;
    if (early >= 1)
      throw new Refusal('RATE_LIMIT_EXCEEDED', `The limit is ${rate} ${what}.`, Math.ceil(early));
    this.paidAt.set(sender, paidAt);
  }

  admit({ key, session }: Principal): void {
    const { HANDBACK_KEY_RATE, HANDBACK_TOKEN_RATE } = this.runtime.environment;
    if (key) this.pace(key.id, key.rate ?? HANDBACK_KEY_RATE);
    else this.pace(runIdOf(session), HANDBACK_TOKEN_RATE);
  }

  admitStream({ session }: Principal, response: ServerResponse): void {
    const { streamsOfTokens } = this;
    const token = session && runIdOf(session);
    if (token && (streamsOfTokens.get(token) ?? 0) >= MAX_STREAMS_PER_TOKEN)
      throw new Refusal(
        'RATE_LIMIT_EXCEEDED',
        `A session token can hold ${MAX_STREAMS_PER_TOKEN} streams open.`,
        SECOND,
      );
    if (this.eventStreams >= this.runtime.environment.HANDBACK_MAX_STREAMS) throw busy('event streams open');
    const count = (change: number): void => {
      this.eventStreams += change;
      if (!token) return;
      const held = (streamsOfTokens.get(token) ?? 0) + change;
      if (held) streamsOfTokens.set(token, held);
      else streamsOfTokens.delete(token);
    };
    count(1);
    whenClosed(response, () => count(-1));
  }

  /** A body is read before its sender is known. One of unknown length counts as the largest until it has arrived. */
  readonly admitBody: onRequestHookHandler = (request, reply, done) => {
    const { headers } = request;
    let bytes = headers['transfer-encoding'] ? MAX_BODY_BYTES : Number(headers['content-length'] ?? 0);
    // The parser refuses one that is too large, unread.
    if (bytes <= SMALL_BODY_BYTES || bytes > MAX_BODY_BYTES) return done();
    if (this.bytesInHand + bytes > MAX_BYTES_IN_HAND) return done(busy('large requests in hand'));
    const shrinkTo = (size: number): void => {
      this.bytesInHand -= Math.max(0, bytes - size);
      bytes = Math.min(bytes, size);
    };
    this.bytesInHand += bytes;
    request.raw.once('end', () =>
      setImmediate(() => shrinkTo((request as { rawBody?: Buffer }).rawBody?.length ?? bytes)),
    );
    whenClosed(reply.raw, () => shrinkTo(0));
    done();
  };
}
