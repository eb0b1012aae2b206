import { delegateRun } from '@handback/runtime';
import { runnerOf } from '@handback/service';
import { Module } from '@nestjs/common';
import { DelegatesController } from './delegates.controller';

/** Runs delegates, on the same engine as sessions. */
@Module({ controllers: [DelegatesController], providers: [runnerOf(delegateRun)] })
export class DelegateWorkerModule {}
