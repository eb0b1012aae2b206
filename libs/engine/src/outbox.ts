import type { DeskCommand, DeskOpening } from '@handback/contracts';
import type { Task } from './escalation/task';
import type { Turn } from './turn';

export type TaskChange =
  'created' | 'assigned' | 'claimed' | 'warning' | 'raised' | 'resolved' | 'expired' | 'cancelled';

/** Something that leaves the session in the same commit as its turn. */
export type Outgoing =
  | {
      to: 'desk';
      transferId: string;
      /** The engine holds neither the transcript nor the version, so the runtime adds them. */
      command: Exclude<DeskCommand, DeskOpening> | Omit<DeskOpening, 'history' | 'version'>;
    }
  | { to: 'task'; change: TaskChange; at: number; /** As the change left it. */ task: Task };

export function announceTask(turn: Turn, change: TaskChange, task: Task, at = turn.now): void {
  turn.outbox.push({ to: 'task', change, at, task: { ...task } });
}
