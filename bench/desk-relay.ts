import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { RequestListener } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Sources } from '@handback/language';
import { Webhook } from 'standardwebhooks';
import { WEBHOOK_SECRET } from '../test/support/receiver';
import { check, median, repeat, rounded, timed } from './figures';
import { withServer } from './loopback';
import type { Row, Scenario } from './scenario';
import { inBothModes, type Served } from './served';

const SIZES = [100, 1000];
const TRIES = 300;

const plumber = (url: string): Sources => ({
  'handback.yaml': `connections:\n  office: { type: webhook, url: "${url}", secret: "${WEBHOOK_SECRET}" }\n`,
  'agents/plumber.agent.abl': `
AGENT: Plumber
GOAL: "Put a leak through to the office"
ESCALATE:
  triggers:
    - WHEN: input == "leak"
      REASON: "There is a leak"
  routing:
    connection: office
    post_agent: end
`,
});

/** Emits each text that reaches the desk or a customer's stream, and each transfer under its session's id. */
const heard = new EventEmitter().setMaxListeners(0);
const transfers = new Map<string, string>();

const desk: RequestListener = async (request, response) => {
  const { type, transfer, sessionId = '', text = '' } = (await json(request)) as Record<string, string>;
  response.end();
  if (type === 'transfer.opened') transfers.set(sessionId, transfer ?? '');
  heard.emit(type === 'transfer.opened' ? sessionId : text);
};

/** A customer who is with the desk, and has their event stream open. */
async function transferred({ api }: Served): Promise<string> {
  const { sessionId } = await api.chat('plumber', 'leak');
  if (!transfers.has(sessionId)) await once(heard, sessionId);
  const stream = await api.stream(`/api/projects/plumber/sessions/${sessionId}/events`);
  stream.on('data', (chunk: Buffer) => heard.emit(/desk says \d+/.exec(chunk.toString())?.[0] ?? ''));
  return sessionId;
}

async function deskSays({ stack }: Served, transfer: string | undefined, text: string): Promise<void> {
  const [id, at, body] = [randomUUID(), new Date(), JSON.stringify({ type: 'said', transfer, text })];
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(at.getTime() / 1000)),
    'webhook-signature': new Webhook(WEBHOOK_SECRET).sign(id, at, body),
  };
  // The last process is the desk connector.
  const response = await fetch(`${stack.processes.at(-1)?.url}/desks/plumber/office`, {
    method: 'POST',
    headers,
    body,
  });
  check(response.ok, true);
  await response.arrayBuffer();
}

async function measure(served: Served): Promise<Row[]> {
  const sessions: string[] = [];
  const rows: Row[] = [];
  const relay = async (
    who: string,
    send: (sessionId: string, text: string) => Promise<unknown>,
  ): Promise<number> => {
    const times = await repeat(TRIES, 1, async (n) => {
      const text = `${who} says ${n}`;
      const arrived = timed(() => once(heard, text, { signal: AbortSignal.timeout(10_000) }));
      await send(sessions[sessions.length - 1 - (n % sessions.length)] as string, text);
      return arrived;
    });
    return rounded(median(times));
  };
  for (const size of SIZES) {
    sessions.push(...(await repeat(size - sessions.length, 16, () => transferred(served))));
    rows.push({
      'transfers and streams': size,
      'desk to stream, ms': await relay('desk', (id, text) => deskSays(served, transfers.get(id), text)),
      'customer to desk, ms': await relay('customer', (id, text) => served.api.chat('plumber', text, id)),
    });
  }
  return rows;
}

export const deskRelay: Scenario = {
  name: 'desk-relay',
  about: `A message between a webhook desk and a customer; the median of ${TRIES}`,
  run: (bench) => withServer(desk, (url) => inBothModes(bench, { plumber: plumber(url) }, measure)),
};
