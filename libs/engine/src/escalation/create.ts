import type { Priority } from '@handback/contracts';
import { isEmpty, type Values } from '@handback/language';
import { sayLine } from '../lines/lines';
import { scrub } from '../memory/masking';
import { scopeOf } from '../memory/scope';
import { store } from '../memory/write';
import { announceTask } from '../outbox';
import type { Frame } from '../session';
import { startClock } from '../sla/clock';
import type { Turn } from '../turn';
import { latestTask, numberOfTask, type Task } from './task';

const MAX_REASON_LENGTH = 500;
const MAX_TASKS = 50;

function contextOf(turn: Turn, frame: Frame): Values {
  const names = turn.agentOf(frame).escalation?.context.map(({ text }) => text) ?? [];
  if (!names.length) return { agent: frame.agent, turn_count: turn.session.counts.turns };
  const scope = scopeOf(turn, frame, { masked: true });
  const context: Values = {};
  for (const name of names) {
    const value = scope.read(name.split('.'));
    if (!isEmpty(value)) context[name] = value;
  }
  const fields = names.filter((name) => !Object.hasOwn(context, name));
  if (fields.length) turn.trace(frame, 'escalation_context_missing', { fields });
  return scrub(turn.session, context);
}

/** A delegate has no customer to hand over. It fails instead, and its parent's `ON_FAILURE` decides. */
export function failsDelegate(turn: Turn, frame: Frame): boolean {
  if (!turn.session.delegation) return false;
  turn.session.status = 'escalated';
  turn.trace(frame, 'escalation_rejected', { reasonCode: 'ESCALATION_IN_DELEGATE' });
  return true;
}

/** Opens a task, and takes the conversation from the agent until people are done with it. */
export function createTask(
  turn: Turn,
  frame: Frame,
  details: Partial<Task> & { reason: string; priority: Priority },
): Task {
  const { session, now } = turn;
  const previous = latestTask(session);
  const task: Task = {
    id: `${session.id}.${previous ? numberOfTask(previous) + 1 : 1}`,
    agent: frame.agent,
    status: 'pending',
    queue: turn.program.settings.escalation.queue,
    context: contextOf(turn, frame),
    level: 0,
    createdAt: now,
    dueAt: now,
    sla: {},
    ...details,
    reason: [...scrub(session, details.reason)].slice(0, MAX_REASON_LENGTH).join(''),
  };
  startClock(turn.program.settings, task);
  session.tasks = [...(session.tasks ?? []), task];
  // Erasing the session would no longer find this transfer.
  const dropped = session.tasks.length > MAX_TASKS ? session.tasks.shift()?.transfer : undefined;
  if (dropped) turn.outbox.push({ to: 'desk', transferId: dropped.id, command: { type: 'erase' } });
  session.flagged = true;
  session.status = 'escalated';
  // What the customer writes next is for a person, and answers no question of the agent's.
  frame.held = undefined;
  frame.asked =
    frame.correction =
    session.deadEnds =
    session.signOffUntil =
    session.askedForPerson =
      undefined;
  // An earlier approval must not pass for this one's.
  store(turn, frame, 'escalation', { value: undefined });
  if (turn.utterance) turn.utterance.escalated = true;
  turn.action = 'escalate';
  announceTask(turn, 'created', task);
  return task;
}

export function confirm(turn: Turn, frame: Frame, { reason, priority, transfer, createdAt }: Task): void {
  const isAuthored = turn.agentOf(frame).messages.has('escalation_format');
  sayLine(turn, frame, transfer || isAuthored ? 'escalation_format' : 'escalation_review', {
    reason,
    priority,
    agent: { name: frame.agent },
    channel: turn.session.channel,
    escalated_at: new Date(createdAt).toISOString(),
  });
}
