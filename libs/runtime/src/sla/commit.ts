import { openTask, slaDeadline, standingOf, type Outgoing, type Session } from '@handback/engine';
import type { Operation } from '@handback/store';
import type { Runtime } from '../runtime';
import type { Sender } from '../sessions/outbox';
import { notify } from './notifications';
import { delegateTallies, endTallies, taskTallies } from './tallies';
import { fieldOf, increments, openKey } from './totals';

/** The timer queue of the jobs that wake a session for the next step of its task's service level. */
export const SLA_JOBS = 'sla';

/** What the figures hold of a session. It is taken before a turn, which changes the session in place. */
export interface SlaMark {
  ended: boolean;
  /** The field that counts its open task. */
  open?: string;
  nextStepAt?: number;
}

export function slaMarkOf(session: Session): SlaMark {
  const task = openTask(session);
  return {
    ended: session.endedAt !== undefined,
    open: task && fieldOf(standingOf(task), task),
    nextStepAt: slaDeadline(session)?.at,
  };
}

/** Moves a session's open task from one count to another. */
export function recount(projectId: string, before?: string, after?: string): Operation[] {
  const add = (field: string | undefined, amount: number): Operation[] =>
    field ? [['increment', openKey(projectId), field, amount]] : [];
  return before === after ? [] : [...add(before, -1), ...add(after, 1)];
}

/** The totals and events of a turn, as part of its own commit. An ordinary turn has none. */
export function slaOperations(
  before: SlaMark,
  after: SlaMark,
  outbox: Outgoing[],
  sender: Sender,
): Operation[] {
  const { runtime, program, stored, record } = sender;
  const { projectId } = stored.session;
  const news = outbox.filter((outgoing) => outgoing.to === 'task');
  const tallies = delegateTallies(record);
  for (const each of news) tallies.push(...taskTallies(program.settings, each));
  if (after.ended && !before.ended) tallies.push(...endTallies(stored.session, record.at));
  const operations = recount(projectId, before.open, after.open);
  for (const tally of tallies) operations.push(...increments(projectId, tally, runtime.now()));
  news.forEach((each, place) => operations.push(...notify(each, place, sender)));
  return operations;
}

/** Moves the session's job to its next step. One that outlives a crash finds nothing due. */
export function moveSlaJob({ timers, now }: Runtime, runId: string, from?: number, to?: number): void {
  if (from === to) return;
  if (from !== undefined) timers.cancel(SLA_JOBS, `${runId}/sla.${from}`);
  if (to !== undefined) timers.set(SLA_JOBS, `${runId}/sla.${to}`, runId, to - now());
}
