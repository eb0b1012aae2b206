import { Refusal, SECOND, type ErrorBody, type ErrorCode } from '@handback/contracts';
import type { Runtime } from '@handback/runtime';
import {
  Catch,
  HttpException,
  StandardSchemaValidationPipe,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import type { FastifyReply } from 'fastify';

const MAX_ISSUES = 5;

const CODES: Record<number, ErrorCode | undefined> = {
  403: 'FORBIDDEN',
  404: 'NOT_FOUND',
  413: 'PAYLOAD_TOO_LARGE',
  415: 'UNSUPPORTED_MEDIA_TYPE',
};

export const validationPipe = new StandardSchemaValidationPipe({
  exceptionFactory(issues) {
    const causes = issues
      .slice(0, MAX_ISSUES)
      .map(({ path, message }) => (path?.length ? `${path.map(String).join('.')}: ${message}` : message));
    return new Refusal('VALIDATION_ERROR', `Invalid request: ${causes.join('; ')}`);
  },
});

/** Gives every failure the one coded shape. */
@Catch()
export class RefusalFilter implements ExceptionFilter {
  constructor(private readonly runtime: Runtime) {}

  private refusalOf(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    const status =
      error instanceof HttpException
        ? error.getStatus()
        : ((error as { statusCode?: number }).statusCode ?? 500);
    if (status < 500) return new Refusal(CODES[status] ?? 'BAD_REQUEST', (error as Error).message);
    if (!this.runtime.store.isUp())
      return new Refusal(
        'SERVICE_UNAVAILABLE',
        'The store cannot be reached. Try again with the same Idempotency-Key.',
        SECOND,
      );
    this.runtime.log.error({ err: error }, 'A request failed');
    return new Refusal('INTERNAL_ERROR', 'Something went wrong on our side.');
  }

  catch(error: unknown, host: ArgumentsHost): void {
    const { status, code, message, retryAfterMs } = this.refusalOf(error);
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    if (retryAfterMs) reply.header('retry-after', Math.ceil(retryAfterMs / SECOND));
    void reply
      .status(status)
      .send({ success: false, error: { code, message }, retryAfterMs } satisfies ErrorBody);
  }
}
