import {
  DeskDisconnectRequest,
  DeskMessageRequest,
  DeskTakeRequest,
  Success,
  SurveyRequest,
  TransferList,
  TransferQuery,
  TransferReply,
  WrapUpRequest,
  type DeskEvent,
  type TransferRecord,
} from '@handback/contracts';
import { Runtime, type SessionRef } from '@handback/runtime';
import { Body, Does, Needs, Query } from '@handback/service';
import { Controller, Get, HttpCode, Inject, Post } from '@nestjs/common';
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
  @Does('Lists the transfers that wait or are with a person', TransferList)
  async list(
    @ProjectParam() projectId: string,
    @Query(TransferQuery) query: TransferQuery,
  ): Promise<TransferList> {
    await this.runtime.projects.current(projectId);
    const { total, data } = await this.runtime.inbox.transfers(projectId, query);
    return { ...pageOf(total, query), data };
  }

  @Post(`${DESK}/take`)
  @HttpCode(200)
  @Needs('desk:write')
  @Does('Takes a transfer at the built-in desk', TransferReply)
  take(
    @SessionParam() ref: SessionRef,
    @Body(DeskTakeRequest) request: DeskTakeRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<TransferReply> {
    return this.tell(ref, { type: 'joined', ...request }, idempotencyKey);
  }

  @Post(`${DESK}/messages`)
  @HttpCode(200)
  @Needs('desk:write')
  @Does("Sends the person's message to the customer", TransferReply)
  say(
    @SessionParam() ref: SessionRef,
    @Body(DeskMessageRequest) request: DeskMessageRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<TransferReply> {
    return this.tell(ref, { type: 'said', ...request }, idempotencyKey);
  }

  @Post(`${DESK}/disconnect`)
  @HttpCode(200)
  @Needs('desk:write')
  @Does('Finishes a transfer', TransferReply)
  disconnect(
    @SessionParam() ref: SessionRef,
    @Body(DeskDisconnectRequest) request: DeskDisconnectRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<TransferReply> {
    return this.tell(ref, { type: 'finished', ...request }, idempotencyKey);
  }

  @Post(`${DESK}/wrap-up`)
  @HttpCode(200)
  @Needs('desk:write')
  @Does("Records a finished transfer's wrap-up", TransferReply)
  wrapUp(
    @SessionParam() ref: SessionRef,
    @Body(WrapUpRequest) request: WrapUpRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<TransferReply> {
    return this.tell(ref, { type: 'wrap_up', ...request }, idempotencyKey);
  }

  /** The customer may send this, so the reply tells nothing of the transfer. */
  @Post(`${DESK}/survey`)
  @HttpCode(200)
  @Needs('session:execute', { sessionToken: true })
  @Does("Records the customer's answer to the survey", Success)
  async survey(
    @SessionParam() ref: SessionRef,
    @Body(SurveyRequest) request: SurveyRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<Success> {
    await this.tell(ref, { type: 'survey', ...request }, idempotencyKey);
    return { success: true };
  }
}
