import { ProjectId, SessionId, type Page, type Paging } from '@handback/contracts';
import { HeaderParam, Param, Params } from '@handback/service';
import { z } from 'zod';

const MAX_KEY_LENGTH = 200;

export const PROJECT_PATH = 'api/projects/:projectId';
export const SESSION_PATH = `${PROJECT_PATH}/sessions/:sessionId`;

export const ProjectParam = (): ParameterDecorator => Param('projectId', ProjectId);

/** The `SessionRef` that the path names. */
export const SessionParam = (): ParameterDecorator =>
  Params(z.object({ projectId: ProjectId, sessionId: SessionId }));

export const IdempotencyKey = (): ParameterDecorator =>
  HeaderParam(
    'Idempotency-Key',
    z
      .string()
      .max(MAX_KEY_LENGTH, `expected at most ${MAX_KEY_LENGTH} characters`)
      .describe('A retry with the same key and body gets the first answer.'),
  );

export const LastEventId = (): ParameterDecorator =>
  HeaderParam('Last-Event-ID', z.string().regex(/^[1-9]\d{0,8}-\d{1,4}$/, 'expected the id of a message'));

export function pageOf(total: number, { offset, limit }: Paging): z.infer<typeof Page> {
  const pagination = { total, offset, limit };
  return { success: true, ...pagination, pagination };
}
