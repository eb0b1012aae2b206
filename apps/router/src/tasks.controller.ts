import {
  AnswerRequest,
  AssignRequest,
  CancelRequest,
  ClaimRequest,
  Refusal,
  sessionOfTask,
  TaskId,
  TaskList,
  TaskQuery,
  TaskReply,
} from '@handback/contracts';
import type { TaskCommand } from '@handback/engine';
import { Runtime } from '@handback/runtime';
import { Body, Does, Needs, Param, Query, Sender, type Principal } from '@handback/service';
import { Controller, Get, HttpCode, Inject, Post } from '@nestjs/common';
import { IdempotencyKey, pageOf, PROJECT_PATH, ProjectParam } from './parameters';

@Controller(`${PROJECT_PATH}/human-tasks`)
export class TasksController {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  private async carryOut(
    projectId: string,
    taskId: string,
    command: TaskCommand,
    idempotencyKey?: string,
  ): Promise<TaskReply> {
    const ref = { projectId, sessionId: sessionOfTask(known(taskId)) };
    return { success: true, data: await this.runtime.inbox.command(ref, taskId, command, idempotencyKey) };
  }

  @Get()
  @Needs('task:read')
  @Does('Lists tasks, the most urgent first', TaskList)
  async list(@ProjectParam() projectId: string, @Query(TaskQuery) query: TaskQuery): Promise<TaskList> {
    await this.runtime.projects.current(projectId);
    const { total, ...page } = await this.runtime.inbox.tasks(projectId, query);
    return { ...pageOf(total, query), ...page };
  }

  @Get(':taskId')
  @Needs('task:read')
  @Does('Gives a task', TaskReply)
  async get(@ProjectParam() projectId: string, @Param('taskId') taskId: string): Promise<TaskReply> {
    return { success: true, data: await this.runtime.inbox.task(projectId, known(taskId)) };
  }

  @Post(':taskId/claim')
  @HttpCode(200)
  @Needs('task:write')
  @Does('Claims a task', TaskReply)
  claim(
    @ProjectParam() projectId: string,
    @Param('taskId') taskId: string,
    @Body(ClaimRequest) request: ClaimRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<TaskReply> {
    return this.carryOut(projectId, taskId, { type: 'claim', ...request }, idempotencyKey);
  }

  @Post(':taskId/assign')
  @HttpCode(200)
  @Needs('task:write')
  @Does('Assigns a task to a person or a team', TaskReply)
  assign(
    @ProjectParam() projectId: string,
    @Param('taskId') taskId: string,
    @Body(AssignRequest) request: AssignRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<TaskReply> {
    return this.carryOut(projectId, taskId, { type: 'assign', ...request }, idempotencyKey);
  }

  @Post(':taskId/resolve')
  @HttpCode(200)
  @Needs('session:execute')
  @Does('Answers a task', TaskReply)
  resolve(
    @ProjectParam() projectId: string,
    @Param('taskId') taskId: string,
    @Body(AnswerRequest) { apply, ...resolution }: AnswerRequest,
    @Sender() { key }: Principal,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<TaskReply> {
    const command = { type: 'resolve', resolution, apply, source: 'inbox', keyId: key?.id } as const;
    return this.carryOut(projectId, taskId, command, idempotencyKey);
  }

  @Post(':taskId/cancel')
  @HttpCode(200)
  @Needs('task:write')
  @Does('Cancels a task', TaskReply)
  cancel(
    @ProjectParam() projectId: string,
    @Param('taskId') taskId: string,
    @Body(CancelRequest.default({})) request: CancelRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<TaskReply> {
    return this.carryOut(projectId, taskId, { type: 'cancel', ...request }, idempotencyKey);
  }
}

/** Task ids are opaque to callers, so one of another shape is simply not found. */
function known(taskId: string): string {
  if (!TaskId.safeParse(taskId).success) throw new Refusal('NOT_FOUND', 'Task not found');
  return taskId;
}
