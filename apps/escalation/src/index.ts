import { notificationRun } from '@handback/runtime';
import { runnerOf } from '@handback/service';
import { Module } from '@nestjs/common';
import { NotificationsController } from './notifications.controller';
import { SlaJobs } from './sla-jobs';

/** Wakes sessions for their tasks' service levels, and tells other systems what happened to the tasks. */
@Module({ controllers: [NotificationsController], providers: [SlaJobs, runnerOf(notificationRun)] })
export class EscalationModule {}
