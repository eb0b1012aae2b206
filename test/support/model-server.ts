import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { answerOf, PROVIDER_AT, type Provider } from './model-wire';

export interface ModelRequest {
  provider: Provider;
  headers: IncomingHttpHeaders;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- Each provider's body has a shape of its own.
  body: any;
  /** The whole body, to search. */
  text: string;
  tools: string[];
}

type Reads = { values?: object[] } & Record<string, unknown>;

/** What the model does with one request. A string is a reply of that text. */
export interface Scripted {
  text?: string;
  thinking?: string;
  /** Tools to call, with their arguments. A string is sent as it is. */
  calls?: Record<string, object | string>;
  /** Its reading of a message. What is left out is "nothing found". */
  reads?: Reads;
  /** An HTTP error. */
  status?: number;
  headers?: Record<string, string>;
  /** The reply stops before its end until this settles. */
  until?: Promise<unknown>;
  /** The reply stops there for good. */
  cut?: boolean;
}

type Script = string | Scripted | ((request: ModelRequest) => string | Scripted);

const readingOf = ({ values = [], ...rest }: Reads): object => ({
  act: 'statement',
  agreement: 'neither',
  wants_person: false,
  intents: [],
  conditions: [],
  ...rest,
  values: values.map((value) => ({ meets_rule: true, implied: 0, ...value })),
});

/** A scripted model on loopback that speaks OpenAI's, Anthropic's and the compatible servers' formats. */
export class ModelServer {
  requests: ModelRequest[] = [];
  /** Used once the script has run out. */
  otherwise?: Script;
  url = '';
  private script: Script[] = [];
  private readonly server = createServer(async (incoming, response) => {
    const provider = PROVIDER_AT[incoming.url ?? ''];
    if (!provider) return void response.writeHead(404).end();
    const body: ModelRequest['body'] = await json(incoming);
    const tools = (body.tools ?? []).map((tool: ModelRequest['body']) => (tool.function ?? tool).name);
    const request = { provider, headers: incoming.headers, body, text: JSON.stringify(body), tools };
    this.requests.push(request);
    const next = this.script.shift() ?? this.otherwise ?? { status: 400, text: 'The script has run out.' };
    const scripted = typeof next === 'function' ? next(request) : next;
    await this.answer(request, typeof scripted === 'string' ? { text: scripted } : scripted, response);
  });

  private async answer(request: ModelRequest, scripted: Scripted, response: ServerResponse): Promise<void> {
    const { reads, thinking, status, headers, until, cut } = scripted;
    let { text = '', calls = {} } = scripted;
    if (status) {
      const error = { type: 'api_error', message: text || 'The model is not well.' };
      response.writeHead(status, { 'content-type': 'application/json', ...headers });
      return void response.end(JSON.stringify({ type: 'error', error }));
    }
    // The SDK gets JSON from older Anthropic models by way of a tool.
    if (reads && request.tools.includes('json')) calls = { json: readingOf(reads) };
    else if (reads) text = JSON.stringify(readingOf(reads));
    const reply = {
      text,
      thinking,
      calls: Object.entries(calls).map(([name, input], at) => ({
        id: `call_${this.requests.length}_${at}`,
        name,
        input: typeof input === 'string' ? input : JSON.stringify(input),
      })),
    };
    const { type, start, end } = answerOf(request.provider, reply, request.body.stream);
    response.writeHead(200, { 'content-type': type }).write(start);
    await until;
    response.end(cut ? '' : end);
  }

  async start(): Promise<this> {
    await once(this.server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
    return this;
  }

  /** Scripts the next requests, one each. */
  will(...script: Script[]): void {
    this.script.push(...script);
  }

  reset(): void {
    [this.requests, this.script, this.otherwise] = [[], [], undefined];
  }

  /** A line of `handback.yaml` that names this server. */
  settings(more: object = {}): string {
    const model = { provider: 'openai-compatible', name: 'mock', base_url: this.url, api_key: 'test-key' };
    return `model: ${JSON.stringify({ ...model, ...more })}\n`;
  }

  async stop(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }
}

/** One server for a test file, with an empty script for each test. */
export function useModelServer(): ModelServer {
  const server = new ModelServer();
  beforeAll(() => server.start());
  beforeEach(() => server.reset());
  afterAll(() => server.stop());
  return server;
}
