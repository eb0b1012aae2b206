import { randomUUID } from 'node:crypto';
import { openCluster, openEmbedded, type Adapters } from '@handback/store';
import { eventually } from './host';
import { clusterUrls, removeNamespace, type Mode } from './servers';

export interface TestAdapters extends Adapters {
  /** What was reported with no caller waiting. */
  errors: unknown[];
  close(): Promise<void>;
}

/** One adapter set, empty and connected. */
export async function openAdapters(mode: Mode): Promise<TestAdapters> {
  const namespace = `test-${randomUUID()}`;
  const errors: unknown[] = [];
  const onError = (error: unknown): void => void errors.push(error);
  const { REDIS_URL: redisUrl, AMQP_URL: amqpUrl } = clusterUrls();
  const { store, bus, timers } = await (mode === 'embedded'
    ? openEmbedded(':memory:', onError)
    : openCluster({ redisUrl, amqpUrl, namespace, onError }));
  await eventually(() => bus.isUp(), 'the bus');
  const close = async (): Promise<void> => {
    await Promise.all([bus.close(), timers.close()]);
    await store.close();
    if (mode === 'cluster') await removeNamespace(namespace);
  };
  return { store, bus, timers, errors, close };
}
