import { RunsDue } from '@handback/contracts';
import { dueQueue, Runner } from '@handback/runner';
import { DELEGATE, type Assignment } from '@handback/runtime';
import { parseWith } from '@handback/service';
import { Controller, Inject } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';

@Controller()
export class DelegatesController {
  constructor(@Inject(Runner) private readonly delegates: Runner<never, Assignment>) {}

  @EventPattern<string>(dueQueue(DELEGATE))
  onDue(@Payload(parseWith(RunsDue)) { runIds }: RunsDue): Promise<void> {
    return this.delegates.claim(runIds);
  }
}
