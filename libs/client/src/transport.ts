import { HandbackError, readAnswer, unreachable } from './errors';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;

export interface ClientOptions {
  /** The router's address, such as `http://127.0.0.1:3000`. */
  url: string;
  /** An API key or a session token. */
  key?: string;
  /** How often to try again after a lost connection, a 429 or a 5xx. The default is 3. */
  retries?: number;
  fetch?: typeof fetch;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** The default is a random one for each call, kept through its retries. */
  idempotencyKey?: string;
}

export type Query = Record<string, string | number | undefined>;

/** `crypto.randomUUID` is missing from pages that are served over plain HTTP. */
export const newIdempotencyKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** Waits longer after each failure, and unevenly, so that clients do not all come back at once. */
export function backOff(failures: number, atLeast = 0, signal?: AbortSignal): Promise<void> {
  const pause = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', done);
      resolve();
    };
    const timer = setTimeout(done, signal?.aborted ? 0 : Math.max(pause, atLeast));
    signal?.addEventListener('abort', done);
  });
}

export class Transport {
  private readonly url: string;

  constructor(private readonly options: ClientOptions) {
    this.url = new URL(options.url).href.replace(/\/+$/, '');
  }

  /** Names a failure of the network as one, and lets the caller's own abort through. */
  async reach<Result>(pending: Promise<Result>, signal?: AbortSignal | null): Promise<Result> {
    try {
      return await pending;
    } catch (cause) {
      signal?.throwIfAborted();
      throw unreachable(this.url, cause);
    }
  }

  /** One attempt. It throws unless the status is 2xx. */
  async open(path: string, init: RequestInit & { headers?: Record<string, string> }): Promise<Response> {
    const { key, fetch: send = fetch } = this.options;
    const headers = new Headers(init.headers);
    if (key) headers.set('authorization', `Bearer ${key}`);
    const response = await this.reach(send(this.url + path, { ...init, headers }), init.signal);
    return response.ok ? response : readAnswer(response, await this.reach(response.text(), init.signal));
  }

  private async call<Reply>(path: string, init: Parameters<Transport['open']>[1]): Promise<Reply> {
    const { retries = 3 } = this.options;
    for (let failures = 0; ; failures++) {
      try {
        const response = await this.open(path, init);
        return readAnswer(response, await this.reach(response.text(), init.signal));
      } catch (error) {
        if (!(error instanceof HandbackError && error.transient) || failures >= retries) throw error;
        await backOff(failures, error.retryAfterMs, init.signal ?? undefined);
      }
    }
  }

  get<Reply>(path: string, query?: Query, { signal }: CallOptions = {}): Promise<Reply> {
    return this.call(withQuery(path, query), { signal });
  }

  post<Reply>(path: string, body: object, options: CallOptions = {}): Promise<Reply> {
    const { signal, idempotencyKey = newIdempotencyKey() } = options;
    const headers = { 'content-type': 'application/json', 'idempotency-key': idempotencyKey };
    return this.call(path, { method: 'POST', body: JSON.stringify(body), headers, signal });
  }

  delete<Reply>(path: string, { signal }: CallOptions = {}): Promise<Reply> {
    return this.call(path, { method: 'DELETE', signal });
  }
}

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}
