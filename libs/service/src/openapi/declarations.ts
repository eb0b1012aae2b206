import { Refusal } from '@handback/contracts';
import {
  createParamDecorator,
  SetMetadata,
  type CustomDecorator,
  type ExecutionContext,
} from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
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

export interface DeclaredHeader {
  header: string;
  schema: ZodType;
}

const readHeader = createParamDecorator(({ header, schema }: DeclaredHeader, context: ExecutionContext) => {
  const value = context.switchToHttp().getRequest<FastifyRequest>().headers[header.toLowerCase()];
  if (!value) return undefined;
  const { data, error } = schema.safeParse(value);
  if (error) throw new Refusal('VALIDATION_ERROR', `Invalid request: ${header}: ${error.issues[0]?.message}`);
  return data;
});

/** An optional header. Nest's own `@Headers` takes no schema. */
export const HeaderParam = (header: string, schema: ZodType): ParameterDecorator =>
  readHeader({ header, schema } satisfies DeclaredHeader);
