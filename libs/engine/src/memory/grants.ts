import { persistentAt, storedPath, valueAt, type Grant } from '@handback/language';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import { maskAt, withWrite } from './facts';
import { GRANTED } from './holders';
import { carry, store } from './write';

/** Shows a child the paths that its route or delegate entry grants, and no longer those of an earlier one. */
export function grant(turn: Turn, parent: Frame, child: Frame, grants: Grant[] = []): void {
  if (child.grants) Object.assign(child, withWrite(child, { path: GRANTED }), { grants: undefined });
  const memory = turn.session.memory ?? { values: {} };
  for (const {
    path: { text },
    access,
  } of grants) {
    const path = storedPath(text);
    const declared = persistentAt(turn.agentOf(parent), text);
    // The execution_tree prefix must not reach a user's value, nor one that the parent itself may not read.
    const inTree = declared
      ? declared.scope === 'execution_tree' && declared.access !== 'write'
      : path !== text && isTreePath(turn, path);
    const shared = inTree ? valueAt(memory.values, path.split('.')) : undefined;
    const own = declared || !inTree ? carry(turn, parent, text) : carry(turn, parent, path);
    const carried = shared == null ? own : { value: shared, masking: maskAt(memory, path) };
    if (carried.value != null) store(turn, child, `${GRANTED}.${path}`, carried);
    child.grants = { ...child.grants, [path]: inTree ? access : 'copy' };
  }
}

const isTreePath = ({ program }: Turn, path: string): boolean =>
  [...program.agents.values()].every(
    (agent) => (persistentAt(agent, path)?.scope ?? 'execution_tree') === 'execution_tree',
  );
