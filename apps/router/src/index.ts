import { Module } from '@nestjs/common';
import { ChatController } from './chat.controller';
import { EventStreams } from './event-streams';
import { EventsController } from './events.controller';
import { SessionsController } from './sessions.controller';
import { TranscriptsController } from './transcripts.controller';

/** The HTTP edge: it authenticates, validates, routes each input to its session and streams the replies. */
@Module({
  controllers: [ChatController, SessionsController, EventsController, TranscriptsController],
  providers: [EventStreams],
})
export class RouterModule {}
