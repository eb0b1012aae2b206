import type { Readable } from 'node:stream';
import type { ChatReply } from '@handback/contracts';
import { Pool } from 'undici';
import { ADMIN_KEY } from '../test/support/stack';
import { check } from './figures';
import type { Say } from './load';

const HEADERS = ['authorization', `Bearer ${ADMIN_KEY}`, 'content-type', 'application/json'];

/** JSON over keep-alive connections. It shares the machine with what it measures, so it uses undici's cheapest call. */
export class Api {
  private readonly pool: Pool;

  constructor(readonly url: string) {
    this.pool = new Pool(url);
  }

  /** A GET, or with a body a POST. Throws on any status but 2xx. */
  async call<T>(path: string, body?: unknown): Promise<T> {
    const request = { method: body ? 'POST' : 'GET', path, headers: HEADERS, body: JSON.stringify(body) };
    const chunks: Buffer[] = [];
    let status = 0;
    await new Promise((resolve, reject) =>
      this.pool.dispatch(request, {
        onRequestStart: () => undefined,
        onResponseStart: (_, statusCode) => void (status = statusCode),
        onResponseData: (_, chunk) => void chunks.push(chunk),
        onResponseEnd: resolve,
        onResponseError: (_, error) => reject(error),
      }),
    );
    const text = Buffer.concat(chunks).toString();
    if (status >= 300) throw new Error(`${path} answered ${status}: ${text}`);
    return JSON.parse(text) as T;
  }

  /** The body of a GET, which lasts until `close`. */
  async stream(path: string): Promise<Readable> {
    const { statusCode, body } = await this.pool.request({
      method: 'GET',
      path,
      headers: HEADERS,
      bodyTimeout: 0,
    });
    check(statusCode, 200);
    return body.on('error', () => undefined);
  }

  chat(projectId: string, message: string, sessionId?: string): Promise<ChatReply> {
    return this.call('/api/v1/chat/agent', { projectId, sessionId, message });
  }

  /** A new customer of a project. */
  customer(projectId: string): Say {
    let sessionId: string | undefined;
    return async (message) => {
      const reply = await this.chat(projectId, message, sessionId);
      sessionId = reply.sessionId;
      return reply.messages.map(({ content }) => content);
    };
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }
}
