import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- A mock reads requests as a server does, with no schema.
export type Json = any;

export interface Asked {
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  raw: string;
  body: Json;
}

export type Reply = [status: number, body?: unknown, headers?: Record<string, string>];

export interface Callback {
  body: string;
  /** The headers of a sender who holds `secret`, at `seconds`. */
  headers(secret: string, seconds: number): Record<string, string>;
}

/** What the person at a desk has in front of them. */
export interface Ticket {
  /** Everything that came with the transfer. */
  shown: string;
  /** The customer's messages, as the desk displays them. */
  customer: string[];
  open: boolean;
}

/** `lost` does the work and drops the connection. `silent` does the work and never answers. */
type Outcome = Reply | 'lost' | 'silent';
type Fault = { when(asked: Asked): boolean; outcome: Outcome };

/** A desk on loopback, with a person who can be made to act, and a network that can be made to fail. */
export abstract class MockDesk {
  url = '';
  callbackUrl = '';
  readonly secret = `whsec_${Buffer.from('a secret for tests only, 32 long').toString('base64')}`;
  readonly asked: Asked[] = [];
  /** Every template, mention, link or command that a message set off. */
  readonly triggered: string[] = [];
  /** While set, callbacks collect here and are not sent. */
  held?: Callback[];
  /** While set, every request gets this. */
  outage?: Reply;
  /** Each is used once. */
  readonly faults: Fault[] = [];
  /** While set, the first try of each different write is done and its answer lost. */
  losing?: Set<string>;

  private readonly server = createServer((request, response) => {
    void text(request).then((raw) => {
      const { pathname: path, searchParams: query } = new URL(request.url ?? '', this.url);
      const { method = '', headers } = request;
      const reply = this.replyTo({ method, path, query, headers, raw, body: raw ? JSON.parse(raw) : {} });
      if (reply === 'silent') return response;
      if (reply === 'lost') return response.destroy();
      return response
        .writeHead(reply[0], { 'content-type': 'application/json', ...reply[2] })
        .end(JSON.stringify(reply[1]));
    });
  });

  /** The connection, as `handback.yaml` has it. */
  abstract settings(): Record<string, unknown>;
  abstract tickets(): Ticket[];
  /** Each of these acts on the ticket at that place in `tickets()`. */
  abstract say(ticket: number, text: string): Promise<unknown>;
  abstract note(ticket: number, text: string): Promise<unknown>;
  abstract finish(ticket: number): Promise<unknown>;
  protected abstract answer(asked: Asked): Reply;

  private replyTo(asked: Asked): Outcome {
    this.asked.push(asked);
    const index = this.faults.findIndex(({ when }) => when(asked));
    const outcome = this.outage ?? (index < 0 ? undefined : this.faults.splice(index, 1)[0]?.outcome);
    if (Array.isArray(outcome)) return outcome;
    const reply = this.answer(asked);
    const write = asked.path + asked.raw;
    const loses = asked.method === 'POST' && this.losing && !this.losing.has(write) && this.losing.add(write);
    return outcome ?? (loses ? 'lost' : reply);
  }

  async start(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  post({ body, headers }: Callback, { secret = this.secret, age = 0 } = {}): Promise<Response> {
    const all = {
      'content-type': 'application/json',
      ...headers(secret, Math.floor(Date.now() / 1000) - age),
    };
    return fetch(this.callbackUrl, { method: 'POST', headers: all, body });
  }

  /** One attempt, whose failure nobody hears of. */
  protected async call(callback: Callback): Promise<void> {
    if (this.held) this.held.push(callback);
    else await this.post(callback).catch(() => undefined);
  }

  /** Collects the callbacks of `act`, and sends none of them. */
  async withhold(act: () => Promise<unknown>): Promise<Callback[]> {
    const held = (this.held = []);
    await act();
    this.held = undefined;
    return held;
  }
}
