// LangGraph as its documentation has it: a subgraph for each child, interrupt() to ask, and checkpoints in Postgres.
import { Annotation, Command, END, START, StateGraph, interrupt } from '@langchain/langgraph';
import { PostgresSaver } from '@langchain/langgraph-checkpoint-postgres';
import pg from 'pg';
import { ASK_ID, ASK_ORDER, confirmed, isOrderStatus, onItsWay, serve } from './front.js';

const checkpointer = new PostgresSaver(
  new pg.Pool({ connectionString: process.env.POSTGRES_URL, idleTimeoutMillis: 0 }),
);
await checkpointer.setup();

// Plain objects, because LangChain's message classes cost more to serialize.
const user = (content) => ({ role: 'user', content });
const bot = (content) => ({ role: 'assistant', content });
const messages = () => Annotation({ reducer: (a, b) => a.concat(b), default: () => [] });
const sinceLastUser = (list) =>
  list.slice(list.findLastIndex((m) => m.role === 'user') + 1).map((m) => m.content);

const child = (field, prompt, respond) =>
  new StateGraph(Annotation.Root({ messages: messages(), [field]: Annotation() }))
    .addNode('gather', () => {
      const value = interrupt(prompt);
      return { [field]: value, messages: [bot(prompt), user(value), bot(respond(value))] };
    })
    .addEdge(START, 'gather')
    .compile();
const verify = child('customer_id', ASK_ID, confirmed);
const order = child('order_id', ASK_ORDER, onItsWay);
const graph = new StateGraph(
  Annotation.Root({ messages: messages(), utterance: Annotation(), verified_customer_id: Annotation() }),
)
  .addNode(
    'supervisor',
    (s) =>
      new Command({ goto: !s.verified_customer_id ? 'verify' : isOrderStatus(s.utterance) ? 'order' : END }),
    { ends: ['verify', 'order', END] },
  )
  .addNode('verify', async (_, config) => {
    const out = await verify.invoke({}, config);
    return { verified_customer_id: out.customer_id, messages: out.messages };
  })
  .addNode('order', async (_, config) => ({ messages: (await order.invoke({}, config)).messages }))
  .addEdge(START, 'supervisor')
  .addEdge('verify', 'supervisor')
  .compile({ checkpointer });

await serve(async ({ id, text, first }) => {
  const input = first ? { utterance: text, messages: [user(text)] } : new Command({ resume: text });
  // "exit" is its fastest setting: one checkpoint a turn.
  const out = await graph.invoke(input, { configurable: { thread_id: id }, durability: 'exit' });
  return [...sinceLastUser(out.messages), ...(out.__interrupt__ ?? []).map(({ value }) => value)];
});
