import { connect } from 'amqplib';
import { Redis } from 'ioredis';

export type Mode = 'embedded' | 'cluster';

/** Every queue that a service declares. */
const QUEUES = ['session.due', 'delegate.due', 'transfer.due', 'notification.due'];

export const clusterUrls = (): { REDIS_URL: string; AMQP_URL: string } => ({
  REDIS_URL: process.env['REDIS_URL'] ?? '',
  AMQP_URL: process.env['AMQP_URL'] ?? '',
});

/** Calls `visit` with each key of a namespace, and the node that holds it. */
export async function visitKeys(
  url: string,
  namespace: string,
  visit: (node: Redis, key: string) => Promise<unknown>,
): Promise<void> {
  const first = new Redis(url);
  const isCluster = (await first.info('cluster')).includes('cluster_enabled:1');
  const slots = isCluster ? await first.cluster('SLOTS') : [];
  const primaries = new Set(slots.map(([, , primary]) => `redis://${primary?.[0]}:${primary?.[1]}`));
  const nodes = isCluster ? [...primaries].map((primary) => new Redis(primary)) : [first];
  try {
    for (const node of nodes)
      for await (const keys of node.scanStream({ match: `${namespace}:*`, count: 10_000 }) as AsyncIterable<
        string[]
      >)
        await Promise.all(keys.map((key) => visit(node, key)));
  } finally {
    for (const node of [first, ...nodes]) node.disconnect();
  }
}

/** Leaves the suite's servers as they were found. A test's own servers take their data with them. */
export async function removeNamespace(
  namespace: string,
  { REDIS_URL = '', AMQP_URL = '' }: NodeJS.ProcessEnv = clusterUrls(),
): Promise<void> {
  if (REDIS_URL !== clusterUrls().REDIS_URL) return;
  await visitKeys(REDIS_URL, namespace, (node, key) => node.unlink(key));
  const connection = await connect(AMQP_URL);
  const channel = await connection.createChannel();
  for (const queue of QUEUES) await channel.deleteQueue(`${namespace}.${queue}`);
  await channel.deleteExchange(`${namespace}.events`);
  await connection.close();
}
