import { connect } from 'amqplib';
import { Cluster, Redis } from 'ioredis';

export type Mode = 'embedded' | 'cluster';

/** Every queue that a service declares. */
const QUEUES = ['session', 'memory', 'connector-action', 'delegate', 'transfer', 'notification'].map(
  (kind) => `${kind}.due`,
);

export const clusterUrls = (): { REDIS_URL: string; AMQP_URL: string } => ({
  REDIS_URL: process.env['REDIS_URL'] ?? '',
  AMQP_URL: process.env['AMQP_URL'] ?? '',
});

/** A client for one server, or for the Redis Cluster that it belongs to. */
export async function openRedis(url: string): Promise<Redis | Cluster> {
  const first = new Redis(url);
  if (!(await first.info('cluster')).includes('cluster_enabled:1')) return first;
  first.disconnect();
  const cluster = new Cluster([url], { lazyConnect: true });
  await cluster.connect();
  return cluster;
}

/** Calls `visit` with each key of a namespace, and the node that holds it. */
export async function visitKeys(
  url: string,
  namespace: string,
  visit: (node: Redis, key: string) => Promise<unknown>,
): Promise<void> {
  const redis = await openRedis(url);
  const nodes = redis instanceof Cluster ? redis.nodes('master') : [redis];
  try {
    for (const node of nodes)
      for await (const keys of node.scanStream({ match: `${namespace}:*`, count: 10_000 }) as AsyncIterable<
        string[]
      >)
        await Promise.all(keys.map((key) => visit(node, key)));
  } finally {
    redis.disconnect();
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
