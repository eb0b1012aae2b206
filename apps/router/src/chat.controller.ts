import { ChatRequest, type ChatReply } from '@handback/contracts';
import { replyOf, Runtime, traceOf } from '@handback/runtime';
import { Needs, Sender, type Principal } from '@handback/service';
import { Body, Controller, HttpCode, Inject, Post } from '@nestjs/common';
import { IdempotencyKey } from './parameters';

@Controller('api/v1/chat')
export class ChatController {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  @Post('agent')
  @HttpCode(200)
  @Needs('session:execute', { sessionToken: true })
  async chat(
    @Body({ schema: ChatRequest }) request: ChatRequest,
    @Sender() { key }: Principal,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<ChatReply> {
    const { sessions } = this.runtime;
    const { projectId, sessionId, agentId, message, metadata } = request;
    const ref = sessionId
      ? { projectId, sessionId }
      : sessions.newRef(projectId, key?.id ?? '', idempotencyKey);
    const record = await sessions.send(
      ref,
      { type: 'message', text: message, metadata },
      { idempotencyKey, opening: sessionId ? undefined : { agentId } },
    );
    const reply = replyOf(ref.sessionId, record);
    if (key) reply.state = record.state;
    if (key?.scopes.includes('session:read')) reply.traceEvents = traceOf(ref.sessionId, record);
    return reply;
  }
}
