import { loadMemoryEffect, saveMemoryEffect, type Facts, type Owner } from '@handback/engine';
import type { Ground } from '@handback/runner';
import type { Run } from '@handback/store';
import { performer, type Performer, type TurnContext } from '../effects/perform';
import type { StoredMemory } from './memory-run';
import { digestOf, projectMemory, save, userMemory } from './owners';

const runOf = ({ runtime, session: { projectId, caller } }: TurnContext, owner: Owner): Run =>
  owner === 'user' ? userMemory(runtime, projectId, caller?.['userId']) : projectMemory(projectId);

async function load({ store, vault }: Ground, run: Run): Promise<Facts> {
  const sealed = await store.state(run);
  return sealed ? vault.open<StoredMemory>(sealed).facts : { values: {} };
}

export const MEMORY_PERFORMERS: Performer[] = [
  performer(loadMemoryEffect, (owner, step, context) =>
    step.read(() => load(context.runtime, runOf(context, owner))),
  ),
  performer(saveMemoryEffect, ({ owner, writes }, step, context) => {
    const send = (): Promise<boolean> =>
      save(context.runtime, runOf(context, owner), {
        id: digestOf(context.runtime, 'batch', step.id),
        writes,
      });
    return step.write(send, send);
  }),
];
