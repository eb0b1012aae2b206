import type { Readable } from 'node:stream';
import { ExportQuery, SlaQuery, SlaReply, StandingQuery, TaskList } from '@handback/contracts';
import { Runtime, slaFigures, tasksCsv } from '@handback/runtime';
import { Does, Needs, Query } from '@handback/service';
import { Controller, Get, Inject, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { pageOf, PROJECT_PATH, ProjectParam } from './parameters';

@Controller(`${PROJECT_PATH}/sla`)
export class SlaController {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  @Get()
  @Needs('sla:read')
  @Does('Gives the service-level figures of a period', SlaReply)
  async figures(@ProjectParam() projectId: string, @Query(SlaQuery) query: SlaQuery): Promise<SlaReply> {
    await this.runtime.projects.current(projectId);
    return { success: true, data: await slaFigures(this.runtime, projectId, query) };
  }

  @Get('tasks')
  @Needs('task:read')
  @Does('Lists the open tasks that are at risk or breached', TaskList)
  async tasks(
    @ProjectParam() projectId: string,
    @Query(StandingQuery) query: StandingQuery,
  ): Promise<TaskList> {
    await this.runtime.projects.current(projectId);
    const { total, data } = await this.runtime.inbox.byStanding(projectId, query);
    return { ...pageOf(total, query), data };
  }

  @Get('tasks.csv')
  @Needs('task:read')
  @Does('Exports tasks', 'text/csv')
  async csv(
    @ProjectParam() projectId: string,
    @Query(ExportQuery) query: ExportQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Readable> {
    await this.runtime.projects.current(projectId);
    void reply
      .type('text/csv; charset=utf-8')
      .header('content-disposition', 'attachment; filename="tasks.csv"');
    return tasksCsv(this.runtime, projectId, query);
  }
}
