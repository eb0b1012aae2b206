import type { Agent, RequestInit as UndiciInit } from 'undici';
import { callableUrl, guardedLookup, isSameHost, Refused } from './addresses';

export const MAX_RESPONSE_BYTES = 1024 * 1024;
const MAX_REDIRECTS = 5;

export interface Limits {
  /** For the whole exchange, the body included. It ends with an error named `TimeoutError`. */
  timeout?: number;
  maxBytes?: number;
}

export interface Outbound extends Limits {
  url: string | URL;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  timeout: number;
  signal?: AbortSignal;
}

export interface Reply {
  status: number;
  /** The status is 2xx. */
  ok: boolean;
  /** By lower-case name. */
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

let shared: Promise<{ undici: typeof import('undici'); dispatcher: Agent }> | undefined;

/** Loaded on first use. The caller's timeout is the only one on an answer. */
const client = (): NonNullable<typeof shared> =>
  (shared ??= import('undici').then((undici) => ({
    undici,
    dispatcher: new undici.Agent({
      connect: { lookup: guardedLookup() },
      // Over HTTP/2, undici takes a stream that the server cancels halfway for a whole answer.
      allowH2: false,
      headersTimeout: 0,
      bodyTimeout: 0,
    }),
  })));

/** A signal that also aborts after `timeout`. */
export function limited(signal?: AbortSignal | null, timeout?: number): AbortSignal | undefined {
  if (timeout === undefined) return signal ?? undefined;
  const expiry = new AbortController();
  // Unlike that of AbortSignal.timeout, this error names the limit.
  setTimeout(
    () => expiry.abort(new DOMException(`No answer within ${timeout} ms.`, 'TimeoutError')),
    timeout,
  ).unref();
  return signal ? AbortSignal.any([signal, expiry.signal]) : expiry.signal;
}

function byteCounter(maxBytes = MAX_RESPONSE_BYTES): (chunk: Uint8Array) => Uint8Array {
  let bytes = 0;
  return (chunk) => {
    if ((bytes += chunk.length) > maxBytes)
      throw new Refused(`The response is larger than ${maxBytes} bytes.`);
    return chunk;
  };
}

interface Attempt<T> {
  response: T;
  status: number;
  location?: string | string[] | null;
  discard(): Promise<unknown> | undefined;
}

/** A 301 or 302 would turn a write into a GET that seems to succeed, so only reads follow them. */
async function following<T>(
  start: string | URL,
  firstMethod: string,
  attempt: (url: URL, method: string) => Promise<Attempt<T>>,
): Promise<T> {
  let [url, method] = [callableUrl(start), firstMethod];
  for (let redirects = 0; ; redirects++) {
    const { response, status, location, discard } = await attempt(url, method);
    const moves = method === 'GET' || method === 'HEAD' ? [301, 302, 303, 307, 308] : [303, 307, 308];
    if (typeof location !== 'string' || !moves.includes(status)) return response;
    await discard();
    const next = new URL(location, url);
    if (!isSameHost(url, next))
      throw new Refused(`A redirect to another host, ${next.host}, is not followed.`);
    if (redirects === MAX_REDIRECTS) throw new Refused(`There were more than ${MAX_REDIRECTS} redirects.`);
    [url, method] = [next, status === 303 ? 'GET' : method];
  }
}

/** One request and its whole answer, whatever the status. Throws when no answer could be taken. */
export async function send({ url, method = 'GET', headers, body, ...limits }: Outbound): Promise<Reply> {
  const { undici, dispatcher } = await client();
  const signal = limited(limits.signal, limits.timeout);
  const answer = await following(url, method, async (to, by) => {
    const response = await undici.request(to, {
      method: by,
      headers,
      body: by === method ? body : undefined,
      signal,
      dispatcher,
    });
    const {
      statusCode: status,
      headers: { location },
    } = response;
    return { response, status, location, discard: () => response.body.dump() };
  });
  const counted = byteCounter(limits.maxBytes);
  const chunks: Uint8Array[] = [];
  for await (const chunk of answer.body) chunks.push(counted(chunk));
  const status = answer.statusCode;
  return {
    status,
    ok: status < 300,
    headers: answer.headers,
    text: new TextDecoder().decode(Buffer.concat(chunks)),
  };
}

/** The same guards in the shape of `fetch`, for SDKs. The body streams, and fails once it passes the cap. */
export const guardedFetch =
  ({ timeout, maxBytes }: Limits = {}): typeof fetch =>
  async (input, init) => {
    const { undici, dispatcher } = await client();
    const request = new Request(input, init);
    const body = request.body && (await request.arrayBuffer());
    const signal = limited(init?.signal ?? (input instanceof Request ? input.signal : undefined), timeout);
    const answer = await following(request.url, request.method, async (to, method) => {
      const options: UndiciInit = {
        method,
        headers: [...request.headers],
        body: method === request.method ? body : null,
      };
      const response = await undici.fetch(to, { ...options, redirect: 'manual', signal, dispatcher });
      return {
        response,
        status: response.status,
        location: response.headers.get('location'),
        discard: () => response.body?.cancel(),
      };
    });
    const counted = byteCounter(maxBytes);
    const capped = (answer.body as ReadableStream<Uint8Array> | null)?.pipeThrough(
      new TransformStream({ transform: (chunk, stream) => stream.enqueue(counted(chunk)) }),
    );
    return new Response(capped, {
      status: answer.status,
      statusText: answer.statusText,
      headers: [...answer.headers],
    });
  };
