import { DELEGATE, delegateRun } from '@handback/runtime';
import { runsOf } from '@handback/service';
import { Module } from '@nestjs/common';

/** Runs delegates, on the same engine as sessions. */
@Module({ imports: [runsOf(DELEGATE, delegateRun)] })
export class DelegateWorkerModule {}
