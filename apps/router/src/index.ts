import { Module } from '@nestjs/common';
import { ChatController } from './chat.controller';
import { DeskController } from './desk.controller';
import { EscalationController } from './escalation.controller';
import { EventStreams } from './event-streams';
import { EventsController } from './events.controller';
import { RemoteCallbacksController } from './remote-callbacks.controller';
import { SessionsController } from './sessions.controller';
import { SlaController } from './sla.controller';
import { TasksController } from './tasks.controller';
import { TranscriptsController } from './transcripts.controller';

/** The HTTP edge: it authenticates, validates, routes each input to its session and streams the replies. */
@Module({
  controllers: [
    ChatController,
    SessionsController,
    EscalationController,
    TasksController,
    SlaController,
    DeskController,
    EventsController,
    TranscriptsController,
    RemoteCallbacksController,
  ],
  providers: [EventStreams],
})
export class RouterModule {}
