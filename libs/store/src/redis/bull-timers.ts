import { hash } from 'node:crypto';
import { Queue, Worker } from 'bullmq';
import type { OnError, Timers } from '../ports';
import type { Connection } from './connections';

const CONCURRENCY = 256;

/** BullMQ keeps the ids of past jobs in its event stream, where none may name an erased session. */
const opaque = (jobId: string): string => `j${hash('sha256', jobId, 'base64url').slice(0, 18)}`;

export class BullTimers implements Timers {
  private readonly queues = new Map<string, Queue<string>>();
  private readonly workers: Worker[] = [];
  private readonly prefix: string;

  constructor(
    private readonly connection: Connection,
    namespace: string,
    private readonly onError: OnError,
  ) {
    // The hash tag keeps a queue's keys in one slot of a Redis Cluster.
    this.prefix = `${namespace}:{timers}`;
  }

  private queueOf(name: string): Queue<string> {
    const { connection, prefix } = this;
    const queue =
      this.queues.get(name) ??
      new Queue<string>(name, { connection, prefix, streams: { events: { maxLen: 100 } } }).on(
        'error',
        (error) => this.onError(error, 'timers'),
      );
    this.queues.set(name, queue);
    return queue;
  }

  set(queue: string, jobId: string, runId: string, delay: number): void {
    // While its options fit in 64 bytes, Redis keeps a job in half the room.
    const options = { jobId: opaque(jobId), delay: Math.max(0, delay) };
    this.queueOf(queue)
      .add(queue, runId, options)
      .catch((error: unknown) => this.onError(error, 'timers'));
  }

  cancel(queue: string, jobId: string): void {
    this.queueOf(queue)
      .remove(opaque(jobId))
      .catch((error: unknown) => this.onError(error, 'timers'));
  }

  consume(queue: string, handler: (runId: string) => Promise<void>): void {
    const { connection, prefix } = this;
    const worker = new Worker<string>(queue, ({ data }) => handler(data), {
      connection,
      prefix,
      concurrency: CONCURRENCY,
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 0 },
    });
    this.workers.push(worker.on('error', (error) => this.onError(error, 'timers')));
  }

  async close(): Promise<void> {
    await Promise.all([
      ...this.workers.map((worker) => worker.close(true)),
      ...[...this.queues.values()].map((queue) => queue.close()),
    ]);
    this.connection.disconnect();
  }
}
