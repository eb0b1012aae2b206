import { SetMetadata, type CustomDecorator } from '@nestjs/common';
import type { ZodType } from 'zod';

export const DESCRIPTION = 'handback:description';

export interface Description {
  summary: string;
  /** The schema of a JSON reply, or the media type of another. Absent: there is no body. */
  reply?: ZodType | string;
}

/** What a route does and gives, for `/openapi.json`. The rest is read from its other decorators. */
export const Does = (summary: string, reply?: Description['reply']): CustomDecorator =>
  SetMetadata(DESCRIPTION, { summary, reply } satisfies Description);
