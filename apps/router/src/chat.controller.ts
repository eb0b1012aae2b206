import { ChatReply, ChatRequest, Refusal } from '@handback/contracts';
import { replyOf, Runtime, traceOf, type SessionRef } from '@handback/runtime';
import { Body, Does, Needs, Sender, type Principal } from '@handback/service';
import { Controller, HttpCode, Inject, Post, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Drafted } from './drafted';
import { EventStreams, type ServerEvent } from './event-streams';
import { IdempotencyKey } from './parameters';

@Controller('api/v1/chat')
export class ChatController {
  constructor(
    @Inject(Runtime) private readonly runtime: Runtime,
    @Inject(EventStreams) private readonly streams: EventStreams,
  ) {}

  private refOf(
    { projectId, sessionId }: ChatRequest,
    { key }: Principal,
    idempotencyKey?: string,
  ): SessionRef {
    return sessionId
      ? { projectId, sessionId }
      : this.runtime.sessions.newRef(projectId, key?.id ?? '', idempotencyKey);
  }

  private async turn(
    ref: SessionRef,
    { sessionId, agentId, message, metadata }: ChatRequest,
    { key }: Principal,
    idempotencyKey?: string,
    onAccepted?: (seq: number) => void,
  ): Promise<ChatReply> {
    const record = await this.runtime.sessions.send(
      ref,
      { type: 'message', text: message, metadata },
      { idempotencyKey, opening: sessionId ? undefined : { agentId }, onAccepted },
    );
    const reply = replyOf(ref.sessionId, record);
    if (key) reply.state = record.state;
    if (key?.scopes.includes('session:read')) reply.traceEvents = traceOf(ref.sessionId, record);
    return reply;
  }

  @Post('agent')
  @HttpCode(200)
  @Needs('session:execute', { sessionToken: true })
  @Does('Runs one turn', ChatReply)
  chat(
    @Body(ChatRequest) request: ChatRequest,
    @Sender() sender: Principal,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<ChatReply> {
    return this.turn(this.refOf(request, sender, idempotencyKey), request, sender, idempotencyKey);
  }

  private async *eventsOf(
    { sessionId }: SessionRef,
    answer: Promise<ChatReply>,
  ): AsyncGenerator<ServerEvent> {
    yield { event: 'metadata', data: { sessionId } };
    try {
      yield { event: 'complete', data: await answer };
    } catch (error) {
      if (!(error instanceof Refusal)) this.runtime.log.error({ err: error }, 'A streamed turn failed');
      const { code, message } =
        error instanceof Refusal ? error : new Refusal('INTERNAL_ERROR', 'Something went wrong on our side.');
      yield { event: 'error', data: { error: { code, message } } };
    }
  }

  /** The same turn, with a model's reply shown as it is written. */
  @Post('stream')
  @Needs('session:execute', { sessionToken: true })
  @Does("Runs one turn, and streams a model's reply as it is written", 'text/event-stream')
  async stream(
    @Body(ChatRequest) request: ChatRequest,
    @Sender() sender: Principal,
    @Res() reply: FastifyReply,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<void> {
    const ref = this.refOf(request, sender, idempotencyKey);
    let own: number | undefined;
    const drafted = await Drafted.open(this.runtime, ref, (seq) => seq === own);
    try {
      // The stream opens once the message is accepted, so that a refusal has its own HTTP status.
      const { answer } = await new Promise<{ answer: Promise<ChatReply> }>((resolve, reject) => {
        const answer = this.turn(ref, request, sender, idempotencyKey, (seq) => {
          own = seq;
          resolve({ answer });
        });
        answer.catch(reject);
      });
      await this.streams.send(reply, (signal) => drafted.around(this.eventsOf(ref, answer), signal));
    } finally {
      drafted.close();
    }
  }
}
