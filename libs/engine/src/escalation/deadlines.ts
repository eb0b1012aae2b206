import { DAY } from '@handback/contracts';
import type { Program } from '@handback/language';
import type { Deadline } from '../deadlines';
import type { Session } from '../session';
import { dropTask, giveUpTransfer } from './close';
import { runConnectorAction } from './connector';
import { closeSurvey, finish } from './post-agent';
import { staffingOf } from './routing';
import { isOpen, latestTask, type Transferred } from './task';

const PAUSE_LIMIT = 7 * DAY;

function transferDeadline({ settings: { escalation } }: Program, task: Transferred): Deadline {
  const { status, survey, unansweredSince, spokeAt = task.createdAt } = task.transfer;
  const { pickup_within, reply_within } = staffingOf(escalation, task.queue);
  if (survey) return { at: survey.until, fire: (turn) => void closeSurvey(turn, task, survey.until) };
  if (status !== 'active') {
    const at = task.createdAt + pickup_within;
    return { at, fire: (turn) => giveUpTransfer(turn, task, 'pickup_timeout', at) };
  }
  if (unansweredSince !== undefined) {
    const at = unansweredSince + reply_within;
    return { at, fire: (turn) => giveUpTransfer(turn, task, 'silence_timeout', at) };
  }
  const at = spokeAt + escalation.abandon_after;
  return { at, fire: (turn) => void finish(turn, task, { reason: 'abandoned' }, 'silence_timeout', at) };
}

/** The limits of a wait for people, apart from the task's service level. */
export function escalationDeadlines(program: Program, session: Session): Deadline[] {
  const task = latestTask(session);
  if (!task) return [];
  const deadlines: Deadline[] = [];
  const at = task.createdAt + PAUSE_LIMIT;
  if (task.connectorDue)
    deadlines.push({ at: task.createdAt, fire: (turn) => runConnectorAction(turn, task) });
  if (task.pauses && isOpen(task))
    deadlines.push({ at, fire: (turn) => dropTask(turn, task, 'expired', at) });
  if (task.transfer && task.transfer.status !== 'ended')
    deadlines.push(transferDeadline(program, task as Transferred));
  return deadlines;
}
