import { setTimeout as sleep } from 'node:timers/promises';
import { deliver, type Ground } from '@handback/runner';
import type { Run } from '@handback/store';
import { MEMORY, receiptKey, type Batch } from './memory-run';

const MAX_QUEUE_DEPTH = 10_000;
const DELIVERIES = 4;
/** About two seconds in all. */
const POLL_DELAYS_MS = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024];

/** Stands for a user or a turn, so that no key of the memory's names one. */
export const digestOf = ({ vault }: Ground, what: 'user' | 'batch', id: unknown): string =>
  vault.sign(what, id).toString('hex', 0, 16);

export const projectMemory = (projectId: string): Run => ({ kind: MEMORY, id: `${projectId}:project` });

export const userMemory = (ground: Ground, projectId: string, userId: unknown): Run => ({
  kind: MEMORY,
  id: `${projectId}:${digestOf(ground, 'user', userId)}`,
});

/** Waits for the receipt, so that whatever follows the reply sees the write. The receipt makes a repeat harmless. */
export async function save(ground: Ground, run: Run, batch: Batch): Promise<boolean> {
  for (let delivery = 0; delivery < DELIVERIES; delivery++) {
    await deliver(ground, run, batch, { create: true, maxDepth: MAX_QUEUE_DEPTH });
    for (const delay of POLL_DELAYS_MS) {
      await sleep(delay);
      const receipt = await ground.store.get(run.id, receiptKey(run.id, batch.id));
      if (receipt) return receipt === 'saved';
    }
  }
  throw new Error('No executor took a write to persistent memory.');
}
