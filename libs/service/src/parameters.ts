// Nest's own decorators check a schema in a pipe, which costs each parameter of each request five promises.
import { Refusal } from '@handback/contracts';
import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { z, type ZodType } from 'zod';

const MAX_ISSUES = 5;

/** What a handler takes from a request. `/openapi.json` describes it from this too. */
export interface Taken {
  from: 'body' | 'query' | 'params' | 'headers';
  /** Absent: the whole of that part. */
  name?: string;
  schema: ZodType;
}

function valueIn(request: FastifyRequest, { from, name }: Taken): unknown {
  if (!name) return request[from];
  return from === 'headers'
    ? request.headers[name.toLowerCase()] || undefined
    : (request[from] as Record<string, unknown>)[name];
}

const take = createParamDecorator((taken: Taken, context: ExecutionContext) => {
  const parsed = taken.schema.safeParse(valueIn(context.getArgByIndex(0), taken));
  if (parsed.success) return parsed.data;
  const causes = parsed.error.issues.slice(0, MAX_ISSUES).map(({ path, message }) => {
    const place = taken.name ?? path.map(String).join('.');
    return place ? `${place}: ${message}` : message;
  });
  throw new Refusal('VALIDATION_ERROR', `Invalid request: ${causes.join('; ')}`);
});

export const Body = (schema: ZodType): ParameterDecorator => take({ from: 'body', schema });

export const Query = (schema: ZodType): ParameterDecorator => take({ from: 'query', schema });

export const Param = (name: string, schema: ZodType = z.string()): ParameterDecorator =>
  take({ from: 'params', name, schema });

/** All of the path's parameters, as one object. */
export const Params = (schema: ZodType): ParameterDecorator => take({ from: 'params', schema });

/** An optional header. */
export const HeaderParam = (name: string, schema: ZodType): ParameterDecorator =>
  take({ from: 'headers', name, schema: schema.optional() });
