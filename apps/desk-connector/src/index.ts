import { transferRun } from '@handback/runtime';
import { runnerOf } from '@handback/service';
import { Module } from '@nestjs/common';
import { TransfersController } from './transfers.controller';

/** Carries transfers to their desks, and the desks' callbacks back. */
@Module({ controllers: [TransfersController], providers: [runnerOf(transferRun)] })
export class DeskConnectorModule {}
