import type { Bus } from '@handback/store';
import { Server, type CustomTransportStrategy } from '@nestjs/microservices';
import { isObservable, lastValueFrom } from 'rxjs';

/**
 * Serves each `@EventPattern` from the queue of its name. Nest's own RabbitMQ transport reads one queue and
 * acknowledges on receipt; here a message is acknowledged once its handler has settled.
 */
export class BusTransport extends Server implements CustomTransportStrategy {
  constructor(private readonly bus: Bus) {
    super();
  }

  async listen(ready: () => void): Promise<void> {
    for (const [queue, handler] of this.getHandlers()) {
      await this.bus.consume(queue, async (message) => {
        // Nest hands back a handler's failure as an observable.
        const result: unknown = await handler(message);
        if (isObservable(result)) await lastValueFrom(result, { defaultValue: undefined });
      });
    }
    ready();
  }

  close(): void {
    // The runtime closes the bus, once the last input in hand is committed.
  }

  on(): never {
    throw new Error('The bus has no events.');
  }

  unwrap<T>(): T {
    return this.bus as T;
  }
}
