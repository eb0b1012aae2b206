import { SessionStatus } from '@handback/contracts';
import { DEFAULT_CHANNEL, type Session } from '@handback/engine';
import type { Operation } from '@handback/store';
import { taskListings } from '../tasks/listings';

/** A place in an index. */
export type Listing = [index: string, member: string, score: number];

/** Sessions on any other channel are listed under this name too, which no channel can have. So most are listed once. */
const NOT_DEFAULT = '*';

const sessionIndex = (projectId: string, status: SessionStatus, channel: string): string =>
  `sessions:${projectId}:${status}:${channel}`;

/** The indexes that hold each matching session exactly once. */
export const sessionIndexes = (projectId: string, status?: SessionStatus, channel?: string): string[] =>
  (status ? [status] : SessionStatus.options).flatMap((each) =>
    (channel ? [channel] : [DEFAULT_CHANNEL, NOT_DEFAULT]).map((name) => sessionIndex(projectId, each, name)),
  );

export const callerIndex = (projectId: string, userId: string): string =>
  `callers:${projectId}:${JSON.stringify(userId)}`;

/** Everywhere that a session is listed. Indexes are derived from the state, so the two cannot disagree. */
export interface Listed {
  /** Nothing else that lists the session itself ever changes. */
  status?: SessionStatus;
  tasks: Listing[];
}

export const UNLISTED: Listed = { tasks: [] };

export const listedOf = ({ projectId, status, tasks }: Session): Listed => ({
  status,
  tasks: tasks?.flatMap((task) => taskListings(projectId, task)) ?? [],
});

function relistTasks(before: Listing[], after: Listing[]): Operation[] {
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

/** The operations that take a session from one set of listings to the other. */
export function relist(
  { id, projectId, channel, caller, createdAt }: Session,
  before: Listed,
  after: Listed,
): Operation[] {
  const operations = before.tasks.length || after.tasks.length ? relistTasks(before.tasks, after.tasks) : [];
  if (before.status === after.status) return operations;
  const move = (from?: string, to?: string): void => {
    if (from === to) return;
    if (from) operations.push(['unscore', from, id]);
    if (to) operations.push(['score', to, id, createdAt]);
  };
  for (const each of channel === DEFAULT_CHANNEL ? [channel] : [NOT_DEFAULT, channel])
    move(
      before.status && sessionIndex(projectId, before.status, each),
      after.status && sessionIndex(projectId, after.status, each),
    );
  const userId = caller?.['userId'];
  if (typeof userId === 'string')
    move(before.status && callerIndex(projectId, userId), after.status && callerIndex(projectId, userId));
  return operations;
}
