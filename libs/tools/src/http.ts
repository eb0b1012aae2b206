import { SECOND } from '@handback/contracts';
import type { HttpBinding, Value } from '@handback/language';
import { forgetToken, headersOf, profileOf } from './auth';
import { failedWith } from './failure';
import { httpRequestOf, valueIn } from './http-request';
import type { Inputs } from './inputs';
import { send, type Reply } from './outbound';

/** One try at a call. It throws when it fails. */
export type Attempt = (timeout: number, signal: AbortSignal) => Promise<Value>;

const MAX_ERROR_BODY = 2000;

export function httpAttempt(
  tool: string,
  binding: HttpBinding,
  inputs: Inputs,
  idempotencyKey: string,
): Attempt {
  const request = httpRequestOf(binding, inputs);
  const profile = profileOf(tool, binding, inputs);
  if (binding.idempotencyHeader) request.headers[binding.idempotencyHeader] = idempotencyKey;
  const maxBytes = inputs.settings.tool_defaults.max_response_bytes;

  return async (timeout, signal) => {
    const exchange = async (): Promise<Reply> => {
      const credentials = await headersOf(profile);
      for (const value of Object.values(credentials)) inputs.keepSecret(value.replace(/^Bearer /, ''));
      return send({ ...request, headers: { ...request.headers, ...credentials }, timeout, signal, maxBytes });
    };
    const first = await exchange();
    // A request that was refused for its token has changed nothing, so it is safe to send again.
    const { ok, status, headers, text } =
      first.status === 401 && forgetToken(profile) ? await exchange() : first;
    const body = (): Value => valueIn(text, /json/i.test(String(headers['content-type'])));
    if (ok) return body();
    throw failedWith(
      status,
      text.length <= MAX_ERROR_BODY ? body() : undefined,
      Number(headers['retry-after']) * SECOND || 0,
    );
  };
}
