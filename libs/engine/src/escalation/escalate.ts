import { Priority } from '@handback/contracts';
import { MIN_REASON_LENGTH } from '@handback/language';
import type { Steps } from '../effect';
import type { Frame } from '../session';
import { Calendar } from '../sla/business-hours';
import type { Turn } from '../turn';
import { giveUpTransfer } from './close';
import { confirm, createTask, failsDelegate } from './create';
import { flag } from './flag';
import { openingOf } from './opening';
import { destinationOf, requestedDestination, staffingOf, type Destination } from './routing';
import { latestTask, numberOfTask, type Task } from './task';

/** As a trigger, a flow step or a model wrote it. The reason and the priority are checked here. */
export interface Appeal extends Pick<Task, 'tags' | 'trigger'> {
  reason: string;
  priority?: string;
}

function* start(
  turn: Turn,
  frame: Frame,
  { queue, desk }: Destination,
  details: Partial<Task> & Pick<Task, 'reason' | 'priority'>,
): Steps {
  if (failsDelegate(turn, frame)) return;
  const { program, now } = turn;
  const task = createTask(turn, frame, { ...details, queue });
  const { id: taskId, reason, priority, context } = task;
  turn.trace(frame, 'escalation', { decisionKind: 'escalation', taskId, reason, priority, context });
  turn.trace(frame, 'escalation_triggered', { hasAgentTransfer: desk !== undefined });
  if (desk) {
    const { connection, skills, metadata, postAgent } = desk;
    const id = `t${numberOfTask(task)}`;
    task.transfer = { id, status: 'pending', connection, skills, metadata, postAgent };
    const { hours } = staffingOf(program.settings.escalation, queue);
    const opens = new Calendar(hours, program.settings.time_zone).nextOpening(now);
    if (opens > now) {
      turn.action = undefined;
      const { locale, timeZone } = turn.session;
      const style = {
        weekday: 'long',
        day: 'numeric',
        month: 'long',
        hour: 'numeric',
        minute: '2-digit',
      } as const;
      const opens_at = new Date(opens).toLocaleString(locale, { ...style, timeZone, timeZoneName: 'short' });
      return yield* giveUpTransfer(turn, task, 'closed_hours', now, { opens_at });
    }
    turn.outbox.push({ to: 'desk', transferId: id, command: openingOf(turn, frame, task, desk, id) });
    const provider = program.settings.connections[connection ?? '']?.type ?? 'builtin';
    turn.trace(frame, 'agent_transfer_initiated', { success: true, provider, queue, transferId: id });
  }
  confirm(turn, frame, task);
  if (task.pauses) turn.trace(frame, 'escalation_paused', { decisionKind: 'pause', taskId });
}

function refusalOf({ session }: Turn, reason: string, priority?: Priority): string | undefined {
  if (session.flagged) return 'ESCALATION_ALREADY_IN_PROGRESS';
  if (reason.trim().length < MIN_REASON_LENGTH) return 'INVALID_ESCALATION_REASON';
  return priority ? undefined : 'INVALID_ESCALATION_PRIORITY';
}

/** Brings in a person. Gives false when that is refused, with the cause in the trace, and the agent carries on. */
export function* escalate(turn: Turn, frame: Frame, appeal: Appeal): Steps<boolean> {
  const { reason, tags, trigger } = appeal;
  const priority = Priority.safeParse(appeal.priority?.toLowerCase() ?? 'medium').data;
  const reasonCode = refusalOf(turn, reason, priority);
  if (reasonCode || !priority) {
    turn.trace(frame, 'escalation_rejected', { reasonCode });
    return false;
  }
  const { escalation } = turn.agentOf(frame);
  if (!escalation) {
    yield* flag(turn, frame, reason, { confirms: true, priority });
    return true;
  }
  const decisions = [...new Set(escalation.onHumanComplete.flatMap(({ decision }) => decision ?? []))];
  yield* start(turn, frame, destinationOf(turn, frame, escalation, priority), {
    reason,
    priority,
    trigger,
    tags: tags?.length ? tags : undefined,
    decisions: decisions.length ? decisions : undefined,
    pauses: escalation.pauses || undefined,
  });
  const task = latestTask(turn.session);
  if (task && escalation.connectorAction) turn.outbox.push({ to: 'connector', task });
  return true;
}

/** Whether there is anyone to offer the customer. */
export const hasPerson = (turn: Turn, frame: Frame): boolean =>
  Boolean(turn.program.settings.escalation.on_request ?? turn.agentOf(frame).escalation);

/** Gets the customer a person, by the project's route for that or else by the agent's own. */
export function* bringPerson(turn: Turn, frame: Frame, reason: string): Steps<boolean> {
  const settings = turn.program.settings.escalation;
  if (!settings.on_request) return yield* escalate(turn, frame, { reason });
  yield* start(turn, frame, requestedDestination(settings), {
    reason,
    priority: settings.on_request.priority,
  });
  return true;
}
