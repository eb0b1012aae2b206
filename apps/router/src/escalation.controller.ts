import {
  ResolveRequest,
  type EscalationReply,
  type RecordedResolution,
  type ResolveReply,
} from '@handback/contracts';
import { Runtime, type SessionRef } from '@handback/runtime';
import { Needs, Sender, type Principal } from '@handback/service';
import { Body, Controller, Get, HttpCode, Inject, Post } from '@nestjs/common';
import { IdempotencyKey, SESSION_PATH, SessionParam } from './parameters';

@Controller(`${SESSION_PATH}/escalation`)
export class EscalationController {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  @Get()
  @Needs('session:read')
  async get(@SessionParam() ref: SessionRef): Promise<EscalationReply> {
    return { success: true, data: await this.runtime.inbox.escalation(ref) };
  }

  @Post('resolve')
  @HttpCode(200)
  @Needs('session:execute')
  async resolve(
    @SessionParam() ref: SessionRef,
    @Body({ schema: ResolveRequest }) { taskId, ...request }: ResolveRequest,
    @Sender() { key }: Principal,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<ResolveReply> {
    const command = { type: 'resolve', ...request, source: 'api', keyId: key?.id } as const;
    const { id, status, resolution } = await this.runtime.inbox.command(ref, taskId, command, idempotencyKey);
    const { action, target, applied } = resolution as RecordedResolution;
    return { success: true, data: { taskId: id, status, action, target, applied } };
  }
}
