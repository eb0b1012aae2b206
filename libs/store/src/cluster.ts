import type { Adapters, OnError } from './ports';
import { RabbitBus } from './rabbit-bus';
import { BullTimers } from './redis/bull-timers';
import { connectRedis } from './redis/connections';
import { RedisStore } from './redis/redis-store';

export interface ClusterOptions {
  redisUrl: string;
  amqpUrl: string;
  namespace: string;
  onError: OnError;
}

/** Redis, RabbitMQ and BullMQ. Waits until Redis answers. */
export async function openCluster({
  redisUrl,
  amqpUrl,
  namespace,
  onError,
}: ClusterOptions): Promise<Adapters> {
  const [bus, { commands, subscriber, timers }] = await Promise.all([
    RabbitBus.open(amqpUrl, namespace, onError),
    connectRedis(redisUrl, onError),
  ]);
  return {
    store: new RedisStore(commands, subscriber, namespace),
    bus,
    timers: new BullTimers(timers, namespace, onError),
  };
}
