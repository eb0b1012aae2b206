import { GraphQuery, GraphReply, Me, SearchQuery, SearchReply, type ApiKey } from '@handback/contracts';
import { graphOf } from '@handback/language';
import { Runtime, searchSessions } from '@handback/runtime';
import { Does, mayUse, Needs, NeedsAnyKey, Query, Sender } from '@handback/service';
import { Controller, Get, Inject } from '@nestjs/common';
import { PROJECT_PATH, ProjectParam } from './parameters';

@Controller()
export class ProjectsController {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  @Get('api/me')
  @NeedsAnyKey()
  @Does("Gives the key's name, scopes and projects", Me)
  async me(@Sender() { key }: { key: ApiKey }): Promise<Me> {
    const { id, name, scopes } = key;
    const projects = (await this.runtime.projects.ids()).filter((each) => mayUse(key, each));
    return { success: true, key: { id, name, scopes }, projects };
  }

  @Get(`${PROJECT_PATH}/graph`)
  @Needs('project:read')
  @Does("Gives a project's agents, routes and return paths", GraphReply)
  async graph(@ProjectParam() projectId: string, @Query(GraphQuery) query: GraphQuery): Promise<GraphReply> {
    const { projects } = this.runtime;
    const version = query.version ?? (await projects.current(projectId));
    return { success: true, version, graph: graphOf(await projects.program(projectId, version)) };
  }

  @Get(`${PROJECT_PATH}/search`)
  @Needs('session:read')
  @Does('Finds sessions by id, by caller or by what was said', SearchReply)
  async search(
    @ProjectParam() projectId: string,
    @Query(SearchQuery) query: SearchQuery,
  ): Promise<SearchReply> {
    await this.runtime.projects.current(projectId);
    return { success: true, ...(await searchSessions(this.runtime, projectId, query)) };
  }
}
