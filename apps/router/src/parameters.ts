import { ProjectId, Refusal, SessionId, type Page, type Paging } from '@handback/contracts';
import { createParamDecorator, Param, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';

const MAX_KEY_LENGTH = 200;

export const PROJECT_PATH = 'api/projects/:projectId';
export const SESSION_PATH = `${PROJECT_PATH}/sessions/:sessionId`;

export const ProjectParam = (): ParameterDecorator => Param('projectId', { schema: ProjectId });

/** The `SessionRef` that the path names. */
export const SessionParam = (): ParameterDecorator =>
  Param({ schema: z.object({ projectId: ProjectId, sessionId: SessionId }) });

export const IdempotencyKey = createParamDecorator(
  (_: unknown, context: ExecutionContext): string | undefined => {
    const key = context.switchToHttp().getRequest<FastifyRequest>().headers['idempotency-key']?.toString();
    if (key && key.length > MAX_KEY_LENGTH)
      throw new Refusal('VALIDATION_ERROR', `An Idempotency-Key has at most ${MAX_KEY_LENGTH} characters.`);
    return key || undefined;
  },
);

export function pageOf(total: number, { offset, limit }: Paging): z.infer<typeof Page> {
  const pagination = { total, offset, limit };
  return { success: true, ...pagination, pagination };
}
