// What the peers share: the conversation's lines, and an HTTP front.
import Fastify from 'fastify';

export const ASK_ID = 'Which customer number do you have?';
export const ASK_ORDER = 'Which order do you mean?';
export const confirmed = (id) => `Welcome back, customer ${id}.`;
export const onItsWay = (id) => `Order ${id} has left our warehouse.`;
export const isOrderStatus = (text) => /order/i.test(text);

/** POST /turn {id, text, first} gives {replies}. `first` saves a peer the read that tells a start from a resume. */
export async function serve(turn) {
  const app = Fastify();
  app.post('/turn', async ({ body }) => ({ replies: await turn(body) }));
  await app.listen({ host: '127.0.0.1', port: Number(process.env.PORT) });
}
