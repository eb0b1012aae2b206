import { STATUS_CODES } from 'node:http';
import { Agent, type Dispatcher } from 'undici';

/** A stream spends some hundred bytes on each token, the model's thinking included. */
const MAX_RESPONSE_BYTES = 32 * 1024 * 1024;

/** It follows no redirect, which would take the key and the conversation elsewhere. The call's timeout is the only one. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MAX_RESPONSE_BYTES });

/**
 * One request, which is also its response's body and that body's reader. The SDK asks no more of a body, and a stream
 * costs more to make than the rest of the call.
 */
class Exchange implements Dispatcher.DispatchHandler {
  readonly response = Promise.withResolvers<Response>();
  private readonly unread: Buffer[] = [];
  private controller?: Dispatcher.DispatchController;
  private end?: { error?: Error };
  private wake?: () => void;

  constructor(private readonly signal?: AbortSignal | null) {
    signal?.addEventListener('abort', this);
  }

  handleEvent(): void {
    this.abort(this.signal?.reason as Error);
  }

  private abort(error: Error): void {
    if (this.end) return;
    this.finish(error);
    this.controller?.abort(error);
  }

  private finish(error?: Error): void {
    this.end ??= { error };
    this.signal?.removeEventListener('abort', this);
    if (error) this.response.reject(error);
    this.wake?.();
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.controller = controller;
    if (this.end?.error) controller.abort(this.end.error);
  }

  onResponseStart(_: unknown, status: number, headers: object): void {
    if (status < 200) return;
    this.response.resolve({
      status,
      ok: status < 300,
      statusText: STATUS_CODES[status],
      headers: new Map(Object.entries(headers)),
      body: this,
    } as unknown as Response);
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    this.unread.push(chunk);
    this.wake?.();
  }

  onResponseEnd(): void {
    this.finish();
  }

  onResponseError(_: unknown, error: Error): void {
    this.finish(error);
  }

  getReader(): this {
    return this;
  }

  async read(): Promise<{ done: boolean; value?: Buffer }> {
    while (!this.unread.length && !this.end) await new Promise<void>((resolve) => (this.wake = resolve));
    if (this.unread.length) return { done: false, value: Buffer.concat(this.unread.splice(0)) };
    if (this.end?.error) throw this.end.error;
    return { done: true };
  }

  async cancel(): Promise<void> {
    if (!this.end) this.abort(new Error('The rest of the reply is not wanted.'));
  }

  releaseLock(): void {
    // There is only ever one reader.
  }
}

/** As much of `fetch` as the SDK's providers use, on kept-alive connections. */
export const leanFetch: typeof fetch = async (url, { method = 'GET', headers, body, signal } = {}) => {
  signal?.throwIfAborted();
  const { origin, pathname, search } = new URL(url as string);
  const exchange = new Exchange(signal);
  const path = pathname + search;
  dispatcher.dispatch(
    { origin, path, method, headers: headers as Record<string, string>, body: body as string },
    exchange,
  );
  return exchange.response.promise;
};
