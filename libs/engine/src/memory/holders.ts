import { isWithin, persistentAt, storedPath } from '@handback/language';
import type { Frame } from '../session';
import type { Turn } from '../turn';

export const GRANTED = 'granted_memory';

/** `read` and `readwrite` reach the tree's own value. A `copy` is the value as it was when granted. */
export type Granted = 'read' | 'readwrite' | 'copy';

export const isGranted = (path: string): boolean => isWithin(path, GRANTED);

/** The granted path that `granted_memory.<path>` names. */
const grantedPath = (path: string): string => storedPath(path.slice(GRANTED.length + 1));

export const grantAt = ({ grants }: Frame, path: string): Granted | undefined =>
  grants && isGranted(path)
    ? Object.entries(grants).find(([granted]) => isWithin(grantedPath(path), granted))?.[1]
    : undefined;

/** Where a path lies in `session.memory`. Undefined for one of the agent's own variables. */
export function sharedPath(turn: Turn, frame: Frame, path: string): string | undefined {
  const granted = grantAt(frame, path);
  if (granted) return granted === 'copy' ? undefined : grantedPath(path);
  return persistentAt(turn.agentOf(frame), path) && storedPath(path);
}

/** A path as it lies among the agent's own variables. */
export const ownPath = (path: string): string =>
  path.startsWith(`${GRANTED}.`) ? `${GRANTED}.${grantedPath(path)}` : path;
