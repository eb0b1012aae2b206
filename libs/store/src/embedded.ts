import { batchCalls } from './calls';
import type { Adapters, Bus, OnError, Timers } from './ports';
import { SqliteStore } from './sqlite/sqlite-store';

/** The sweep finds a later deadline in good time, so no process holds a timer for days. */
const MAX_DELAY_MS = 5 * 60_000;

function localBus(onError: OnError): Bus {
  const handlers = new Map<string, (message: unknown) => Promise<void>>();
  return {
    call: batchCalls(
      (queue, message) =>
        void handlers
          .get(queue)?.(message)
          .catch((error: unknown) => onError(error, queue)),
      // Soon enough for the claim to join the transaction that accepted the input.
      queueMicrotask,
    ),
    consume: async (queue, handler) => void handlers.set(queue, handler),
    isUp: () => true,
    close: async () => handlers.clear(),
  };
}

function localTimers(onError: OnError): Timers {
  const handlers = new Map<string, (runId: string) => Promise<void>>();
  const jobs = new Map<string, NodeJS.Timeout>();
  return {
    set(queue, jobId, runId, delay) {
      if (delay > MAX_DELAY_MS || jobs.has(jobId)) return;
      const fire = (): void => {
        jobs.delete(jobId);
        handlers
          .get(queue)?.(runId)
          .catch((error: unknown) => onError(error, queue));
      };
      // A Node timer can fire a millisecond before the clock says that it is due.
      jobs.set(jobId, setTimeout(fire, delay + 1).unref());
    },
    cancel(_queue, jobId) {
      clearTimeout(jobs.get(jobId));
      jobs.delete(jobId);
    },
    consume: (queue, handler) => void handlers.set(queue, handler),
    close: async () => jobs.forEach(clearTimeout),
  };
}

/** One SQLite file, or `:memory:`, with the bus and the timers in this process. */
export const openEmbedded = (file: string, onError: OnError): Adapters => ({
  store: new SqliteStore(file),
  bus: localBus(onError),
  timers: localTimers(onError),
});
