import type { Priority } from '@handback/contracts';
import type { Steps } from '../effect';
import { sayLine } from '../lines/lines';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import { confirm, createTask, failsDelegate } from './create';

/**
 * Marks the session as escalated and opens a task, with no transfer to a desk.
 * `confirms` tells the customer with `escalation_format`, as a full escalation does.
 */
// eslint-disable-next-line require-yield
export function* flag(
  turn: Turn,
  frame: Frame,
  reason: string,
  { confirms = false, priority = 'medium' }: { confirms?: boolean; priority?: Priority } = {},
): Steps {
  if (turn.session.flagged || failsDelegate(turn, frame)) return;
  const task = createTask(turn, frame, { reason, priority });
  turn.trace(frame, 'escalation_flagged', { taskId: task.id, reason: task.reason });
  if (confirms) confirm(turn, frame, task);
  else sayLine(turn, frame, 'flagged');
}
