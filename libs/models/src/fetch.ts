import { STATUS_CODES } from 'node:http';
import { Agent, type Dispatcher } from 'undici';

/** A stream spends some hundred bytes on each token, the model's thinking included. */
const MAX_RESPONSE_BYTES = 32 * 1024 * 1024;

/** It follows no redirect, which would take the key and the conversation elsewhere. The call's timeout is the only one. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MAX_RESPONSE_BYTES });

/** The SDK only asks a body for its reader. A real web stream costs more to make than the rest of the call. */
function bodyOf(body: Dispatcher.ResponseData['body']): object {
  const chunks = body[Symbol.asyncIterator]();
  const cancel = async (): Promise<void> => void body.destroy();
  return { cancel, getReader: () => ({ read: () => chunks.next(), cancel, releaseLock: () => undefined }) };
}

/** As much of `fetch` as the SDK's providers use, on kept-alive connections. */
export const leanFetch: typeof fetch = async (url, { method = 'GET', headers, body, signal } = {}) => {
  const { origin, pathname, search } = new URL(url as string);
  const answer = await dispatcher.request({
    origin,
    path: pathname + search,
    method,
    headers: headers as Record<string, string>,
    body: body as string,
    signal,
  });
  const { statusCode: status } = answer;
  return {
    status,
    ok: status < 300,
    statusText: STATUS_CODES[status],
    headers: new Map(Object.entries(answer.headers)),
    body: bodyOf(answer.body),
  } as unknown as Response;
};
