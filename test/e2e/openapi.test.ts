import { validate } from '@readme/openapi-parser';
import { z } from 'zod';
import { operationsAt, Stack } from '@handback/testing';

const P = '/api/projects/{projectId}';
const S = `${P}/sessions/{sessionId}`;

describe('/openapi.json', () => {
  let stack: Stack;
  let document;
  beforeAll(async () => {
    stack = await new Stack('embedded').add('examples/order-help').start();
    document = (await stack.call('GET', '/openapi.json', { key: null })).body;
  });
  afterAll(() => stack.stop());

  it('is valid OpenAPI 3.1', async () => {
    expect(await validate(structuredClone(document))).toMatchObject({ valid: true, warnings: [] });
  });

  it('says what each route does, and who may call it', async () => {
    const lacking = (await operationsAt(stack.router.url)).filter((each) => !each.summary || !each.security);
    expect(lacking.map(({ method, path }) => `${method} ${path} needs @Does, and @Needs or @Open`)).toEqual(
      [],
    );
  });

  it("takes a route's scope, parameters, body and reply from its declarations", () => {
    const { get, post } = document.paths[`${P}/sessions`];
    expect(get.security).toEqual([{ key: ['session:read'] }]);
    expect(get.parameters).toContainEqual({
      name: 'limit',
      in: 'query',
      required: false,
      schema: { type: 'integer', minimum: 1, maximum: 200, default: 50 },
    });
    expect(post.parameters.map(({ name }) => name)).toEqual(['projectId', 'Idempotency-Key']);
    expect(post.requestBody.required).toBe(false);
    expect(document.components.schemas.ChatRequest.required).toEqual(['projectId', 'message']);
    expect(document.paths[`${S}/events`].get.responses[200].content).toEqual({ 'text/event-stream': {} });
  });

  it('describes the replies that are really given', async () => {
    const $defs = JSON.parse(
      JSON.stringify(document.components.schemas).replaceAll('components/schemas', '$defs'),
    );
    const fits = (name, body) => z.fromJSONSchema({ ...$defs[name], $defs }).safeParse(body).error;
    const reply = await stack.chat('order-help', 'Where is my parcel?');
    expect(fits('ChatReply', reply)).toBeUndefined();
    expect(fits('SessionList', reply)).toBeDefined();
    expect(fits('ErrorBody', await stack.chat('nowhere', 'Hello'))).toBeUndefined();
    for (const path of [
      `${P}/sessions`,
      S,
      `${S}/traces`,
      `${P}/human-tasks`,
      `${P}/transfers`,
      `${P}/sla`,
    ]) {
      const { $ref } = document.paths[path].get.responses[200].content['application/json'].schema;
      const url = path.replace('{projectId}', 'order-help').replace('{sessionId}', reply.sessionId);
      expect(fits($ref.split('/').at(-1), (await stack.call('GET', url)).body)).toBeUndefined();
    }
  });
});
