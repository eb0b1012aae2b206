import { DAY } from '@handback/contracts';
import type { Program } from '@handback/language';
import type { Deadline } from '../deadlines';
import type { Session } from '../session';
import { deferTransfer, dropTask, giveUpTransfer } from './close';
import { closeSurvey, finish } from './post-agent';
import { staffingOf } from './routing';
import { awaitsDecision, latestTask, type Transferred } from './task';

const PAUSE_LIMIT = 7 * DAY;

function transferDeadline({ settings: { escalation } }: Program, task: Transferred): Deadline | undefined {
  const { status, survey, deferred, unansweredSince, spokeAt = task.createdAt } = task.transfer;
  const { pickup_within, reply_within } = staffingOf(escalation, task.queue);
  if (survey) return { at: survey.until, fire: (turn) => void closeSurvey(turn, task, survey.until) };
  if (deferred) return undefined;
  const unattended = (end: 'pickup_timeout' | 'silence_timeout', at: number): Deadline => ({
    at,
    fire: (turn) =>
      awaitsDecision(task) ? void deferTransfer(turn, task, end) : giveUpTransfer(turn, task, end, at),
  });
  if (status !== 'active') return unattended('pickup_timeout', task.createdAt + pickup_within);
  if (unansweredSince !== undefined) return unattended('silence_timeout', unansweredSince + reply_within);
  const at = spokeAt + escalation.abandon_after;
  return { at, fire: (turn) => void finish(turn, task, { reason: 'abandoned' }, 'silence_timeout', at) };
}

/** The limits of a wait for people, apart from the task's service level. */
export function escalationDeadlines(program: Program, session: Session): Deadline[] {
  const task = latestTask(session);
  if (!task) return [];
  const deadlines: Deadline[] = [];
  const at = task.createdAt + PAUSE_LIMIT;
  if (awaitsDecision(task)) deadlines.push({ at, fire: (turn) => dropTask(turn, task, 'expired', at) });
  const ofTransfer =
    task.transfer && task.transfer.status !== 'ended' && transferDeadline(program, task as Transferred);
  return ofTransfer ? [...deadlines, ofTransfer] : deadlines;
}
