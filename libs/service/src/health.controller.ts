import { Refusal } from '@handback/contracts';
import { Runtime } from '@handback/runtime';
import { Controller, Get, Inject, Query } from '@nestjs/common';
import { z } from 'zod';
import { Open } from './access';
import { Does } from './openapi/declarations';

/** Conversations go on without the broker, so a load balancer may leave it out. */
const ReadyQuery = z.object({ broker: z.literal('optional').optional() });

@Controller('health')
export class HealthController {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  @Get('live')
  @Open('It tells nothing but that the process answers.')
  @Does('Succeeds while the process answers', 'application/json')
  live(): { status: string } {
    return { status: 'live' };
  }

  @Get('ready')
  @Open('It tells nothing but whether the connections are up.')
  @Does('Succeeds while the store and the broker are connected', 'application/json')
  ready(@Query({ schema: ReadyQuery }) { broker }: z.infer<typeof ReadyQuery>): { status: string } {
    const { store, bus } = this.runtime;
    if (!store.isUp() || (!bus.isUp() && broker !== 'optional'))
      throw new Refusal('SERVICE_UNAVAILABLE', `The ${store.isUp() ? 'broker' : 'store'} cannot be reached.`);
    return { status: 'ready' };
  }
}
