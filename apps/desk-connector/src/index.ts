import { TRANSFER } from '@handback/contracts';
import { transferRun } from '@handback/runtime';
import { runsOf } from '@handback/service';
import { Module } from '@nestjs/common';
import { Callbacks } from './callbacks';
import { CallbacksController } from './callbacks.controller';
import { DESKS } from './desks';

export { callbackPath } from './desk';
export { problemsOf } from './verify';

/** Carries transfers to their desks, and the desks' callbacks back. */
@Module({
  imports: [runsOf(TRANSFER, (runtime) => transferRun(runtime, DESKS))],
  controllers: [CallbacksController],
  providers: [Callbacks],
})
export class DeskConnectorModule {}
