import type { EscalationOutcome, RecordedResolution, TransferEnd } from '@handback/contracts';
import type { Values } from '@handback/language';
import type { Steps } from '../effect';
import { sayLine, type LineKey } from '../lines/lines';
import { store } from '../memory/write';
import { announceTask } from '../outbox';
import { activeFrame } from '../session';
import { noteResponse } from '../sla/respond';
import type { Turn } from '../turn';
import { mute } from './muting';
import { resumeUnanswered } from './resume';
import { isLive, isOpen, latestTask, type Task, type Transfer, type Transferred } from './task';

const STATUS_OF = {
  resolved: 'completed',
  returned: 'completed',
  expired: 'expired',
  cancelled: 'cancelled',
  refused: 'cancelled',
} as const;

/** Records how a task ended. The first end is final, but for a person who was still at work when time ran out. */
export function closeTask(
  turn: Turn,
  task: Task,
  outcome: EscalationOutcome,
  at = turn.now,
  resolution?: RecordedResolution,
): void {
  const status = STATUS_OF[outcome];
  // It still counts as expired, but the agent must learn what the person did.
  if (task.status === 'expired' && status === 'completed') Object.assign(task, { outcome, resolution });
  if (!isOpen(task)) return;
  Object.assign(task, { status, outcome, closedAt: at, resolution });
  if (status === 'completed') noteResponse(turn, task, at);
  else turn.trace(activeFrame(turn.session), `escalation_${status}`, { taskId: task.id, outcome });
  announceTask(turn, status === 'completed' ? 'resolved' : status, task, at);
}

export function endTransfer(turn: Turn, transfer: Transfer, end: TransferEnd, at = turn.now): void {
  Object.assign(transfer, { status: 'ended', end, endedAt: at, unansweredSince: undefined });
  // A desk that is closed was never told of the transfer.
  if (end !== 'closed_hours')
    turn.outbox.push({ to: 'desk', transferId: transfer.id, command: { type: 'close', reason: end } });
  turn.trace(activeFrame(turn.session), 'agent_transfer_ended', { transferId: transfer.id, reason: end });
}

/** Gives the conversation back to the agent, unless something still holds it. Gives whether it did. */
export function release(turn: Turn, task: Task, at = turn.now): boolean {
  const { session } = turn;
  const { transfer, resolution } = task;
  if (!session.flagged || isOpen(task) || (transfer && transfer.status !== 'ended')) return false;
  Object.assign(session, { flagged: undefined, status: 'active', activeAt: at });
  for (const { origin } of session.stack) if (origin?.deadline) origin.deadline += at - task.createdAt;

  const frame = activeFrame(session);
  const value: Values = { outcome: task.outcome as string, fields: resolution?.fields ?? {} };
  if (resolution) value['decision'] = resolution.decision;
  store(turn, frame, 'escalation', { value });
  const trigger = turn.agentOf(frame).escalation?.triggers[task.trigger ?? -1];
  if (trigger) mute(turn, frame, trigger);
  turn.trace(frame, 'escalation_ended', { decisionKind: 'resume', taskId: task.id, outcome: task.outcome });
  return true;
}

/** A transfer that nobody has taken has no purpose once its task is closed. One that is taken goes on. */
export function withdraw(turn: Turn, { transfer }: Task, at = turn.now): void {
  if (isLive(transfer) && transfer.status !== 'active') endTransfer(turn, transfer, 'task_closed', at);
}

function* tellAndResume(turn: Turn, task: Task, at: number, line: LineKey, locals?: Values): Steps {
  if (!release(turn, task, at)) return;
  const frame = activeFrame(turn.session);
  sayLine(turn, frame, line, locals);
  yield* resumeUnanswered(turn, frame);
}

/** Ends a task that nobody answered: the pause and the flag lift, and the customer is told. `at` is when it fell due. */
export function* dropTask(turn: Turn, task: Task, status: 'expired' | 'cancelled', at = turn.now): Steps {
  closeTask(turn, task, status, at);
  // Without a pause, a transfer that is still in its queue has its own limit on pickup.
  if (status === 'cancelled' || task.pauses) withdraw(turn, task, at);
  yield* tellAndResume(turn, task, at, `escalation_${status}`);
}

const FAILURES = {
  refused: ['refused', 'escalation_refused'],
  closed_hours: ['refused', 'escalation_closed'],
  pickup_timeout: ['expired', 'escalation_no_pickup'],
  silence_timeout: ['expired', 'escalation_no_reply'],
} as const;

/** The desk will not, or does not, look after the customer, who is told so and has the agent again. */
export function* giveUpTransfer(
  turn: Turn,
  task: Task,
  end: keyof typeof FAILURES,
  at = turn.now,
  locals?: Values,
): Steps {
  const transfer = task.transfer as Transfer;
  const [outcome, line] = FAILURES[end];
  const failure = { transferId: transfer.id, reason: end, error: transfer.endDetail };
  turn.trace(activeFrame(turn.session), 'agent_transfer.transfer_failed', failure);
  endTransfer(turn, transfer, end, at);
  closeTask(turn, task, outcome, at);
  yield* tellAndResume(turn, task, at, line, locals);
}

/** Nobody is there for a live chat, but a review has longer: it waits at the desk until its task ends. */
export function deferTransfer(turn: Turn, { transfer }: Transferred, reason: TransferEnd): void {
  const frame = activeFrame(turn.session);
  if (transfer.status === 'active') transfer.status = 'queued';
  transfer.deferred = true;
  turn.trace(frame, 'agent_transfer_deferred', { transferId: transfer.id, reason });
  sayLine(turn, frame, 'escalation_review');
}

/** The session is ending, restarting or being erased, so nobody should go on working for it. */
export function abandonEscalation(turn: Turn): void {
  const { session } = turn;
  const task = latestTask(session);
  session.signOffUntil = session.offeredPerson = session.askedForPerson = undefined;
  if (!task) return;
  const { transfer } = task;
  if (transfer?.status === 'post_agent') transfer.status = 'ended';
  if (isLive(transfer)) endTransfer(turn, transfer, 'session_closed');
  closeTask(turn, task, 'cancelled');
}
