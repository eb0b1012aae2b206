import { NOTIFICATION, notificationRun } from '@handback/runtime';
import { runsOf } from '@handback/service';
import { Module } from '@nestjs/common';
import { SlaJobs } from './sla-jobs';

/** Wakes sessions for their tasks' service levels, and tells other systems what happened to the tasks. */
@Module({ imports: [runsOf(NOTIFICATION, notificationRun)], providers: [SlaJobs] })
export class EscalationModule {}
