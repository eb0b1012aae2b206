import { transferRun } from '@handback/runtime';
import { runnerOf } from '@handback/service';
import { Module } from '@nestjs/common';
import { Callbacks } from './callbacks';
import { CallbacksController } from './callbacks.controller';
import { DESKS } from './desks';
import { TransfersController } from './transfers.controller';

export { callbackPath } from './desk';
export { problemsOf } from './verify';

/** Carries transfers to their desks, and the desks' callbacks back. */
@Module({
  controllers: [TransfersController, CallbacksController],
  providers: [Callbacks, runnerOf((runtime) => transferRun(runtime, DESKS))],
})
export class DeskConnectorModule {}
