import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { TaskEvent } from '@handback/contracts';
import { Webhook } from 'standardwebhooks';

export const WEBHOOK_SECRET = `whsec_${Buffer.from('a key for tests only 0123').toString('base64')}`;

/** A webhook's other end, on loopback. */
export class Receiver {
  url = '';
  /** The answers to the next requests. After those it accepts. */
  readonly statuses: number[] = [];
  readonly requests: { body: string; headers: Record<string, string> }[] = [];
  private readonly server = createServer(async (request, response) => {
    this.requests.push({ body: await text(request), headers: request.headers as Record<string, string> });
    response.writeHead(this.statuses.shift() ?? 204).end();
  });

  async start(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/events`;
    return this;
  }

  events(): TaskEvent[] {
    return this.requests.map(({ body }) => JSON.parse(body) as TaskEvent);
  }

  /** As a user's own code would read them. Throws on a wrong or stale signature. */
  verified(): TaskEvent[] {
    return this.requests.map(
      ({ body, headers }) => new Webhook(WEBHOOK_SECRET).verify(body, headers) as TaskEvent,
    );
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}
