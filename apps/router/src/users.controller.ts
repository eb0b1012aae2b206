import { ErasedUser, Success, UserId } from '@handback/contracts';
import { eraseUser, forgetUser, Runtime } from '@handback/runtime';
import { Does, Needs, Param } from '@handback/service';
import { Controller, Delete, Inject } from '@nestjs/common';
import { PROJECT_PATH, ProjectParam } from './parameters';

@Controller(`${PROJECT_PATH}/users/:userId`)
export class UsersController {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  @Delete()
  @Needs('session:delete')
  @Does("Erases a user's sessions and memory", ErasedUser)
  async erase(
    @ProjectParam() projectId: string,
    @Param('userId', UserId) userId: string,
  ): Promise<ErasedUser> {
    await this.runtime.projects.current(projectId);
    return { success: true, sessions: await eraseUser(this.runtime, projectId, userId) };
  }

  @Delete('memory')
  @Needs('session:delete')
  @Does('Erases what agents remember about a user', Success)
  async forget(@ProjectParam() projectId: string, @Param('userId', UserId) userId: string): Promise<Success> {
    await this.runtime.projects.current(projectId);
    await forgetUser(this.runtime, projectId, userId);
    return { success: true };
  }
}
