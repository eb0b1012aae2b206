import type { ToolError } from '@handback/engine';
import type { Value } from '@handback/language';
import { Refused } from './addresses';
import { MissingVariable } from './environment';

/** One attempt failed. `transient`: the back end, not the request, seems to be at fault. */
export class Failure extends Error {
  constructor(
    readonly error: ToolError,
    readonly transient = false,
    readonly retryAfterMs = 0,
  ) {
    super(error.message);
  }
}

/** The request could not be made, so the back end has seen nothing. */
export const unsent = (message: string, code = 'TOOL_REQUEST_INVALID'): Failure =>
  new Failure({ code, message });

export const misconfigured = (message: string): Failure => unsent(message, 'TOOL_NOT_CONFIGURED');

export const timedOut = (): Failure =>
  new Failure({ code: 'tool_timeout', message: 'The back end did not answer in time.' }, true);

const CODES: Record<number, string> = { 401: 'auth_failure', 403: 'auth_failure', 429: 'rate_limit' };

export const failedWith = (status: number, body?: Value, retryAfterMs?: number): Failure =>
  new Failure(
    {
      code: CODES[status] ?? 'tool_error',
      message: `The back end answered with status ${status}.`,
      status,
      ...(body != null && { body }),
    },
    status === 429 || status >= 500,
    retryAfterMs,
  );

/** A network error's own message names the address, which may come from a secret setting, so only its code is kept. */
export function failureOf(thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown;
  if (thrown instanceof MissingVariable) return misconfigured(thrown.message);
  const { name, message, code, cause } = thrown as Error & { code?: unknown };
  if (name === 'TimeoutError') return timedOut();
  if (thrown instanceof Refused) return new Failure({ code: 'tool_error', message });
  if (code === 'UND_ERR_INVALID_ARG' || name === 'URIError')
    return unsent(`The request cannot be sent: ${message}.`);
  if (typeof code === 'string')
    return new Failure({ code: 'network_error', message: `The connection failed (${code}).` }, true);
  return cause ? failureOf(cause) : new Failure({ code: 'tool_error', message });
}
