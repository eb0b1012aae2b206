import * as contracts from '@handback/contracts';
import { z, type ZodType } from 'zod';
import type { Access } from '../access';
import type { Route } from './routes';

type JsonSchema = z.core.JSONSchema.JSONSchema;

const SCHEMAS = '#/components/schemas/';

const FAILURES = {
  400: 'The request is not valid. The message names the field.',
  401: 'The key or token is missing, wrong or revoked.',
  403: 'The key lacks the scope, or a session token cannot do this.',
  404: 'It does not exist, or the key or token does not cover it.',
  429: 'Too many requests. Wait as long as Retry-After says.',
  default: 'Another failure. A 503 may be retried with the same Idempotency-Key.',
};

const SECURITY_SCHEMES = {
  key: { type: 'http', scheme: 'bearer', description: 'An API key. It may also be sent as X-API-Key.' },
  sessionToken: {
    type: 'http',
    scheme: 'bearer',
    description: "A customer's token for one session. It may also be sent as X-SDK-Token.",
  },
};

// As input, a reply's schema allows further fields, so a generated client survives their being added.
const CONVERSION = { io: 'input', unrepresentable: 'any' } as const;

/** Gives schemas the names that the contracts export them by. */
class Components {
  private readonly names = z.registry<{ id: string }>();

  constructor() {
    for (const [id, schema] of Object.entries(contracts))
      if (schema instanceof z.ZodObject || schema instanceof z.ZodEnum) this.names.add(schema, { id });
  }

  json(schema: ZodType, fallbackName: string): object {
    if (!this.names.has(schema)) this.names.add(schema, { id: fallbackName });
    return { 'application/json': { schema: { $ref: SCHEMAS + this.names.get(schema)?.id } } };
  }

  /** The schemas that `root` refers to, directly or not. */
  usedBy(root: object): Record<string, JsonSchema> {
    const { schemas } = z.toJSONSchema(this.names, { ...CONVERSION, uri: (id) => SCHEMAS + id });
    const used: Record<string, JsonSchema> = {};
    const visit = (part: object): void => {
      for (const [, name = ''] of JSON.stringify(part).matchAll(/"#\/components\/schemas\/(\w+)/g)) {
        if (name in used) continue;
        const { $id, $schema, ...schema } = schemas[name] as JsonSchema;
        visit((used[name] = schema));
      }
    };
    visit(root);
    return used;
  }
}

const parametersOf = ({ parameters }: Route): object[] =>
  Object.entries(parameters).flatMap(([place, all]) => {
    const { properties = {}, required = [] } = z.toJSONSchema(all, CONVERSION);
    return Object.entries(properties).map(([name, property]) => {
      const { description, ...schema } = property as JsonSchema;
      return { name, in: place, required: required.includes(name), description, schema };
    });
  });

function securityOf(access?: Access): object {
  if (!access) return { description: 'Closed to all.' };
  if ('open' in access) return { description: `Needs no key. ${access.open}`, security: [] };
  if (!access.scope) return { description: 'Needs a key, with any scopes.', security: [{ key: [] }] };
  return {
    description: `Needs the scope ${access.scope}${access.sessionToken ? ", or the session's own token" : ''}.`,
    security: [{ key: [access.scope] }, ...(access.sessionToken ? [{ sessionToken: [] }] : [])],
  };
}

function operationOf(route: Route, components: Components): object {
  const { group, name, summary, status, access, body, reply } = route;
  const id = group + name.replace(/^./, (first) => first.toUpperCase());
  const failures = access && 'open' in access ? ['default'] : Object.keys(FAILURES);
  const content = typeof reply === 'string' ? { [reply]: {} } : reply && components.json(reply, `${id}Reply`);
  return {
    operationId: id.replace(/^./, (first) => first.toLowerCase()),
    tags: [group],
    summary,
    ...securityOf(access),
    parameters: parametersOf(route),
    requestBody: body && {
      required: !body.safeParse(undefined).success,
      content: components.json(body, `${id}Request`),
    },
    responses: {
      [status]: { description: 'Done.', content },
      ...Object.fromEntries(failures.map((each) => [each, { $ref: `#/components/responses/${each}` }])),
    },
  };
}

/** The OpenAPI 3.1 description of these routes. */
export function documentOf(routes: Route[]): object {
  const components = new Components();
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) (paths[route.path] ??= {})[route.method] = operationOf(route, components);
  const content = components.json(contracts.ErrorBody, 'ErrorBody');
  const responses = Object.fromEntries(
    Object.entries(FAILURES).map(([status, description]) => [status, { description, content }]),
  );
  return {
    openapi: '3.1.0',
    info: { title: 'Handback', version: '1', license: { name: 'MIT', identifier: 'MIT' } },
    servers: [{ url: '/' }],
    paths,
    components: {
      schemas: components.usedBy({ paths, responses }),
      responses,
      securitySchemes: SECURITY_SCHEMES,
    },
  };
}
