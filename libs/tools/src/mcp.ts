import type { McpServer } from '@handback/contracts';
import type { McpBinding, Value } from '@handback/language';
import {
  Client,
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type CallToolResult,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { callableUrl, Refused } from './addresses';
import { headersOf, inLowerCase, profileNamed } from './auth';
import { fromEnvironment } from './environment';
import { failedWith, Failure, misconfigured, timedOut } from './failure';
import type { Attempt } from './http';
import { valueIn } from './http-request';
import type { Inputs } from './inputs';
import { guardedFetch, MAX_RESPONSE_BYTES } from './outbound';

type Server<Transport> = Extract<McpServer, { transport: Transport }>;
type Use = (client: Client) => Promise<Value>;

const GOODBYE_TIMEOUT = 2000;

const newClient = (): Client => new Client({ name: 'handback', version: '1' });

function valueOf({ content, structuredContent, isError }: CallToolResult, maxBytes: number): Value {
  if (Buffer.byteLength(JSON.stringify(structuredContent ?? content)) > maxBytes)
    throw new Refused(`The response is larger than ${maxBytes} bytes.`);
  const texts = content.flatMap((part) => (part.type === 'text' ? part.text : []));
  if (isError)
    throw new Failure({ code: 'tool_error', message: texts.join('\n') || 'The tool reported an error.' });
  return (structuredContent ??
    (texts.length === content.length ? valueIn(texts.join('\n')) : content)) as Value;
}

function translated(error: unknown): unknown {
  if (error instanceof SdkHttpError) return failedWith(error.status);
  if (error instanceof InsufficientScopeError) return failedWith(403);
  // The SDK's errors have a code, by which they would pass for the network's.
  if (!(error instanceof SdkError || error instanceof ProtocolError)) return error;
  if (error.code === SdkErrorCode.RequestTimeout) return timedOut();
  const closed = error.code === SdkErrorCode.ConnectionClosed;
  return new Failure({ code: closed ? 'network_error' : 'tool_error', message: error.message }, closed);
}

/** A session for each call, so that no two conversations share one and a restarted server needs no recovery. */
async function overHttp(
  server: Server<'http'>,
  headers: Record<string, string>,
  inputs: Inputs,
  options: { timeout: number; signal: AbortSignal },
  use: Use,
): Promise<Value> {
  const credentials = await headersOf(profileNamed(inputs.settings, server.auth_profile));
  for (const value of Object.values(credentials)) inputs.keepSecret(value.replace(/^Bearer /, ''));
  const transport = new StreamableHTTPClientTransport(callableUrl(server.url), {
    requestInit: { headers: { ...inLowerCase(server.headers), ...credentials, ...headers } },
    // A result may come twice, as text and as structure. Its own size is judged once it is read.
    fetch: guardedFetch({
      timeout: options.timeout + GOODBYE_TIMEOUT,
      maxBytes: 4 * (inputs.settings.tool_defaults.max_response_bytes ?? MAX_RESPONSE_BYTES),
    }),
  });
  const client = newClient();
  try {
    await client.connect(transport, options);
    return await use(client);
  } finally {
    const close = (): Promise<void> => client.close();
    setTimeout(close, GOODBYE_TIMEOUT).unref();
    transport.terminateSession().then(close, close);
  }
}

export class McpClients {
  /** One process for each stdio server, started on first use and again after it exits. */
  private readonly started = new Map<string, { client: Client; ready: Promise<void> }>();

  private async overStdio(
    { command, args, env, cwd }: Server<'stdio'>,
    timeout: number,
    use: Use,
  ): Promise<Value> {
    const key = JSON.stringify([command, args, env, cwd]);
    let server = this.started.get(key);
    if (!server) {
      const client = newClient();
      const forget = (): unknown => this.started.get(key)?.client === client && this.started.delete(key);
      client.onclose = forget;
      server = {
        client,
        ready: client.connect(new StdioClientTransport({ command, args, env, cwd }), { timeout }),
      };
      server.ready.catch(forget);
      this.started.set(key, server);
    }
    await server.ready;
    return use(server.client);
  }

  attempt(
    tool: string,
    { server: { text: name }, serverTool = tool, headers }: McpBinding,
    inputs: Inputs,
  ): Attempt {
    const {
      mcp_servers: servers,
      tool_defaults: { max_response_bytes: maxBytes = MAX_RESPONSE_BYTES },
    } = inputs.settings;
    const server = Object.hasOwn(servers, name) && fromEnvironment(servers[name]);
    if (!server) throw misconfigured(`handback.yaml has no "${name}" under mcp_servers.`);
    const own = inputs.headers(headers);
    return async (timeout, signal) => {
      const until = performance.now() + timeout;
      const use: Use = async (client) => {
        const options = { signal, timeout: Math.max(1, until - performance.now()) };
        return valueOf(
          await client.callTool({ name: serverTool, arguments: inputs.args }, options),
          maxBytes,
        );
      };
      const called =
        server.transport === 'http'
          ? overHttp(server, own, inputs, { timeout, signal }, use)
          : this.overStdio(server, timeout, use);
      return called.catch((error: unknown) => Promise.reject(translated(error)));
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.started.values()].map(({ client }) => client.close()));
  }
}
