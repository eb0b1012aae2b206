import { sessionRun } from '@handback/runtime';
import { runnerOf } from '@handback/service';
import { Module } from '@nestjs/common';
import { ConnectorActionsModule } from './connector-actions.module';
import { MemoryModule } from './memory.module';
import { SessionsController } from './sessions.controller';

/** Runs sessions. It is the only writer of their state. */
@Module({
  imports: [ConnectorActionsModule, MemoryModule],
  controllers: [SessionsController],
  providers: [runnerOf(sessionRun)],
})
export class ExecutorModule {}
