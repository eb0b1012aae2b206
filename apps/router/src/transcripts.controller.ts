import { Refusal, SessionId, Transcript } from '@handback/contracts';
import { Runtime } from '@handback/runtime';
import { Does, mayUse, Needs, Param, Sender, type Principal } from '@handback/service';
import { Controller, Get, Inject } from '@nestjs/common';

@Controller('api/v1/sessions')
export class TranscriptsController {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  /** The path names no project, so the session is looked for in each one that the key may use. */
  @Get(':sessionId/transcripts')
  @Needs('session:read')
  @Does('Gives the transcript of a session in any project of the key', Transcript)
  async transcript(
    @Param('sessionId', SessionId) sessionId: string,
    @Sender() { key }: Principal,
  ): Promise<Transcript> {
    const { projects, archive } = this.runtime;
    for (const projectId of await projects.ids()) {
      const ref = { projectId, sessionId };
      if (key && mayUse(key, projectId) && (await archive.find(ref)))
        return { success: true, messages: (await archive.detail(ref)).messages };
    }
    throw new Refusal('NOT_FOUND', 'Session not found');
  }
}
