import { follow, messagesOf, Runtime, type SessionRef } from '@handback/runtime';
import { Does, Needs } from '@handback/service';
import { Controller, Get, Inject, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Drafted } from './drafted';
import { EventStreams, type ServerEvent } from './event-streams';
import { LastEventId, SESSION_PATH, SessionParam } from './parameters';

@Controller(SESSION_PATH)
export class EventsController {
  constructor(
    @Inject(Runtime) private readonly runtime: Runtime,
    @Inject(EventStreams) private readonly streams: EventStreams,
  ) {}

  /** Everything said after the message at `[seq, index]`, and a `complete` event when the session ends. */
  private async *eventsAfter(
    ref: SessionRef,
    [seq, index]: [number, number],
    signal: AbortSignal,
  ): AsyncGenerator<ServerEvent> {
    let ended = false;
    for await (const record of follow(this.runtime, ref, seq, signal)) {
      for (const data of messagesOf(record).slice(record.seq === seq ? index + 1 : 0))
        yield { event: 'message', id: data.id, data };
      if (record.action === 'complete' && !ended)
        yield { event: 'complete', data: { status: record.state.status } };
      ended = record.action === 'complete';
    }
  }

  @Get('events')
  @Needs('session:read', { sessionToken: true })
  @Does('Streams everything said in the session', 'text/event-stream')
  async events(
    @SessionParam() ref: SessionRef,
    @Res() reply: FastifyReply,
    @LastEventId() lastEventId?: string,
  ): Promise<void> {
    await this.runtime.archive.stored(ref);
    const [seq = 1, index = -1] = lastEventId ? lastEventId.split('-').map(Number) : [];
    const drafted = await Drafted.open(this.runtime, ref);
    await this.streams.send(reply, (signal) =>
      drafted.around(this.eventsAfter(ref, [seq, index], signal), signal),
    );
  }
}
