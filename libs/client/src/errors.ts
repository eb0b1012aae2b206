import type { ErrorBody, ErrorCode } from '@handback/contracts';

/** The server's codes, and two for an answer that never came or was not Handback's. */
export type FailureCode = ErrorCode | 'NETWORK_ERROR' | 'UNEXPECTED_RESPONSE';

export class HandbackError extends Error {
  override readonly name = 'HandbackError';

  constructor(
    readonly code: FailureCode,
    message: string,
    /** 0 when there was no answer. */
    readonly status = 0,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }

  /** Whether the same request may succeed later. */
  get transient(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export const unreachable = (url: string, cause: unknown): HandbackError =>
  Object.assign(new HandbackError('NETWORK_ERROR', `Handback at ${url} cannot be reached.`), { cause });

/** The value of a JSON answer. Anything else, such as a proxy's error page, is thrown. */
export function readAnswer<Reply>({ ok, status, url }: Response, text: string): Reply {
  let body: Partial<ErrorBody> | undefined;
  try {
    body = JSON.parse(text) as Partial<ErrorBody>;
  } catch {
    body = undefined;
  }
  if (ok && body) return body as Reply;
  throw body?.error?.code
    ? new HandbackError(body.error.code, body.error.message, status, body.retryAfterMs)
    : new HandbackError(
        'UNEXPECTED_RESPONSE',
        `${url} answered ${status}, and not as Handback does.`,
        status,
      );
}
