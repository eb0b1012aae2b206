import { once } from 'node:events';
import { SECOND } from '@handback/contracts';
import { Runtime } from '@handback/runtime';
import { Inject, Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import type { FastifyReply } from 'fastify';

const HEARTBEAT_EVERY_MS = 15 * SECOND;

export interface ServerEvent {
  event: string;
  id?: string;
  data: unknown;
}

/** Answers requests with server-sent events. Shutting down ends each stream, and clients resume elsewhere. */
@Injectable()
export class EventStreams implements BeforeApplicationShutdown {
  private readonly open = new Set<AbortController>();

  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  async send(
    reply: FastifyReply,
    eventsUntil: (signal: AbortSignal) => AsyncIterable<ServerEvent>,
  ): Promise<void> {
    const { raw } = reply.hijack();
    const controller = new AbortController();
    const { signal } = controller;
    this.open.add(controller);
    raw.on('close', () => controller.abort());
    if (raw.destroyed) controller.abort();
    for (const [name, value] of Object.entries(reply.getHeaders()))
      if (value !== undefined) raw.setHeader(name, value);
    raw.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
      connection: 'close',
    });
    const beat = (): boolean => raw.write(': heartbeat\n\n');
    const heartbeat = setInterval(beat, HEARTBEAT_EVERY_MS);
    beat();
    try {
      for await (const { event, id, data } of eventsUntil(signal)) {
        if (!raw.write(`event: ${event}\n${id ? `id: ${id}\n` : ''}data: ${JSON.stringify(data)}\n\n`))
          await once(raw, 'drain', { signal });
      }
    } catch (error) {
      if (!signal.aborted) this.runtime.log.warn({ err: error }, 'An event stream was cut off');
    } finally {
      clearInterval(heartbeat);
      this.open.delete(controller);
      raw.end();
    }
  }

  beforeApplicationShutdown(): void {
    for (const controller of this.open) controller.abort();
  }
}
