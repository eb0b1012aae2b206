import type { ChatReply } from '@handback/contracts';
import { Pool } from 'undici';
import type { Mode } from '../test/support/servers';
import { ADMIN_KEY, Stack } from '../test/support/stack';
import { measure, type Exchange, type Say } from './load';
import type { Row, Scenario } from './scenario';

const CONVERSATIONS = [1, 64];

/** Two handoffs, a return and a replay. The numbers differ each time, so a reply meant for another customer shows. */
const script = (n: number): Exchange[] => [
  { text: 'Where is my order?', replies: ['Which customer number do you have?'] },
  { text: `C-${n}`, replies: [`Welcome back, customer C-${n}.`, 'Which order do you mean?'] },
  { text: `A-${n}`, replies: [`Order A-${n} has left our warehouse.`] },
];

function customerOf(pool: Pool): Say {
  let sessionId: string | undefined;
  return async (message) => {
    const { statusCode, body } = await pool.request({
      method: 'POST',
      path: '/api/v1/chat/agent',
      headers: { authorization: `Bearer ${ADMIN_KEY}`, 'content-type': 'application/json' },
      body: JSON.stringify({ projectId: 'order-desk', sessionId, message }),
    });
    if (statusCode !== 200) throw new Error(`HTTP ${statusCode}: ${await body.text()}`);
    const reply = (await body.json()) as ChatReply;
    sessionId = reply.sessionId;
    return reply.messages.map(({ content }) => content);
  };
}

export const turns = (mode: Mode): Scenario => ({
  name: mode,
  about: `A three-turn conversation over HTTP, on ${mode === 'embedded' ? 'one process with SQLite' : 'a router and an executor with Redis and RabbitMQ'}`,
  async run({ seconds, servers }) {
    const stack = new Stack(mode, mode === 'cluster' ? (await servers()).env : {}).add('bench/order-desk');
    try {
      const pool = new Pool((await stack.start()).router.url);
      const rows: Row[] = [];
      for (const conversations of CONVERSATIONS)
        rows.push(await measure({ open: () => customerOf(pool), script, conversations, seconds }));
      await pool.close();
      return rows;
    } finally {
      await stack.stop();
    }
  },
});
