import { isIP } from 'node:net';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import type { OnError } from '../ports';
import { pipelined } from './pipelining';
import { ShardedRedis } from './sharded-redis';
import { watch } from './watchdog';

export type Connection = Redis | Cluster;

export interface Connections {
  commands: Connection;
  subscriber: Connection;
  /** BullMQ wants its commands to wait while Redis is down. */
  timers: Connection;
}

/** While Redis is down a command fails at once, and is never sent a second time behind its caller's back. */
const FAIL_FAST: RedisOptions = {
  enableOfflineQueue: false,
  maxRetriesPerRequest: 0,
  autoResendUnfulfilledCommands: false,
};

const retryStrategy = (attempt: number): number => Math.min(attempt * 100, 1000);

/** A socket closes a moment before its client's status says so. */
export const isUp = (connection: Connection): boolean =>
  connection.status === 'ready' &&
  (connection instanceof ShardedRedis ? connection.isWhole : (connection as Redis).stream.writable);

// `events.once` would give up at the first error.
const ready = (connection: Connection): Promise<unknown> =>
  new Promise((done) => connection.once('ready', done));

/** Hosted services choose a certificate by the name, and a cluster's nodes announce only addresses. */
function tlsOf(url: string): RedisOptions {
  const { protocol, hostname } = new URL(url);
  if (protocol !== 'rediss:') return {};
  return { tls: isIP(hostname.replace(/^\[|\]$/g, '')) ? {} : { servername: hostname } };
}

/** Waits until Redis answers. The URL names a single server, or any node of a Redis Cluster. */
export async function connectRedis(url: string, onError: OnError): Promise<Connections> {
  const report = (error: unknown): void => onError(error, 'Redis');
  const single = (options: RedisOptions): Redis =>
    new Redis(url, {
      ...options,
      ...tlsOf(url),
      retryStrategy,
      // After a failover the old primary stays connected as a replica, and the name leads to the new one.
      reconnectOnError: ({ message }) => message.startsWith('READONLY'),
    } as RedisOptions).on('error', report);

  const first = watch(pipelined(single(FAIL_FAST)));
  await ready(first);
  if (!(await first.info('cluster')).includes('cluster_enabled:1')) {
    const subscriber = watch(single(FAIL_FAST));
    await ready(subscriber);
    return { commands: first, subscriber, timers: single({ maxRetriesPerRequest: null }) };
  }

  first.disconnect();
  const { host, port, username, password, tls } = first.options;
  const seeds = [{ host, port }];
  const options = { redisOptions: { username, password, tls }, clusterRetryStrategy: retryStrategy };
  // A cluster client keeps a connection of its own to each node for subscriptions.
  const commands = new ShardedRedis(seeds, { ...options, shardedSubscribers: true })
    .on('error', report)
    .on('node error', report)
    .on('+node', (node: Redis) => watch(pipelined(node)));
  await ready(commands);
  return { commands, subscriber: commands, timers: new Cluster(seeds, options).on('error', report) };
}
