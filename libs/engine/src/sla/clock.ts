import type { Settings, SlaTargets, Standing, Target } from '@handback/contracts';
import type { Task } from '../escalation/task';
import { Calendar } from './business-hours';

/** The part of a target that is left at the warning, unless the settings say otherwise. */
const WARNING_SHARE = 0.2;

/** A task's times besides `dueAt`. They are worked out once, so that no later turn has to walk a calendar. */
export interface SlaClock {
  /** Absent once this level's warning is given. */
  readonly warnAt?: number;
  readonly respondBy?: number;
  /** Absent once that warning is given. */
  readonly respondWarnAt?: number;
  readonly missed?: Target[];
}

export interface Policy extends SlaTargets {
  calendar: Calendar;
}

export function policyFor(
  { sla, time_zone }: Settings,
  { queue, priority }: Pick<Task, 'queue' | 'priority'>,
): Policy {
  const allows = (names: string[] | undefined, name: string): boolean =>
    names?.some((each) => each.toLowerCase() === name.toLowerCase()) ?? true;
  const match = sla.policies.find((each) => allows(each.queue, queue) && allows(each.priority, priority));
  const targets = { ...sla, ...match } as SlaTargets;
  return { ...targets, calendar: new Calendar(targets.business_hours ?? undefined, time_zone) };
}

export function countdown(
  { calendar, warn_before }: Policy,
  from: number,
  length: number,
): [endsAt: number, warnAt: number] {
  // A warning at the very start would say nothing.
  const notice = warn_before !== undefined && warn_before < length ? warn_before : length * WARNING_SHARE;
  return [calendar.add(from, length), calendar.add(from, Math.round(length - notice))];
}

export function startClock(settings: Settings, task: Task): void {
  const policy = policyFor(settings, task);
  const [dueAt, warnAt] = countdown(policy, task.createdAt, policy.due);
  const [respondBy, respondWarnAt] = policy.first_response
    ? countdown(policy, task.createdAt, policy.first_response)
    : [];
  Object.assign(task, { dueAt, sla: { warnAt, respondBy, respondWarnAt } });
}

export const hasMissed = ({ sla }: Task, target: Target): boolean => sla.missed?.includes(target) ?? false;

/** When the first response is due, while that target is neither met nor missed. */
export const responseDue = (task: Task): number | undefined =>
  task.firstResponseAt === undefined && !hasMissed(task, 'first_response') ? task.sla.respondBy : undefined;

export function standingOf(task: Task): Standing {
  const { sla, status, closedAt } = task;
  if (sla.missed || status === 'expired') return 'breached';
  const warned = sla.warnAt === undefined || (responseDue(task) && sla.respondWarnAt === undefined);
  return warned && closedAt === undefined ? 'at_risk' : 'on_track';
}
