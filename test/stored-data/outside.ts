import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

const CARD = {
  name: 'Booker',
  version: '1',
  capabilities: { pushNotifications: true },
  supportedInterfaces: [
    { url: 'http://127.0.0.1/booker', protocolBinding: 'JSONRPC', protocolVersion: '1.0' },
  ],
};
const WORKING = { id: 'task', contextId: 'context', status: { state: 'TASK_STATE_WORKING' } };
export const BOOKED = {
  ...WORKING,
  status: { state: 'TASK_STATE_COMPLETED' },
  artifacts: [{ artifactId: 'slot', parts: [{ data: { returnValues: { slot: '09:30' } } }] }],
};

function answerTo(path: string, body: string): unknown {
  if (path.endsWith('agent-card.json')) return CARD;
  if (path !== '/booker') return { receipt: 'R-1' };
  const { id, method } = JSON.parse(body) as { id: number; method: string };
  return { jsonrpc: '2.0', id, result: method === 'GetTask' ? BOOKED : { task: WORKING } };
}

/** The project's back end, desk, event receiver and remote agent, on loopback. */
export class Outside {
  url = '';
  private readonly requests: { path: string; body: string }[] = [];
  private readonly server = createServer(async (request, response) => {
    const [path, body] = [request.url ?? '', await text(request)];
    this.requests.push({ path, body });
    if (!this.hanging.includes(path))
      response.setHeader('content-type', 'application/json').end(JSON.stringify(answerTo(path, body)));
  });

  constructor(private readonly hanging: string[] = []) {}

  async start(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  bodies(path: string): string[] {
    return this.requests.filter((each) => each.path === path).map(({ body }) => body);
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}
