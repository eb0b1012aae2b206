import type { SessionStatus } from '@handback/contracts';
import type { Session } from '@handback/engine';
import type { Operation } from '@handback/store';
import { taskListings } from '../tasks/listings';

/** A place in an index. */
export type Listing = [index: string, member: string, score: number];

export const sessionIndex = (projectId: string, status: SessionStatus, channel?: string): string =>
  `sessions:${projectId}:${status}${channel ? `:${channel}` : ''}`;

export const callerIndex = (projectId: string, userId: string): string =>
  `callers:${projectId}:${JSON.stringify(userId)}`;

/** Everywhere that a session is listed. Indexes are derived from the state, so the two cannot disagree. */
export function listingsOf({
  id,
  projectId,
  status,
  channel,
  caller,
  createdAt,
  tasks = [],
}: Session): Listing[] {
  const userId = caller?.['userId'];
  return [
    [sessionIndex(projectId, status), id, createdAt],
    [sessionIndex(projectId, status, channel), id, createdAt],
    ...(typeof userId === 'string'
      ? [[callerIndex(projectId, userId), id, createdAt] satisfies Listing]
      : []),
    ...tasks.flatMap((task) => taskListings(projectId, task)),
  ];
}

/** The operations that turn one set of listings into the other. */
export function relist(before: Listing[], after: Listing[]): Operation[] {
  const keyOf = ([index, member]: Listing): string => `${member} ${index}`;
  const gone = new Map(before.map((listing) => [keyOf(listing), listing]));
  const scored = after.filter((listing) => {
    const score = gone.get(keyOf(listing))?.[2];
    gone.delete(keyOf(listing));
    return score !== listing[2];
  });
  return [
    ...[...gone.values()].map(([index, member]): Operation => ['unscore', index, member]),
    ...scored.map((listing): Operation => ['score', ...listing]),
  ];
}
