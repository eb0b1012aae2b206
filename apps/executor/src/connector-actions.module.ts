import { RunsDue } from '@handback/contracts';
import { dueQueue, Runner } from '@handback/runner';
import { CONNECTOR_ACTION, connectorRun } from '@handback/runtime';
import { parseWith, runnerOf } from '@handback/service';
import { Controller, Inject, Module } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';

@Controller()
class ConnectorActionsController {
  constructor(@Inject(Runner) private readonly actions: Runner<unknown, unknown>) {}

  @EventPattern<string>(dueQueue(CONNECTOR_ACTION))
  onDue(@Payload(parseWith(RunsDue)) { runIds }: RunsDue): Promise<void> {
    return this.actions.claim(runIds);
  }
}

/** Calls escalations' `CONNECTOR_ACTION` tools here, where the tools' credentials are. */
@Module({ controllers: [ConnectorActionsController], providers: [runnerOf(connectorRun)] })
export class ConnectorActionsModule {}
