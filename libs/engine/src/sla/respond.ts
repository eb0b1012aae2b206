import type { Task } from '../escalation/task';
import { announceTask } from '../outbox';
import type { Turn } from '../turn';

/** A person has turned to the task. Only the first time counts. */
export function noteResponse(turn: Turn, task: Task, at = turn.now): void {
  if (task.firstResponseAt !== undefined) return;
  task.firstResponseAt = at;
  announceTask(turn, 'responded', task, at);
}
