import { Priority, type Standing, type TaskStatus } from '@handback/contracts';
import { isLive, isOpen, standingOf, type Task } from '@handback/engine';
import type { ScoreRange } from '@handback/store';
import type { Listing } from '../sessions/listings';

/** Wider than any due time, so that a score orders by priority first and each priority is one range of scores. */
const BAND = 1e14;

type Facet = [name: string, value: string | undefined];

export interface TaskFilter {
  queue?: string;
  assignedTo?: string;
  assignedToTeam?: string;
  /** For closed tasks only. Open ones are narrowed with `urgencyRange`. */
  priority?: Priority;
}

const facetsOf = ({ queue, assignedTo, assignedToTeam, priority }: TaskFilter): string[] =>
  (
    [
      ['q', queue],
      ['u', assignedTo],
      ['t', assignedToTeam],
      ['p', priority],
    ] satisfies Facet[]
  ).flatMap(([name, value]) => (value === undefined ? [] : `:${name}=${JSON.stringify(value)}`));

export const taskIndex = (projectId: string, status: TaskStatus, filter: TaskFilter = {}): string =>
  `tasks:${projectId}:${status}${facetsOf(filter).join('')}`;

export const transferIndex = (projectId: string, status: 'waiting' | 'active', queue?: string): string =>
  `transfers:${projectId}:${status}${facetsOf({ queue }).join('')}`;

export const standingIndex = (projectId: string, standing: Standing, queue?: string): string =>
  `sla:${projectId}:${standing}${facetsOf({ queue }).join('')}`;

const floorOf = (priority: Priority): number => Priority.options.indexOf(priority) * BAND;

export const urgencyRange = (priority?: Priority): ScoreRange =>
  priority ? { min: floorOf(priority), max: floorOf(priority) + BAND - 1 } : {};

/** A task is listed under every combination of filters that finds it, so that no query scans. */
export function taskListings(projectId: string, task: Task): Listing[] {
  const { id, status, queue, priority, assignedToTeam, transfer } = task;
  const assignedTo = task.claimedBy ?? task.assignedTo;
  const score = isOpen(task) ? floorOf(priority) + task.dueAt : (task.closedAt ?? 0);
  const listings = facetsOf({
    queue,
    assignedTo,
    assignedToTeam,
    priority: isOpen(task) ? undefined : priority,
  })
    .reduce(
      (indexes, facet) => [...indexes, ...indexes.map((index) => index + facet)],
      [taskIndex(projectId, status)],
    )
    .map((index): Listing => [index, id, score]);
  const standing = standingOf(task);
  if (isOpen(task) && standing !== 'on_track')
    for (const each of [undefined, queue])
      listings.push([standingIndex(projectId, standing, each), id, score]);
  if (!isLive(transfer)) return listings;
  const stage = transfer.status === 'active' ? 'active' : 'waiting';
  const indexes = [transferIndex(projectId, stage), transferIndex(projectId, stage, queue)];
  return [...listings, ...indexes.map((index): Listing => [index, id, floorOf(priority) + task.createdAt])];
}
