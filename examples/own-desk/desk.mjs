// A desk in the terminal that speaks Handback's webhook protocol: docs/desks/webhook.md.
// What you type goes to the customer who has waited longest. /finish ends that transfer.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';

const {
  DESK_SECRET = '',
  DESK_PORT = '4000',
  DESK_CALLBACK = 'http://127.0.0.1:3000/desks/own-desk/workshop',
} = process.env;
if (!DESK_SECRET.startsWith('whsec_')) {
  console.error('Set a secret, the same here and for Handback:');
  console.error('  export DESK_SECRET=whsec_$(openssl rand -base64 32)');
  process.exit(1);
}

const signer = new Webhook(DESK_SECRET);
// A real desk keeps these two in its database.
const handled = new Set();
/** The number of events sent, for each open transfer. */
const transfers = new Map();

/** A customer's text must not be able to steer the terminal. */
const show = (line) => console.log(line.replace(/\p{Cc}/gu, ' '));

function handle({ type, transfer, ...message }) {
  if (type === 'transfer.opened') {
    transfers.set(transfer, 0);
    show(`New transfer ${transfer} in ${message.queue}: ${message.note}`);
    for (const { role, content } of message.history) show(`  ${role}: ${content}`);
  }
  if (type === 'customer.said') show(`${transfer} says: ${message.text}`);
  if (type === 'transfer.closed') {
    transfers.delete(transfer);
    show(`${transfer} is closed: ${message.reason}`);
  }
}

const server = createServer(async (request, response) => {
  let message;
  try {
    message = signer.verify(await text(request), request.headers);
  } catch {
    return response.writeHead(401).end();
  }
  // A retry has the id of the first attempt.
  const id = request.headers['webhook-id'];
  if (!handled.has(id)) handle(message);
  handled.add(id);
  response.writeHead(204).end();
});
server.listen(Number(DESK_PORT), '127.0.0.1', () =>
  show(`The desk is open on port ${server.address().port}.`),
);

async function tell(transfer, event) {
  const seq = transfers.get(transfer) + 1;
  transfers.set(transfer, seq);
  const [id, body] = [randomUUID(), JSON.stringify({ ...event, transfer, seq, name: 'Workshop' })];
  for (let pause = 500; pause < 60_000; pause *= 2) {
    const now = new Date();
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now / 1000)),
      'webhook-signature': signer.sign(id, now, body),
    };
    const response = await globalThis
      .fetch(DESK_CALLBACK, { method: 'POST', headers, body })
      .catch(() => undefined);
    if (response?.ok) return;
    if (response?.status < 500 && response.status !== 429) return show(`Refused: ${await response.text()}`);
    await sleep(pause);
  }
  show(`Handback cannot be reached at ${DESK_CALLBACK}.`);
}

for await (const line of createInterface({ input: process.stdin })) {
  const [transfer] = transfers.keys();
  if (!transfer) show('Nobody is waiting.');
  else if (line.trim() === '/finish') await tell(transfer, { type: 'finished' });
  else if (line.trim()) await tell(transfer, { type: 'said', text: line });
}
