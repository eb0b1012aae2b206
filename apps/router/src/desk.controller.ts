import {
  DeskDisconnectRequest,
  DeskMessageRequest,
  DeskTakeRequest,
  SurveyRequest,
  TransferQuery,
  WrapUpRequest,
  type DeskEvent,
  type Success,
  type TransferList,
  type TransferRecord,
  type TransferReply,
} from '@handback/contracts';
import { Runtime, type SessionRef } from '@handback/runtime';
import { Needs } from '@handback/service';
import { Body, Controller, Get, HttpCode, Inject, Post, Query } from '@nestjs/common';
import { IdempotencyKey, pageOf, PROJECT_PATH, ProjectParam, SessionParam } from './parameters';

const DESK = 'sessions/:sessionId/desk';

/** The built-in desk. */
@Controller(PROJECT_PATH)
export class DeskController {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  private async tell(
    ref: SessionRef,
    { transferId, ...event }: DeskEvent & { transferId?: string },
    idempotencyKey?: string,
  ): Promise<TransferReply> {
    const input = { type: 'desk', transferId, event, direct: true } as const;
    const { answer } = await this.runtime.sessions.send(ref, input, { idempotencyKey });
    return { success: true, data: (answer as { data: TransferRecord }).data };
  }

  @Get('transfers')
  @Needs('task:read')
  async list(
    @ProjectParam() projectId: string,
    @Query({ schema: TransferQuery }) query: TransferQuery,
  ): Promise<TransferList> {
    await this.runtime.projects.current(projectId);
    const { total, data } = await this.runtime.inbox.transfers(projectId, query);
    return { ...pageOf(total, query), data };
  }

  @Post(`${DESK}/take`)
  @HttpCode(200)
  @Needs('desk:write')
  take(
    @SessionParam() ref: SessionRef,
    @Body({ schema: DeskTakeRequest }) request: DeskTakeRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<TransferReply> {
    return this.tell(ref, { type: 'joined', ...request }, idempotencyKey);
  }

  @Post(`${DESK}/messages`)
  @HttpCode(200)
  @Needs('desk:write')
  say(
    @SessionParam() ref: SessionRef,
    @Body({ schema: DeskMessageRequest }) request: DeskMessageRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<TransferReply> {
    return this.tell(ref, { type: 'said', ...request }, idempotencyKey);
  }

  @Post(`${DESK}/disconnect`)
  @HttpCode(200)
  @Needs('desk:write')
  disconnect(
    @SessionParam() ref: SessionRef,
    @Body({ schema: DeskDisconnectRequest }) request: DeskDisconnectRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<TransferReply> {
    return this.tell(ref, { type: 'finished', ...request }, idempotencyKey);
  }

  @Post(`${DESK}/wrap-up`)
  @HttpCode(200)
  @Needs('desk:write')
  wrapUp(
    @SessionParam() ref: SessionRef,
    @Body({ schema: WrapUpRequest }) request: WrapUpRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<TransferReply> {
    return this.tell(ref, { type: 'wrap_up', ...request }, idempotencyKey);
  }

  /** The customer may send this, so the reply tells nothing of the transfer. */
  @Post(`${DESK}/survey`)
  @HttpCode(200)
  @Needs('session:execute', { sessionToken: true })
  async survey(
    @SessionParam() ref: SessionRef,
    @Body({ schema: SurveyRequest }) request: SurveyRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<Success> {
    await this.tell(ref, { type: 'survey', ...request }, idempotencyKey);
    return { success: true };
  }
}
