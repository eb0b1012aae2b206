import { CreatedSession, MINUTE, Refusal, WidgetStart } from '@handback/contracts';
import { Runtime } from '@handback/runtime';
import { Body, Does, HeaderParam, Limits, Open } from '@handback/service';
import { Controller, HttpCode, Inject, Ip, Post } from '@nestjs/common';
import { z } from 'zod';
import { createSession } from './create-session';
import { PROJECT_PATH, ProjectParam } from './parameters';

const STARTS = { what: 'new conversations a minute from one address', periodMs: MINUTE, burstMs: MINUTE };

@Controller(`${PROJECT_PATH}/widget`)
export class WidgetController {
  constructor(
    @Inject(Runtime) private readonly runtime: Runtime,
    @Inject(Limits) private readonly limits: Limits,
  ) {}

  /** It ignores `Idempotency-Key`: with no sender to tell apart, a guessed one would give away another's token. */
  @Post('sessions')
  @HttpCode(200)
  @Open('It works only from an origin that the project lists, and the session knows nothing of its caller.')
  @Does('Opens a session for an anonymous visitor, and gives its token', CreatedSession)
  async start(
    @ProjectParam() projectId: string,
    @Body(WidgetStart.default({})) { locale }: WidgetStart,
    @Ip() address: string,
    @HeaderParam('Origin', z.string()) origin = '',
  ): Promise<CreatedSession> {
    const { projects, sessions } = this.runtime;
    // A stranger is not told which projects exist.
    const version = await projects.current(projectId).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });
    const widget = version ? (await projects.program(projectId, version)).settings.widget : undefined;
    if (!widget?.origins.includes(origin))
      throw new Refusal(
        'FORBIDDEN',
        `No project ${projectId} lists the origin "${origin}" in widget.origins.`,
      );
    this.limits.pace(`${projectId} ${address}`, widget.starts_per_minute, STARTS);
    return createSession(this.runtime, sessions.newRef(projectId, ''), {
      locale,
      caller: { channel: 'widget' },
    });
  }
}
