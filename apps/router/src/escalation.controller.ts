import { EscalationReply, ResolveReply, ResolveRequest, type RecordedResolution } from '@handback/contracts';
import { Runtime, type SessionRef } from '@handback/runtime';
import { Body, Does, Needs, Sender, type Principal } from '@handback/service';
import { Controller, Get, HttpCode, Inject, Post } from '@nestjs/common';
import { IdempotencyKey, SESSION_PATH, SessionParam } from './parameters';

@Controller(`${SESSION_PATH}/escalation`)
export class EscalationController {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  @Get()
  @Needs('session:read')
  @Does("Gives the session's latest task", EscalationReply)
  async get(@SessionParam() ref: SessionRef): Promise<EscalationReply> {
    return { success: true, data: await this.runtime.inbox.escalation(ref) };
  }

  @Post('resolve')
  @HttpCode(200)
  @Needs('session:execute')
  @Does("Answers the session's task", ResolveReply)
  async resolve(
    @SessionParam() ref: SessionRef,
    @Body(ResolveRequest) { taskId, ...request }: ResolveRequest,
    @Sender() { key }: Principal,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<ResolveReply> {
    const command = { type: 'resolve', ...request, source: 'api', keyId: key?.id } as const;
    const { id, status, resolution } = await this.runtime.inbox.command(ref, taskId, command, idempotencyKey);
    const { action, target, applied } = resolution as RecordedResolution;
    return { success: true, data: { taskId: id, status, action, target, applied } };
  }
}
