import type { Target } from '@handback/contracts';
import type { Deadline } from '../deadlines';
import type { Steps } from '../effect';
import { dropTask } from '../escalation/close';
import { openTask, type Task } from '../escalation/task';
import { announceTask } from '../outbox';
import { activeFrame, type Session } from '../session';
import type { Turn } from '../turn';
import { countdown, hasMissed, policyFor, responseDue } from './clock';

function report(
  turn: Turn,
  task: Task,
  change: 'warning' | 'breached' | 'raised',
  at: number,
  target?: Target,
): undefined {
  const { id: taskId, level } = task;
  const data = { taskId, level, target, at: new Date(at).toISOString() };
  turn.trace(activeFrame(turn.session), `sla_${change}`, data);
  announceTask(turn, change, task, at, target);
}

const warning = (task: Task, target: Target, at: number): Deadline => ({
  at,
  fire(turn) {
    task.sla = { ...task.sla, [target === 'resolution' ? 'warnAt' : 'respondWarnAt']: undefined };
    return report(turn, task, 'warning', at, target);
  },
});

const breach = (task: Task, target: Target, at: number): Deadline => ({
  at,
  fire(turn) {
    task.sla = { ...task.sla, missed: [...(task.sla.missed ?? []), target] };
    return report(turn, task, 'breached', at, target);
  },
});

/** The next level counts from when this one fell due, and not from when that was noticed. */
function raiseOrExpire(turn: Turn, task: Task): Steps | undefined {
  const at = task.dueAt;
  const policy = policyFor(turn.program.settings, task);
  const next = policy.levels[task.level];
  if (!next) return dropTask(turn, task, 'expired', at);
  const [dueAt, warnAt] = countdown(policy, at, next.due);
  Object.assign(task, { level: task.level + 1, dueAt, sla: { ...task.sla, warnAt } });
  task.assignedToTeam = next.team ?? task.assignedToTeam;
  // A person who is talking to the customer keeps the task.
  if (next.team && task.transfer?.status !== 'active')
    Object.assign(task, { status: 'assigned', assignedTo: undefined, claimedBy: undefined });
  return report(turn, task, 'raised', at);
}

function resolutionDeadline(task: Task): Deadline {
  if (task.sla.warnAt !== undefined) return warning(task, 'resolution', task.sla.warnAt);
  if (!hasMissed(task, 'resolution')) return breach(task, 'resolution', task.dueAt);
  return { at: task.dueAt, fire: (turn) => raiseOrExpire(turn, task) };
}

/** The next step of the open task's service level. Firing it changes the state that it came from, so it fires once. */
export function slaDeadline(session: Session): Deadline | undefined {
  const task = openTask(session);
  if (!task) return undefined;
  const resolution = resolutionDeadline(task);
  const respondBy = responseDue(task);
  if (respondBy === undefined) return resolution;
  const { respondWarnAt } = task.sla;
  const response =
    respondWarnAt === undefined
      ? breach(task, 'first_response', respondBy)
      : warning(task, 'first_response', respondWarnAt);
  return response.at <= resolution.at ? response : resolution;
}
