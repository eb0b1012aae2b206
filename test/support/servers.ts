import { connect } from 'amqplib';
import { Redis } from 'ioredis';

export type Mode = 'embedded' | 'cluster';

/** Every queue that a service declares. */
const QUEUES = ['session.due', 'delegate.due', 'transfer.due', 'notification.due'];

export const clusterUrls = (): { REDIS_URL: string; AMQP_URL: string } => ({
  REDIS_URL: process.env['REDIS_URL'] ?? '',
  AMQP_URL: process.env['AMQP_URL'] ?? '',
});

/** Leaves the servers as they were found. */
export async function removeNamespace(
  namespace: string,
  { REDIS_URL = '', AMQP_URL = '' }: NodeJS.ProcessEnv = clusterUrls(),
): Promise<void> {
  const redis = new Redis(REDIS_URL);
  for await (const keys of redis.scanStream({ match: `${namespace}:*`, count: 10_000 }) as AsyncIterable<
    string[]
  >)
    if (keys.length) await redis.unlink(keys);
  redis.disconnect();
  const connection = await connect(AMQP_URL);
  const channel = await connection.createChannel();
  for (const queue of QUEUES) await channel.deleteQueue(`${namespace}.${queue}`);
  await channel.deleteExchange(`${namespace}.events`);
  await connection.close();
}
