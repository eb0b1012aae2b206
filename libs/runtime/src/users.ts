import { randomUUID } from 'node:crypto';
import { Refusal } from '@handback/contracts';
import { save, userMemory } from './memory/owners';
import type { Runtime } from './runtime';
import { callerIndex } from './sessions/listings';

const ERASE_BATCH = 100;

/** Erases what agents remember about one user. */
export async function forgetUser(runtime: Runtime, projectId: string, userId: string): Promise<void> {
  const run = userMemory(runtime, projectId, userId);
  if ((await runtime.store.state(run)) === undefined) return;
  if (!(await save(runtime, run, { id: randomUUID(), forget: true, writes: [] })))
    throw new Refusal('INTERNAL_ERROR', 'The memory could not be erased.');
}

/** Erases a user's sessions, which could write to the memory again, and then the memory. Gives the number of sessions. */
export async function eraseUser(runtime: Runtime, projectId: string, userId: string): Promise<number> {
  const { store, sessions } = runtime;
  const index = [callerIndex(projectId, userId)];
  const total = await store.count(index);
  for (let left = total; left > 0; left -= ERASE_BATCH) {
    const page = await store.page(index, { offset: 0, limit: ERASE_BATCH });
    await Promise.all(
      page.map(({ member: sessionId }) =>
        sessions.erase({ projectId, sessionId }).catch((error: unknown) => {
          if (!(error instanceof Refusal && error.code === 'NOT_FOUND')) throw error;
        }),
      ),
    );
  }
  await forgetUser(runtime, projectId, userId);
  return total;
}
