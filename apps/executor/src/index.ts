import { CONNECTOR_ACTION, connectorRun, MEMORY, memoryRun, SESSION, sessionRun } from '@handback/runtime';
import { runsOf } from '@handback/service';
import { Module } from '@nestjs/common';

/** Runs sessions, and is the only writer of their state and of memory. It has the tools' credentials, so it calls connector actions too. */
@Module({
  imports: [runsOf(SESSION, sessionRun), runsOf(MEMORY, memoryRun), runsOf(CONNECTOR_ACTION, connectorRun)],
})
export class ExecutorModule {}
