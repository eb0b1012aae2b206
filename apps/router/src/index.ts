import { Module } from '@nestjs/common';
import { ChatController } from './chat.controller';
import { ConsoleController } from './console.controller';
import { CrossOrigin } from './cross-origin';
import { DeskController } from './desk.controller';
import { EscalationController } from './escalation.controller';
import { EventStreams } from './event-streams';
import { ExportController } from './export.controller';
import { EventsController } from './events.controller';
import { ProjectsController } from './projects.controller';
import { RemoteCallbacksController } from './remote-callbacks.controller';
import { SessionsController } from './sessions.controller';
import { SlaController } from './sla.controller';
import { TasksController } from './tasks.controller';
import { TranscriptsController } from './transcripts.controller';
import { UsersController } from './users.controller';
import { WidgetController } from './widget.controller';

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
    ExportController,
    TranscriptsController,
    UsersController,
    RemoteCallbacksController,
    ProjectsController,
    WidgetController,
    ConsoleController,
  ],
  providers: [EventStreams, CrossOrigin],
})
export class RouterModule {}
