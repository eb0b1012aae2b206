import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TaskEvent } from '@handback/contracts';
import { Chance } from './chance';
import { isSlow } from './scripts';
import { SLOW_TIMEOUT_MS } from './shop';

/** What the back end was asked about one item. */
export interface Ledger {
  quotes: number;
  reservations: { key: string; price: string }[];
  payments: number;
}

/** Messages by session, and then by the id under which their receiver drops repeats, in the order of their first arrival. */
export class Inboxes {
  private readonly sessions = new Map<string, Map<string, string>>();
  repeats = 0;

  add(sessionId: string, id: string, message: string): void {
    const inbox = this.sessions.get(sessionId) ?? new Map<string, string>();
    if (inbox.has(id)) this.repeats++;
    this.sessions.set(sessionId, inbox.set(id, message));
  }

  addEvent(json: string): void {
    const { id, type, data } = JSON.parse(json) as TaskEvent;
    this.add(data.sessionId, id, type);
  }

  of(sessionId: string): string[] {
    return [...(this.sessions.get(sessionId)?.values() ?? [])];
  }
}

/** The systems that the project talks to: a back end that counts its calls, a desk, and the receivers of task events. */
export class Outside {
  url = '';
  readonly desk = new Inboxes();
  readonly webhook = new Inboxes();
  readonly exchange = new Inboxes();
  private readonly ledgers = new Map<string, Ledger>();
  private readonly chance: Chance;
  // An idle connection that the server closed could fail a payment, with no fault of ours behind it.
  private readonly server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    this.answer(request).then(
      (body) => response.setHeader('content-type', 'application/json').end(JSON.stringify(body)),
      () => response.destroy(),
    );
  });

  constructor(seed: number) {
    this.chance = new Chance([seed, 'outside']);
  }

  async start(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  ledger(item: string): Ledger {
    const ledger = this.ledgers.get(item) ?? { quotes: 0, reservations: [], payments: 0 };
    this.ledgers.set(item, ledger);
    return ledger;
  }

  /** A call counts on arrival and is answered later, so that faults find calls in flight. */
  private async answer(request: IncomingMessage): Promise<object> {
    const [, path = '', item = '', price = ''] = (request.url ?? '').split(/[/?]/);
    const result = this.take(request, await text(request), path, item, price);
    await sleep(isSlow(item) ? SLOW_TIMEOUT_MS + 500 : this.chance.between(0, 300));
    return result;
  }

  private take(
    { headers }: IncomingMessage,
    body: string,
    path: string,
    item: string,
    price: string,
  ): object {
    switch (path) {
      // No two quotes are alike, so one that was fetched again after it was used would show.
      case 'quote':
        return { price: `P${++this.ledger(item).quotes}` };
      case 'reserve':
        this.ledger(item).reservations.push({ key: String(headers['idempotency-key']), price });
        return { hold: `H-${item}` };
      case 'pay':
        this.ledger(item).payments++;
        return { receipt: `R-${item}` };
      case 'desk': {
        const {
          type,
          transfer,
          text: said,
        } = JSON.parse(body) as Record<string, string> & { transfer: string };
        this.desk.add(transfer.replace(/-t\d+$/, ''), String(headers['webhook-id']), said ?? String(type));
        return {};
      }
      default:
        this.webhook.addEvent(body);
        return {};
    }
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}
