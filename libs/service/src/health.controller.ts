import { Refusal } from '@handback/contracts';
import { Runtime } from '@handback/runtime';
import { Controller, Get, Inject } from '@nestjs/common';
import { Open } from './access';
import { Does } from './openapi/declarations';

@Controller('health')
export class HealthController {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  @Get('live')
  @Open('It tells nothing but that the process answers.')
  @Does('Succeeds while the process answers', 'application/json')
  live(): { status: string } {
    return { status: 'live' };
  }

  /** Conversations go on without the broker, so its outage must not take every copy out of service. */
  @Get('ready')
  @Open('It tells nothing but whether the connections are up.')
  @Does('Succeeds while the store is connected, and says whether the broker is', 'application/json')
  ready(): { status: string; broker: 'up' | 'down' } {
    const { store, bus } = this.runtime;
    if (!store.isUp()) throw new Refusal('SERVICE_UNAVAILABLE', 'The store cannot be reached.');
    return { status: 'ready', broker: bus.isUp() ? 'up' : 'down' };
  }
}
