import type { DeskCommand, DeskOpening, Target } from '@handback/contracts';
import type { Task } from './escalation/task';
import type { Turn } from './turn';

export type TaskChange =
  | 'created'
  | 'assigned'
  | 'claimed'
  | 'responded'
  | 'warning'
  | 'breached'
  | 'raised'
  | 'resolved'
  | 'expired'
  | 'cancelled';

export interface TaskNews {
  to: 'task';
  change: TaskChange;
  at: number;
  /** As the change left it. */
  task: Task;
  /** What a warning or a breach is about. */
  target?: Target;
}

/** Something that leaves the session in the same commit as its turn. */
export type Outgoing =
  | {
      to: 'desk';
      transferId: string;
      /** The engine holds neither the transcript nor the version, so the runtime adds them. */
      command: Exclude<DeskCommand, DeskOpening> | Omit<DeskOpening, 'history' | 'version'>;
    }
  /** The task's `CONNECTOR_ACTION` is to run. */
  | { to: 'connector'; task: Task }
  | TaskNews;

export function announceTask(
  turn: Turn,
  change: TaskChange,
  task: Task,
  at = turn.now,
  target?: Target,
): void {
  turn.outbox.push({ to: 'task', change, at, task: { ...task }, target });
}
