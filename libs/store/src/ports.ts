import type { Store } from './store';

/** Calls a service to its work. A call may be lost or repeated: the store's due index is the truth. */
export interface Bus {
  call(queue: string, runId: string): void;
  /** A message is acknowledged once the handler settles. */
  consume(queue: string, handler: (message: unknown) => Promise<void>): Promise<void>;
  /** Puts a persistent event on the topic exchange, and resolves once the broker has it. Absent where there is no broker. */
  publish?(routingKey: string, id: string, json: string): Promise<void>;
  isUp(): boolean;
  close(): Promise<void>;
}

/** Wakes a run on time. The deadline itself is in the store, so a lost job only makes it later. */
export interface Timers {
  /** Setting the same `jobId` again changes nothing. */
  set(queue: string, jobId: string, runId: string, delay: number): void;
  cancel(queue: string, jobId: string): void;
  consume(queue: string, handler: (runId: string) => Promise<void>): void;
  close(): Promise<void>;
}

export interface Adapters {
  store: Store;
  bus: Bus;
  timers: Timers;
}

/** Told of a failure that no caller is waiting on. */
export type OnError = (error: unknown, source: string) => void;
