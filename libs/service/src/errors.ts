import { ProjectId, Refusal, SECOND, SessionId, type ErrorBody, type ErrorCode } from '@handback/contracts';
import type { Runtime } from '@handback/runtime';
import { outageOf } from '@handback/store';
import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { namedIn } from './access';
import { MAX_BODY_BYTES } from './limits';
import type { Metrics } from './metrics/metrics';

const CODES: Record<number, ErrorCode | undefined> = {
  403: 'FORBIDDEN',
  404: 'NOT_FOUND',
  415: 'UNSUPPORTED_MEDIA_TYPE',
};

/** Gives every failure the one coded shape. */
@Catch()
export class RefusalFilter implements ExceptionFilter {
  constructor(
    private readonly runtime: Runtime,
    private readonly metrics: Metrics,
  ) {}

  private refusalOf(error: unknown, request: FastifyRequest): Refusal {
    if (error instanceof Refusal) return error;
    const status =
      error instanceof HttpException
        ? error.getStatus()
        : ((error as { statusCode?: number }).statusCode ?? 500);
    if (status === 413)
      return new Refusal(
        'PAYLOAD_TOO_LARGE',
        `A request's body may be at most ${MAX_BODY_BYTES / 2 ** 20} MB.`,
      );
    if (status < 500) return new Refusal(CODES[status] ?? 'BAD_REQUEST', (error as Error).message);
    if (!this.runtime.store.isUp())
      return new Refusal(
        'SERVICE_UNAVAILABLE',
        'The store cannot be reached. Try again with the same Idempotency-Key.',
        SECOND,
      );
    const outage = outageOf(error);
    if (outage)
      return new Refusal(
        'SERVICE_UNAVAILABLE',
        `The store refuses writes for now (${outage}). Try again with the same Idempotency-Key.`,
        SECOND,
      );
    const { projectId, sessionId } = namedIn(request);
    const route = `${request.method} ${request.routeOptions.url}`;
    this.runtime.log.error(
      {
        err: error,
        route,
        projectId: ProjectId.safeParse(projectId).data,
        sessionId: SessionId.safeParse(sessionId).data,
      },
      'A request failed',
    );
    return new Refusal('INTERNAL_ERROR', 'Something went wrong on our side.');
  }

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const { status, code, message, retryAfterMs } = this.refusalOf(error, reply.request);
    this.metrics.countRefusal(code);
    if (retryAfterMs && status === 429)
      reply.headers({
        'x-ratelimit-remaining': 0,
        'x-ratelimit-reset': Math.ceil((this.runtime.now() + retryAfterMs) / SECOND),
      });
    if (retryAfterMs) reply.header('retry-after', Math.ceil(retryAfterMs / SECOND));
    void reply
      .status(status)
      .send({ success: false, error: { code, message }, retryAfterMs } satisfies ErrorBody);
  }
}
