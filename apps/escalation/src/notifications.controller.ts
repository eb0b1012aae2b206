import { RunsDue } from '@handback/contracts';
import { dueQueue, Runner } from '@handback/runner';
import { NOTIFICATION } from '@handback/runtime';
import { parseWith } from '@handback/service';
import { Controller, Inject } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';

@Controller()
export class NotificationsController {
  constructor(@Inject(Runner) private readonly notifications: Runner<unknown, unknown>) {}

  @EventPattern<string>(dueQueue(NOTIFICATION))
  onDue(@Payload(parseWith(RunsDue)) { runIds }: RunsDue): Promise<void> {
    return this.notifications.claim(runIds);
  }
}
