import { z } from 'zod';

const STATUS = {
  BAD_REQUEST: 400,
  VALIDATION_ERROR: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  IDEMPOTENCY_KEY_REUSED: 409,
  ESCALATION_ALREADY_RESOLVED: 409,
  ESCALATION_NOT_RESOLVABLE: 409,
  TASK_ALREADY_CLAIMED: 409,
  TASK_NOT_CLAIMED: 409,
  TRANSFER_ENDED: 409,
  TRANSFER_NOT_ENDED: 409,
  TRANSFER_TAKEN: 409,
  SURVEY_CLOSED: 409,
  PAYLOAD_TOO_LARGE: 413,
  SESSION_FULL: 413,
  UNSUPPORTED_MEDIA_TYPE: 415,
  QUEUE_FULL: 429,
  RATE_LIMIT_EXCEEDED: 429,
  INTERNAL_ERROR: 500,
  SERVICE_UNAVAILABLE: 503,
  TURN_TIMEOUT: 504,
} as const;

export type ErrorCode = keyof typeof STATUS;

/** Something that the caller asked for and cannot have. Its message is shown to them, with no stack trace. */
export class Refusal extends Error {
  readonly status: number;

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
    this.status = STATUS[code];
  }
}

export const ErrorBody = z.object({
  success: z.literal(false),
  error: z.object({ code: z.enum(Object.keys(STATUS) as ErrorCode[]), message: z.string() }),
  retryAfterMs: z.number().optional(),
});
export type ErrorBody = z.infer<typeof ErrorBody>;
