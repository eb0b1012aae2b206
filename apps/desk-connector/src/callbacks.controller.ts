import { Does, Open, Param } from '@handback/service';
import { Controller, HttpCode, Inject, Post, Req, type RawBodyRequest } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Callbacks } from './callbacks';

@Controller('desks')
export class CallbacksController {
  constructor(@Inject(Callbacks) private readonly callbacks: Callbacks) {}

  @Post(':projectId/:connection')
  @HttpCode(200)
  @Open("A callback is checked against its connection's secret, on the raw body, before it has any effect.")
  @Does("Takes a desk's signed callback", 'application/json')
  take(
    @Param('projectId') projectId: string,
    @Param('connection') connection: string,
    @Req() { headers, rawBody: raw = Buffer.alloc(0), body }: RawBodyRequest<FastifyRequest>,
  ): Promise<object> {
    return this.callbacks.take(projectId, connection, { headers, raw, body, now: Date.now() });
  }
}
