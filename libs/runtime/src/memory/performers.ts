import { setTimeout as sleep } from 'node:timers/promises';
import { loadMemoryEffect, saveMemoryEffect, type Facts, type Owner } from '@handback/engine';
import { deliver, type Ground } from '@handback/runner';
import type { Run } from '@handback/store';
import { performer, type Performer, type TurnContext } from '../effects/perform';
import { MEMORY, receiptKey, type Batch, type StoredMemory } from './memory-run';

const MAX_QUEUE_DEPTH = 10_000;
const DELIVERIES = 4;
/** About two seconds in all. */
const POLL_DELAYS_MS = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024];

/** A keyed digest stands for the user, so that no key in the store names one. */
function runOf({ runtime, session }: TurnContext, owner: Owner): Run {
  const who =
    owner === 'user' ? runtime.vault.sign('user', session.caller?.['userId']).toString('hex', 0, 16) : owner;
  return { kind: MEMORY, id: `${session.projectId}:${who}` };
}

async function load({ store, vault }: Ground, run: Run): Promise<Facts> {
  const sealed = await store.state(run);
  return sealed ? vault.open<StoredMemory>(sealed).facts : { values: {} };
}

/** Waits for the receipt, so that whatever follows the reply sees the write. The receipt makes a repeat harmless. */
async function save(ground: Ground, run: Run, batch: Batch): Promise<boolean> {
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

export const MEMORY_PERFORMERS: Performer[] = [
  performer(loadMemoryEffect, (owner, step, context) =>
    step.read(() => load(context.runtime, runOf(context, owner))),
  ),
  performer(saveMemoryEffect, ({ owner, writes }, step, context) => {
    const send = (): Promise<boolean> =>
      save(context.runtime, runOf(context, owner), { id: step.id, writes });
    return step.write(send, send);
  }),
];
