import { ExportedTest } from '@handback/contracts';
import { Runtime, type SessionRef } from '@handback/runtime';
import { exportSession } from '@handback/scenarios';
import { Does, Needs } from '@handback/service';
import { Controller, Get, Inject } from '@nestjs/common';
import { SESSION_PATH, SessionParam } from './parameters';

@Controller(SESSION_PATH)
export class ExportController {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  /** It has a scope of its own, since it shows the caller and the metadata too. */
  @Get('test')
  @Needs('session:export')
  @Does('Writes the session as a conversation test', ExportedTest)
  async test(@SessionParam() ref: SessionRef): Promise<ExportedTest> {
    return { success: true, yaml: await exportSession(this.runtime, ref) };
  }
}
