import type { SessionStatus } from '@handback/contracts';
import type { Session } from '@handback/engine';
import type { Operation } from '@handback/store';

/** A place in an index. */
export type Listing = [index: string, member: string, score: number];

export const sessionIndex = (projectId: string, status: SessionStatus, channel?: string): string =>
  `sessions:${projectId}:${status}${channel ? `:${channel}` : ''}`;

/** Everywhere that a session is listed. Indexes are derived from the state, so the two cannot disagree. */
export function listingsOf({ id, projectId, status, channel, createdAt }: Session): Listing[] {
  return [
    [sessionIndex(projectId, status), id, createdAt],
    [sessionIndex(projectId, status, channel), id, createdAt],
  ];
}

/** The operations that turn one set of listings into the other. */
export function relist(before: Listing[], after: Listing[]): Operation[] {
  const scoreIn = (listings: Listing[], [index, member]: Listing): number | undefined =>
    listings.find((other) => other[0] === index && other[1] === member)?.[2];
  return [
    ...before
      .filter((listing) => scoreIn(after, listing) === undefined)
      .map(([index, member]): Operation => ['unscore', index, member]),
    ...after
      .filter((listing) => scoreIn(before, listing) !== listing[2])
      .map((listing): Operation => ['score', ...listing]),
  ];
}
