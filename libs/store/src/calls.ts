import type { RunsDue } from '@handback/contracts';

/** Small enough that one tick's calls still spread over the copies of a service. */
const MAX_BATCH = 16;

/** Groups the calls of one tick into few messages. */
export function batchCalls(
  send: (queue: string, message: RunsDue) => void,
  later: (flush: () => void) => unknown = setImmediate,
): (queue: string, runId: string) => void {
  let waiting = new Map<string, string[]>();
  const flush = (): void => {
    const batches = waiting;
    waiting = new Map();
    for (const [queue, runIds] of batches)
      while (runIds.length) send(queue, { runIds: runIds.splice(0, MAX_BATCH) });
  };
  return (queue, runId) => {
    if (!waiting.size) later(flush);
    const runIds = waiting.get(queue);
    if (runIds) runIds.push(runId);
    else waiting.set(queue, [runId]);
  };
}
