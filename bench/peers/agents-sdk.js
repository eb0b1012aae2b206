// OpenAI Agents SDK with a scripted model. One Redis GET and one SET per turn, no lock.
import { Agent, Runner, Usage, handoff, setTracingDisabled } from '@openai/agents';
import Redis from 'ioredis';
import { z } from 'zod';
import { ASK_ID, ASK_ORDER, confirmed, isOrderStatus, onItsWay, serve } from './front.js';

setTracingDisabled(true);
const redis = new Redis(process.env.REDIS_URL, { enableAutoPipelining: true });

let calls = 0;
const say = (text) => ({
  type: 'message',
  role: 'assistant',
  status: 'completed',
  content: [{ type: 'output_text', text }],
});
const transfer = (to, args = {}) => ({
  type: 'function_call',
  callId: `call_${++calls}`,
  name: `transfer_to_${to}`,
  status: 'completed',
  arguments: JSON.stringify(args),
});
const scripted = (decide) => ({
  getResponse: async (request) => ({ usage: new Usage(), output: decide(request) }),
  getStreamedResponse() {
    throw new Error('not used');
  },
});
const answer = ({ input }) => (input.at(-1).role === 'user' ? input.at(-1).content : undefined);

const order = new Agent({
  name: 'order',
  instructions: 'Tell a verified customer the status of an order',
  model: scripted((r) => [say(answer(r) ? onItsWay(answer(r)) : ASK_ORDER)]),
});
const verify = new Agent({
  name: 'verify',
  instructions: 'Collect and confirm the customer ID, then return it to the supervisor',
  model: scripted((r) =>
    answer(r)
      ? [say(confirmed(answer(r))), transfer('supervisor', { customer_id: answer(r) })]
      : [say(ASK_ID)],
  ),
});
const supervisor = new Agent({
  name: 'supervisor',
  instructions: ({ context }) =>
    `Verify the customer, then answer the original order question. Verified: ${context.verified_customer_id ?? 'no'}`,
  model: scripted((r) => [
    r.systemInstructions.endsWith('Verified: no')
      ? transfer('verify')
      : isOrderStatus(r.input[0].content)
        ? transfer('order')
        : say('Sorry.'),
  ]),
  handoffs: [handoff(verify), handoff(order)],
});
verify.handoffs = [
  handoff(supervisor, {
    inputType: z.object({ customer_id: z.string() }),
    onHandoff: ({ context }, input) => {
      context.verified_customer_id = input.customer_id;
    },
  }),
];
const agents = { supervisor, verify, order };
const runner = new Runner({ tracingDisabled: true });

await serve(async ({ id, text }) => {
  const key = `agents:${id}`;
  const state = JSON.parse(await redis.get(key)) ?? { agent: 'supervisor', history: [], context: {} };
  const result = await runner.run(agents[state.agent], [...state.history, { role: 'user', content: text }], {
    context: state.context,
  });
  await redis.set(
    key,
    JSON.stringify({ agent: result.lastAgent.name, history: result.history, context: state.context }),
  );
  return result.newItems.filter((item) => item.type === 'message_output_item').map((item) => item.content);
});
