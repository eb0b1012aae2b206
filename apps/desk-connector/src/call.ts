import { SECOND } from '@handback/contracts';
import { DeskError } from '@handback/runtime';
import { send, type Reply } from '@handback/tools';
import type { ZodType } from 'zod';
import { pause, takeTurn, type Lane } from './pace';

const TIMEOUT_MS = 10 * SECOND;
const MAX_BYTES = 16 * 1024 * 1024;
const MAX_QUOTED = 300;

export interface Call {
  /** Names the call in an error, which is traced. It holds no secret. */
  what: string;
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
  lane: Lane;
  signal?: AbortSignal;
}

/** `Retry-After` is a number of seconds or a date. */
function retryAfterOf({ headers }: Reply): number | undefined {
  const asked = String(headers['retry-after']);
  return Math.max(0, Number(asked) * SECOND || Date.parse(asked) - Date.now()) || undefined;
}

/** One request to a desk, within its rate limit. Throws unless the status is 2xx. */
export async function call({ what, lane, headers, ...request }: Call): Promise<Reply> {
  await takeTurn(lane, request.signal);
  const reply = await send({
    ...request,
    headers: { ...(request.body && { 'content-type': 'application/json; charset=utf-8' }), ...headers },
    timeout: TIMEOUT_MS,
    maxBytes: MAX_BYTES,
  });
  if (reply.ok) return reply;
  const { status, text } = reply;
  const retryAfter = retryAfterOf(reply);
  if (status === 429 && retryAfter) pause(lane, retryAfter);
  throw new DeskError(`${what} was answered with ${status}\n${text.slice(0, MAX_QUOTED)}`.trim(), {
    lasting: status < 500 && status !== 408 && status !== 429,
    status,
    retryAfter,
  });
}

export function parsed<T>(schema: ZodType<T>, what: string, { text }: Reply): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw new Error(`${what} was answered with something unexpected. Check the connection's url.`);
  }
}

/** A desk's REST API. A route is a method and a path, such as `GET /teams`. */
export interface Api {
  ask<T>(route: string, schema: ZodType<T>, body?: object): Promise<T>;
  tell(route: string, body?: object): Promise<unknown>;
}

export const under = (url: string, path: string): string => url.replace(/\/$/, '') + path;

export function restApi(desk: string, base: string, common: Pick<Call, 'headers' | 'lane' | 'signal'>): Api {
  const tell = (route: string, body?: object): Promise<Reply> => {
    const [method = '', path = ''] = route.split(' ');
    return call({
      ...common,
      what: `${desk}: ${route}`,
      method,
      url: base + path,
      body: body && JSON.stringify(body),
    });
  };
  return {
    tell,
    ask: async (route, schema, body) => parsed(schema, `${desk}: ${route}`, await tell(route, body)),
  };
}

/** For `catch`: goes on with `instead` after this status, and with no other error. */
export const onStatus =
  <T>(status: number, instead: (error: DeskError) => T | Promise<T>) =>
  (error: unknown): T | Promise<T> => {
    if (error instanceof DeskError && error.how.status === status) return instead(error);
    throw error;
  };
