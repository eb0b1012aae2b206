import { Refusal } from '@handback/contracts';
import { Controller, Get, Inject, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Needs, Sender, type Principal } from '../access';
import { Limits } from '../limits';
import { Does } from '../openapi/declarations';
import { Metrics } from './metrics';

@Controller()
export class MetricsController {
  constructor(
    @Inject(Metrics) private readonly metrics: Metrics,
    @Inject(Limits) private readonly limits: Limits,
  ) {}

  @Get('metrics')
  @Needs('metrics:read')
  @Does("Gives this process's metrics, for Prometheus", 'text/plain')
  async read(@Sender() { key }: Principal, @Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    if (!key?.projects.includes('*'))
      throw new Refusal('FORBIDDEN', 'Metrics cover every project, so the key must too.');
    void reply.type(this.metrics.registry.contentType);
    return this.metrics.text(this.limits.eventStreams);
  }
}
