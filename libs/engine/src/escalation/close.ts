import type { Steps } from '../effect';
import { sayLine } from '../lines/lines';
import { announceTask } from '../outbox';
import { activeFrame } from '../session';
import type { Turn } from '../turn';
import type { Task } from './task';

/** Ends a task that nobody answered: the pause and the flag lift, and the customer is told. `at` is when it fell due. */
// eslint-disable-next-line require-yield
export function* dropTask(turn: Turn, task: Task, status: 'expired' | 'cancelled', at = turn.now): Steps {
  const { session } = turn;
  Object.assign(task, { status, outcome: status, closedAt: at });
  announceTask(turn, status, task, at);
  Object.assign(session, { flagged: undefined, status: 'active', activeAt: at });
  sayLine(turn, activeFrame(session), 'failure_default');
}
