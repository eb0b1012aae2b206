import { Redis, type RedisOptions } from 'ioredis';
import type { Adapters, OnError } from './ports';
import { RabbitBus } from './rabbit-bus';
import { BullTimers } from './redis/bull-timers';
import { RedisStore } from './redis/redis-store';

export interface ClusterOptions {
  redisUrl: string;
  amqpUrl: string;
  namespace: string;
  onError: OnError;
}

/** While Redis is down a command fails at once, and is never sent a second time behind its caller's back. */
const FAIL_FAST: RedisOptions = {
  enableOfflineQueue: false,
  maxRetriesPerRequest: 0,
  autoResendUnfulfilledCommands: false,
};

/** Redis, RabbitMQ and BullMQ. Waits until Redis answers. */
export async function openCluster({
  redisUrl,
  amqpUrl,
  namespace,
  onError,
}: ClusterOptions): Promise<Adapters> {
  const connect = (options: RedisOptions): Redis =>
    new Redis(redisUrl, {
      ...options,
      retryStrategy: (attempt) => Math.min(attempt * 100, 1000),
    } as RedisOptions).on('error', (error) => onError(error, 'Redis'));
  const [redis, subscriber] = [connect({ ...FAIL_FAST, enableAutoPipelining: true }), connect(FAIL_FAST)];
  const [bus] = await Promise.all([
    RabbitBus.open(amqpUrl, namespace, onError),
    ...[redis, subscriber].map((client) => new Promise((ready) => client.once('ready', ready))),
  ]);
  return {
    store: new RedisStore(redis, subscriber, namespace),
    bus,
    timers: new BullTimers(connect({ maxRetriesPerRequest: null }), namespace, onError),
  };
}
