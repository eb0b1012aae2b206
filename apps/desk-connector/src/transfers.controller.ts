import { RunsDue, TRANSFER } from '@handback/contracts';
import { dueQueue, Runner } from '@handback/runner';
import { parseWith } from '@handback/service';
import { Controller, Inject } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';

@Controller()
export class TransfersController {
  constructor(@Inject(Runner) private readonly transfers: Runner<unknown, unknown>) {}

  @EventPattern<string>(dueQueue(TRANSFER))
  onDue(@Payload(parseWith(RunsDue)) { runIds }: RunsDue): Promise<void> {
    return this.transfers.claim(runIds);
  }
}
