import {
  CreatedSession,
  NewSession,
  SessionList,
  SessionQuery,
  SessionReply,
  Success,
  TraceList,
  TraceQuery,
  Transcript,
} from '@handback/contracts';
import { Runtime, summaryOf, type SessionRef } from '@handback/runtime';
import { Body, Does, Needs, Query, Sender, type Principal } from '@handback/service';
import { Controller, Delete, Get, HttpCode, Inject, Post } from '@nestjs/common';
import { createSession } from './create-session';
import { IdempotencyKey, PROJECT_PATH, ProjectParam, SessionParam } from './parameters';

@Controller(`${PROJECT_PATH}/sessions`)
export class SessionsController {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  @Post()
  @HttpCode(200)
  @Needs('session:execute')
  @Does('Opens a session, and gives its token', CreatedSession)
  create(
    @ProjectParam() projectId: string,
    @Body(NewSession.default({})) opening: NewSession,
    @Sender() { key }: Principal,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<CreatedSession> {
    const ref = this.runtime.sessions.newRef(projectId, key?.id ?? '', idempotencyKey);
    return createSession(this.runtime, ref, opening, idempotencyKey);
  }

  @Get()
  @Needs('session:read')
  @Does('Lists sessions, newest first', SessionList)
  async list(
    @ProjectParam() projectId: string,
    @Query(SessionQuery) query: SessionQuery,
  ): Promise<SessionList> {
    await this.runtime.projects.current(projectId);
    const { total, sessions } = await this.runtime.archive.list(projectId, query);
    const pagination = { total, offset: query.offset, limit: query.limit };
    return { success: true, ...pagination, pagination, sessions };
  }

  @Get(':sessionId')
  @Needs('session:read')
  @Does("Gives a session, with its messages and each agent's values", SessionReply)
  async get(@SessionParam() ref: SessionRef): Promise<SessionReply> {
    return { success: true, session: await this.runtime.archive.detail(ref) };
  }

  @Get(':sessionId/messages')
  @Needs('session:read', { sessionToken: true })
  @Does('Gives the transcript', Transcript)
  async messages(@SessionParam() ref: SessionRef): Promise<Transcript> {
    return { success: true, messages: (await this.runtime.archive.detail(ref)).messages };
  }

  @Get(':sessionId/traces')
  @Needs('session:read')
  @Does('Lists trace events', TraceList)
  async traces(
    @SessionParam() ref: SessionRef,
    @Query(TraceQuery) { eventType, decisionKind, include }: TraceQuery,
  ): Promise<TraceList> {
    const { archive } = this.runtime;
    const traces = (await archive.trace(ref)).filter(
      ({ type, data }) =>
        (eventType ?? type) === type && (decisionKind ?? data['decisionKind']) === data['decisionKind'],
    );
    return {
      success: true,
      total: traces.length,
      traces,
      metrics: include && summaryOf(await archive.stored(ref)),
    };
  }

  @Post(':sessionId/reset')
  @HttpCode(200)
  @Needs('session:execute')
  @Does('Starts again with the first agent', SessionReply)
  async reset(
    @SessionParam() ref: SessionRef,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<SessionReply> {
    await this.runtime.sessions.send(ref, { type: 'reset' }, { idempotencyKey });
    return this.get(ref);
  }

  @Delete(':sessionId')
  @Needs('session:delete')
  @Does('Erases the session and all that belongs to it', Success)
  async erase(@SessionParam() ref: SessionRef): Promise<Success> {
    await this.runtime.sessions.erase(ref);
    return { success: true };
  }
}
