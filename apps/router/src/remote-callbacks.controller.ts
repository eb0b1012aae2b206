import { Refusal } from '@handback/contracts';
import { textOf, valueAt, type Value } from '@handback/language';
import { isCallbackToken, REMOTE_CALLBACKS, Runtime } from '@handback/runtime';
import { Does, Open, Param } from '@handback/service';
import { Controller, HttpCode, Inject, Post, Req, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';

/** Where a push notification holds the task's state: in an update or a whole task, and in protocol 0.3. */
const STATE_PATHS = [['statusUpdate'], ['task'], []].map((path) => [...path, 'status', 'state']);

/** Progress and artifacts need no turn. They are read with the task, once it has ended or asks for something. */
const isNews = (body: Value): boolean =>
  STATE_PATHS.some((path) => !/^$|working|submitted/i.test(textOf(valueAt(body, path))));

@Controller(REMOTE_CALLBACKS)
export class RemoteCallbacksController implements OnModuleInit {
  constructor(
    @Inject(Runtime) private readonly runtime: Runtime,
    @Inject(HttpAdapterHost) private readonly host: HttpAdapterHost,
  ) {}

  onModuleInit(): void {
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();
    fastify.addContentTypeParser(
      'application/a2a+json',
      { parseAs: 'string' },
      fastify.getDefaultJsonParser('remove', 'remove'),
    );
  }

  @Post(':projectId/:sessionId/:ticket')
  @HttpCode(204)
  @Open('A callback carries a token that was signed for its own handoff.')
  @Does("Takes a remote agent's push notification")
  async take(
    @Param('projectId') projectId: string,
    @Param('sessionId') sessionId: string,
    @Param('ticket') ticket: string,
    @Req() { headers, body }: FastifyRequest,
  ): Promise<void> {
    const ref = { projectId, sessionId };
    const token = headers['x-a2a-notification-token'] ?? headers.authorization?.replace(/^Bearer /i, '');
    if (!isCallbackToken(this.runtime.vault, ref, ticket, String(token)))
      throw new Refusal('UNAUTHORIZED', 'The callback token is missing or wrong.');
    if (isNews(body as Value)) await this.runtime.sessions.send(ref, { type: 'remote_callback', ticket });
  }
}
