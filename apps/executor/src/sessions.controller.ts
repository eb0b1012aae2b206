import { RunsDue } from '@handback/contracts';
import { dueQueue, Runner } from '@handback/runner';
import { SESSION, type Envelope, type StoredSession } from '@handback/runtime';
import { parseWith } from '@handback/service';
import { Controller, Inject } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';

@Controller()
export class SessionsController {
  constructor(@Inject(Runner) private readonly sessions: Runner<StoredSession, Envelope>) {}

  @EventPattern<string>(dueQueue(SESSION))
  onDue(@Payload(parseWith(RunsDue)) { runIds }: RunsDue): Promise<void> {
    return this.sessions.claim(runIds);
  }
}
