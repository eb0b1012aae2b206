import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { checkProject } from '@handback/language';
import { dedent, eventually, killChild, RecordingServer, sourcesOf } from '@handback/testing';
import { BackEnds } from './back-ends';
import { Pacing, retryDelay } from './pacing';
import { failedWith } from './failure';

const [server, issuer] = [new RecordingServer(), new RecordingServer()];
const backEnds = new BackEnds();
afterAll(() => backEnds.close());

/** The first tool of a TOOLS section, as a function. */
function toolOf(section, settings = '') {
  const { program, diagnostics } = checkProject(
    sourcesOf(
      `AGENT: A\nGOAL: "g"\nTOOLS:\n  base_url: "${server.url}/v1/"\n${dedent(section).replace(/^/gm, '  ')}`,
      { settings },
    ),
  );
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  const [tool] = program.agents.get('A')!.tools.values();
  return (args = {}, { variables = {}, signal = new AbortController().signal } = {}) =>
    backEnds.call(
      { tool, args, variables, timeout: tool.timeout ?? 20_000 },
      { settings: program.settings, idempotencyKey: 'step-1', signal },
    );
}

const http = (signature, method, endpoint, ...lines) =>
  [signature, 'type: http', `method: ${method}`, `endpoint: "${endpoint}"`, ...lines].join('\n  ');
const HOSTILE = 'a/../b?c=d&e#f "<é>"\r\nX: y';

describe('an HTTP request', () => {
  it('takes arguments in the path, the query and headers, each encoded for its place', async () => {
    await toolOf(
      http(
        'find(id: string)',
        'GET',
        '/items/{id}?q={{input.id}}',
        'headers:',
        '  X-Item: "{{input.id}}"',
        'query_params:',
        '  - key: also',
        '    value: "{{input.id}}"',
      ),
    )({ id: HOSTILE });
    const [{ url, headers }] = server.requests;
    const encoded = encodeURIComponent(HOSTILE);
    expect(url).toBe(`/v1/items/${encoded}?q=${encoded}&also=${encoded}`);
    expect(headers['x-item']).toBe('a/../b?c=d&e#f "<%C3%A9>"%0D%0AX: y');
  });

  it('sends unused arguments in the query of a GET, and as the JSON body of anything else', async () => {
    const args = { id: '7', tags: ['a', 'b'] };
    for (const method of ['GET', 'PUT'])
      await toolOf(http('t(id: string, tags: string[])', method, 'items/{id}'))(args);
    expect(server.requests).toMatchObject([
      { url: '/v1/items/7?tags=a&tags=b', body: '' },
      { url: '/v1/items/7', body: '{"tags":["a","b"]}', headers: { 'content-type': 'application/json' } },
    ]);
  });

  it.each([
    [
      'json',
      '{"note": "re: {{input.note}}", "bare": {{input.note}}}',
      (body) => JSON.parse(body),
      { note: `re: ${HOSTILE}`, bare: HOSTILE },
    ],
    ['form', 'note={{input.note}}', (body) => [...new URLSearchParams(body)], [['note', HOSTILE]]],
    ['xml', '<n>{{input.note}}</n>', String, '<n>a/../b?c=d&#38;e#f &#34;&#60;é&#62;&#34;\r\nX: y</n>'],
  ])('keeps a value as text in a %s body', async (type, template, read, expected) => {
    await toolOf(
      http('t(note: string)', 'POST', '/notes', `body_type: ${type}`, 'body_template: |', `  ${template}`),
    )({ note: HOSTILE });
    expect(read(server.requests[0].body)).toEqual(expected);
  });

  it('takes a body written as a block, in which a lone placeholder keeps its type', async () => {
    await toolOf(
      http(
        't(n: number)',
        'POST',
        '/n',
        'body:',
        '  order:',
        '    count: "{{input.n}}"',
        '    label: "{{n}} items"',
        '  rush: true',
      ),
    )({ n: 2 });
    expect(JSON.parse(server.requests[0].body)).toEqual({
      order: { count: 2, label: '2 items' },
      rush: true,
    });
  });

  it.each(['..', '.', ''])('is not sent with "%s" as a path segment', async (id) => {
    expect(await toolOf(http('t(id?: string)', 'DELETE', '/items/{id}'))({ id })).toMatchObject({
      error: { code: 'TOOL_REQUEST_INVALID' },
    });
    expect(server.requests).toEqual([]);
  });

  it('never lets an argument choose the host or port', async () => {
    const call = toolOf(
      http('t(rest: string)', 'GET', '{{config.HOST}}{rest}'),
      'config: { HOST: "http://127.0.0.1" }',
    );
    expect(await call({ rest: `:${new URL(server.url).port}` })).toMatchObject({
      error: { code: 'TOOL_REQUEST_INVALID' },
    });
    expect(server.requests).toEqual([]);
  });

  it('leaves out an optional argument, and is not sent without a variable that it names', async () => {
    const call = toolOf(
      http(
        't(size?: number)',
        'GET',
        '/list',
        'query_params:',
        '  size: "{{input.size}}"',
        '  owner: "{{session.owner}}"',
      ),
    );
    expect(await call()).toMatchObject({ error: { code: 'TOOL_REQUIRED_INPUT_MISSING' } });
    await call({}, { variables: { owner: 'u1' } });
    expect(server.requests.map(({ url }) => url)).toEqual(['/v1/list?owner=u1']);
  });

  it.each([
    ['JSON', '{"success": false}', { success: false }],
    ['text', 'plain words', 'plain words'],
    ['nothing', '', null],
    [
      'an id too long for a number',
      '{"id": 12345678901234567891, "n": 1.5}',
      { id: '12345678901234567891', n: 1.5 },
    ],
  ])('succeeds on a 2xx answer that holds %s', async (_, body, result) => {
    server.answer({ body });
    expect(await toolOf(http('t()', 'GET', '/x'))()).toMatchObject({ result });
  });
});

describe('secrets', () => {
  const keyed = http('t()', 'GET', '/x', 'headers:', '  X-Api-Key: "{{config.PARCEL_KEY}}"');
  afterEach(() => delete process.env['TEST_PARCEL_KEY']);

  it('are read when the call is made, and masked if the back end echoes them', async () => {
    const call = toolOf(keyed, 'config: { PARCEL_KEY: "${TEST_PARCEL_KEY}" }');
    process.env['TEST_PARCEL_KEY'] = 'made-up-key';
    server.answer({ body: { seen: 'got made-up-key' } });
    expect(await call()).toMatchObject({ result: { seen: 'got [REDACTED]' } });
    expect(server.requests[0].headers['x-api-key']).toBe('made-up-key');
  });

  it('fail the call unsent when they are not set', async () => {
    expect((await toolOf(keyed)()).error).toEqual({
      code: 'TOOL_NOT_CONFIGURED',
      message: expect.stringContaining('PARCEL_KEY'),
    });
    expect(server.requests).toEqual([]);
  });

  it.each([
    [['auth: bearer'], 'auth_profiles: { t: { type: bearer, token: abc } }', { authorization: 'Bearer abc' }],
    [
      ['auth: api_key', 'auth_config:', '  header_name: X-Key', '  api_key: "{{config.K}}"'],
      'config: { K: abc }',
      { 'x-key': 'abc' },
    ],
    [
      ['auth_profile: crm'],
      'auth_profiles: { crm: { type: custom, custom_headers: { X-Org: "7" } } }',
      { 'x-org': '7' },
    ],
  ])('are sent as %j says', async (lines, settings, headers) => {
    await toolOf(http('t()', 'GET', '/x', ...lines), settings)();
    expect(server.requests[0].headers).toMatchObject(headers);
  });

  it('keep an OAuth token until the back end refuses it', async () => {
    const call = toolOf(
      http('t()', 'GET', '/x', 'auth_profile: crm'),
      `auth_profiles: { crm: { type: oauth2_client, token_url: "${issuer.url}", client_id: i, client_secret: s, scopes: [a, b] } }`,
    );
    issuer.answer({ body: { access_token: 'one', expires_in: 600 } }, { body: { access_token: 'two' } });
    server.answer({}, { status: 401 }, {});
    await call();
    expect(await call()).toMatchObject({ result: {} });
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([
      'Bearer one',
      'Bearer one',
      'Bearer two',
    ]);
    expect(issuer.requests[0].body).toBe(
      'grant_type=client_credentials&client_id=i&client_secret=s&scope=a+b',
    );
  });
});

describe('a failure', () => {
  it.each([
    [401, 'auth_failure'],
    [403, 'auth_failure'],
    [429, 'rate_limit'],
    [404, 'tool_error'],
    [500, 'tool_error'],
  ])('with status %d has the code %s', async (status, code) => {
    server.answer({ status, body: { why: 'no' } });
    expect(await toolOf(http('t()', 'GET', '/x'))()).toMatchObject({
      error: { code, status, body: { why: 'no' } },
    });
  });

  it('is a tool_timeout when the call outlasts its timeout, and a network_error when the connection breaks', async () => {
    server.answer('hang');
    const broken = toolOf(http('t()', 'GET', '/x'))();
    (await eventually(() => server.requests[0])).response.destroy();
    expect(await broken).toMatchObject({ error: { code: 'network_error' } });
    expect(await toolOf(http('t()', 'GET', '/x', 'timeout: 30'))()).toMatchObject({
      error: { code: 'tool_timeout' },
    });
  });

  it('comes of a response over the cap', async () => {
    server.answer({ body: 'x'.repeat(11) });
    expect(
      (await toolOf(http('t()', 'GET', '/x'), 'tool_defaults: { max_response_bytes: 10 }')()).error.message,
    ).toContain('larger than 10 bytes');
  });

  it.each([
    ['a read', 'GET', [], 503, 3],
    ['a write with an idempotency key', 'POST', ['idempotency_header: Idempotency-Key'], 503, 3],
    ['a write without one', 'POST', [], 503, 1],
    ['a GET that is declared to write', 'GET', ['side_effects: true'], 503, 1],
    ['a POST that is declared to read', 'POST', ['effect: read_only'], 429, 3],
    ['a refused read', 'GET', [], 404, 1],
  ])(
    'is tried again only where that is safe and may help: %s',
    async (_, method, lines, status, attempts) => {
      server.answer({ status });
      expect(await toolOf(http('t()', method, '/x', 'retry: 2', 'retry_delay: 1', ...lines))()).toMatchObject(
        { attempts },
      );
      expect(server.requests.map(({ headers }) => headers['idempotency-key'])).toEqual(
        Array(attempts).fill(lines[0]?.startsWith('idem') ? 'step-1' : undefined),
      );
    },
  );

  it.each([
    [503, 'outcome_unknown'],
    [429, 'rate_limit'],
  ])('of a write that met %d and was then turned away is %s', async (status, code) => {
    server.answer({ status }, { status: 429 });
    const call = toolOf(
      http('t()', 'POST', '/x', 'retry: 1', 'retry_delay: 1', 'idempotency_header: Idempotency-Key'),
    );
    expect(await call()).toMatchObject({ error: { code } });
  });

  it('opens the breaker after the threshold', async () => {
    const call = toolOf(http('t()', 'GET', '/x', 'circuit_breaker:', '  threshold: 2'));
    server.answer({ status: 500 });
    const codes = [await call(), await call(), await call()].map(({ error }) => error.code);
    expect([codes, server.requests.length]).toEqual([['tool_error', 'tool_error', 'circuit_open'], 2]);
  });

  it('is no reply at all once the work is cancelled, and the request is aborted', async () => {
    server.answer('hang');
    const cancelling = new AbortController();
    const called = toolOf(http('t()', 'GET', '/x', 'retry: 2'))({}, { signal: cancelling.signal });
    const closed = once((await eventually(() => server.requests[0])).response, 'close');
    cancelling.abort(new Error('cancelled'));
    await expect(called).rejects.toThrow('cancelled');
    await closed;
  });
});

describe('pacing', () => {
  it('lets one call through an open breaker after resetMs', () => {
    const pacing = new Pacing({ breaker: { threshold: 1, resetMs: 100 } });
    pacing.record(0, false);
    expect(() => pacing.admit(99, 1)).toThrow('keeps failing');
    expect(pacing.admit(100, 1)).toBe(0);
    expect(() => pacing.admit(101, 1)).toThrow('keeps failing');
    pacing.record(102, true);
    expect(pacing.admit(103, 1)).toBe(0);
  });

  it('spaces calls over the rate limit, and fails those that would wait past their timeout', () => {
    const pacing = new Pacing({ rateLimit: 2 });
    expect([0, 0, 0, 0].map(() => pacing.admit(0, 1200))).toEqual([0, 0, 500, 1000]);
    expect(() => pacing.admit(0, 1200)).toThrow('rate_limit');
  });

  it('backs off as the policy says, and for as long as Retry-After asks', () => {
    const limits = {
      retryPolicy: { strategy: 'exponential', initialDelay: 100, maxDelay: 300, maxRetries: 3 },
    } as const;
    expect([1, 2, 3, 4].map((attempts) => retryDelay(limits, attempts, failedWith(503)))).toEqual([
      100,
      200,
      300,
      undefined,
    ]);
    expect(retryDelay(limits, 1, failedWith(429, undefined, 2000))).toBe(2000);
  });
});

describe("MCP, against the protocol's reference server", () => {
  const REFERENCE = require.resolve('@modelcontextprotocol/server-everything/dist/index.js');
  const mcp = (signature, tool, ...lines) =>
    [signature, 'type: mcp', 'server: ref', `server_tool: ${tool}`, ...lines].join('\n  ');
  const stdio = `mcp_servers: { ref: { transport: stdio, command: "${process.execPath}", args: ["${REFERENCE}", stdio], env: { GIVEN: "yes" } } }`;

  it('calls a tool over stdio, and gives its text or its structured result', async () => {
    expect(await toolOf(mcp('sum(a: number, b: number)', 'get-sum'), stdio)({ a: 2, b: 3 })).toMatchObject({
      result: expect.stringContaining('is 5'),
    });
    expect(
      await toolOf(
        mcp('weather(location: string)', 'get-structured-content'),
        stdio,
      )({ location: 'Chicago' }),
    ).toMatchObject({ result: { temperature: expect.any(Number) } });
  });

  it('fails on an error that the server reports, and on a timeout', async () => {
    expect(await toolOf(mcp('t()', 'no-such-tool'), stdio)()).toMatchObject({
      error: { code: 'tool_error' },
    });
    const slow = toolOf(mcp('t(duration: number)', 'trigger-long-running-operation', 'timeout: 30'), stdio);
    expect(await slow({ duration: 0.5 })).toMatchObject({ error: { code: 'tool_timeout' } });
  });

  it('fails when the command cannot be started', async () => {
    expect(
      await toolOf(
        mcp('t()', 'echo'),
        'mcp_servers: { ref: { transport: stdio, command: ./no-such-server } }',
      )(),
    ).toMatchObject({ error: { message: expect.stringContaining('ENOENT') } });
  });

  it.each([
    [{ status: 401 }, 'auth_failure'],
    [{ status: 403, headers: { 'www-authenticate': 'Bearer error="insufficient_scope"' } }, 'auth_failure'],
    [{ status: 429 }, 'rate_limit'],
    [{ headers: { 'content-type': 'text/html' } }, 'tool_error'],
    [{ body: { jsonrpc: '2.0', id: 0, error: { code: -32603, message: 'No.' } } }, 'tool_error'],
    ['hang', 'tool_timeout'],
  ])('fails on the HTTP answer %j with %s', async (answer, code) => {
    server.answer(answer);
    const call = toolOf(
      mcp('t()', 'echo', `timeout: ${answer === 'hang' ? 30 : 20_000}`),
      `mcp_servers: { ref: { transport: http, url: "${server.url}" } }`,
    );
    expect(await call()).toMatchObject({ error: { code } });
  });

  it("calls a tool over Streamable HTTP, where the tool's headers beat the server's", async () => {
    // The reference server's own HTTP entry listens on every interface, so it is hosted here, on loopback.
    const host = `
      import { createServer as serve } from 'node:http';
      import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
      import { createServer } from '@modelcontextprotocol/server-everything/dist/server/index.js';
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => 'one' });
      await createServer().server.connect(transport);
      const http = serve((request, response) => {
        console.log('team', request.headers['x-team']);
        transport.handleRequest(request, response);
      }).listen(0, '127.0.0.1', () => console.log('port', http.address().port));`;
    const child = spawn(process.execPath, ['--input-type=module', '-e', host]);
    let output = '';
    child.stdout.on('data', (chunk) => (output += chunk));
    try {
      const [, port] = await eventually(() => /port (\d+)/.exec(output));
      const call = toolOf(
        mcp('echo(message: string)', 'echo', 'headers:', '  x-team: "{{session.team}}"'),
        `mcp_servers: { ref: { transport: http, url: "http://127.0.0.1:${port}/mcp", headers: { X-Team: all } } }`,
      );
      expect(await call({ message: 'hello' }, { variables: { team: 'blue' } })).toMatchObject({
        result: 'Echo: hello',
      });
      expect(new Set(output.match(/team .*/g))).toEqual(new Set(['team blue']));
    } finally {
      await killChild(child, 'SIGKILL');
    }
  });
});
