import { randomUUID } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { MockDesk, type Asked, type Callback, type Json, type Reply, type Ticket } from './mock-desk';

/** A desk that follows docs/desks/webhook.md. */
export class MockWebhook extends MockDesk {
  /** By `webhook-id`. */
  readonly received = new Map<unknown, Json>();
  private readonly sent = new Map<number, number>();

  settings(): Record<string, unknown> {
    return { type: 'webhook', url: this.url, secret: this.secret };
  }

  all(type: string, transfer?: string): Json[] {
    return [...this.received.values()].filter(
      (each) => each.type === type && each.transfer === (transfer ?? each.transfer),
    );
  }

  tickets(): Ticket[] {
    return this.all('transfer.opened').map((opened) => ({
      shown: JSON.stringify(opened),
      customer: this.all('customer.said', opened.transfer).map(({ text }) => text),
      open: !this.all('transfer.closed', opened.transfer).length,
    }));
  }

  signed(event: Json): Callback {
    const [id, body] = [randomUUID(), JSON.stringify(event)];
    return {
      body,
      headers: (secret, seconds) => ({
        'webhook-id': id,
        'webhook-timestamp': String(seconds),
        'webhook-signature': new Webhook(secret).sign(id, new Date(seconds * 1000), body),
      }),
    };
  }

  tell(ticket: number, event: Json): Promise<void> {
    const seq = (this.sent.get(ticket) ?? 0) + 1;
    this.sent.set(ticket, seq);
    return this.call(this.signed({ ...event, seq, transfer: this.all('transfer.opened')[ticket].transfer }));
  }

  say(ticket: number, text: string): Promise<void> {
    return this.tell(ticket, { type: 'said', name: 'Ana', text });
  }

  note(ticket: number, notes: string): Promise<void> {
    return this.tell(ticket, { type: 'wrap_up', notes });
  }

  finish(ticket: number): Promise<void> {
    return this.tell(ticket, { type: 'finished' });
  }

  protected answer({ raw, headers, body }: Asked): Reply {
    try {
      new Webhook(this.secret).verify(raw, headers as Record<string, string>);
    } catch {
      return [401];
    }
    this.received.set(headers['webhook-id'], body);
    return [202];
  }
}
