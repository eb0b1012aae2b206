import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
  response: ServerResponse;
}

/** `hang` leaves the request open. */
export type Answering = { status?: number; headers?: Record<string, string>; body?: unknown } | 'hang';

/** An HTTP server on loopback that keeps every request. Each test of the file starts with none. */
export class RecordingServer {
  url = '';
  requests: Received[] = [];
  private answers: Answering[] = [];

  private readonly server = createServer(async (request, response) => {
    const { method = '', url = '', headers } = request;
    this.requests.push({ method, url, headers, body: await text(request), response });
    const answer = (this.answers.length > 1 ? this.answers.shift() : this.answers[0]) ?? {};
    if (answer === 'hang') return;
    const { status = 200, body = {} } = answer;
    response.writeHead(status, { 'content-type': 'application/json', ...answer.headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });

  constructor() {
    beforeAll(async () => {
      await once(this.server.listen(0, '127.0.0.1'), 'listening');
      this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    });
    beforeEach(() => void ([this.requests, this.answers] = [[], []]));
    afterAll(() => void this.server.close().closeAllConnections());
  }

  /** Answers in this order, and then keeps giving the last answer. */
  answer(...answers: Answering[]): void {
    this.answers = answers;
  }
}
