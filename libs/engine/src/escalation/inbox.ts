import type {
  AssignRequest,
  CancelRequest,
  ClaimRequest,
  HumanAction,
  RecordedResolution,
  Resolution,
} from '@handback/contracts';
import type { Steps } from '../effect';
import { scrub } from '../memory/masking';
import { announceTask } from '../outbox';
import { activeFrame } from '../session';
import { noteResponse } from '../sla/respond';
import type { Answer, Turn } from '../turn';
import { closeTask, dropTask, release, withdraw } from './close';
import { applyAction } from './resume';
import { isOpen, latestTask, type Task } from './task';
import { taskView } from './views';

type Answering = { type: 'resolve'; resolution: Resolution; apply?: boolean } & Pick<
  RecordedResolution,
  'source' | 'keyId'
>;

/** What a reviewer can do with a task. */
export type TaskCommand =
  | ({ type: 'claim' } & ClaimRequest)
  | ({ type: 'assign' } & AssignRequest)
  | ({ type: 'cancel' } & CancelRequest)
  | Answering;

export type Refused = Extract<Answer, { refusal: unknown }>;

function refusalOf(task: Task, command: TaskCommand): Refused | undefined {
  if (task.status === 'completed')
    return { refusal: 'ESCALATION_ALREADY_RESOLVED', message: 'This task has already been answered.' };
  if (!isOpen(task)) return { refusal: 'ESCALATION_NOT_RESOLVABLE', message: `This task is ${task.status}.` };
  const holder = task.claimedBy ?? task.assignedTo;
  if (command.type === 'claim' && holder && holder !== command.userId)
    return {
      refusal: 'TASK_ALREADY_CLAIMED',
      message: `${holder} has this task. Assign it to take it over.`,
    };
  if (command.type === 'resolve' && command.source === 'inbox' && task.status === 'pending')
    return { refusal: 'TASK_NOT_CLAIMED', message: 'This task is open to everyone. Claim it first.' };
  return undefined;
}

export function claim(turn: Turn, task: Task, claimedBy?: string): void {
  if (isOpen(task) && task.status !== 'in_progress') passTo(turn, task, claimedBy);
}

export function passTo(turn: Turn, task: Task, claimedBy?: string): void {
  Object.assign(task, { status: 'in_progress', claimedBy });
  noteResponse(turn, task);
  turn.trace(activeFrame(turn.session), 'escalation_claimed', { taskId: task.id, claimedBy });
  announceTask(turn, 'claimed', task);
}

function assign(turn: Turn, task: Task, { assignedTo, assignedToTeam }: AssignRequest): void {
  const to = { assignedTo, assignedToTeam: assignedToTeam ?? task.assignedToTeam };
  Object.assign(task, { status: 'assigned', claimedBy: undefined, ...to });
  turn.trace(activeFrame(turn.session), 'escalation_assigned', { taskId: task.id, ...to });
  announceTask(turn, 'assigned', task);
}

/** The first `on_human_complete` entry that holds gives the action. */
export function actionFor({ program }: Turn, task: Task, given: string): HumanAction {
  const rules = task.pauses ? program.agents.get(task.agent)?.escalation?.onHumanComplete : undefined;
  const rule = rules?.find(
    ({ decision, negated }) => decision === undefined || (decision === given) !== negated,
  );
  return { action: rule?.action ?? 'continue', target: rule?.target?.text };
}

export function* resolve(
  turn: Turn,
  task: Task,
  { resolution, apply = false, source, keyId }: Answering,
): Steps {
  const { session } = turn;
  const frame = activeFrame(session);
  const { decision, respondedBy, message } = resolution;
  const action = actionFor(turn, task, decision);
  const recorded = { ...scrub(session, resolution), decision, ...action, source, keyId, applied: false };
  // The agent never talks over a person.
  recorded.applied = apply && task.transfer?.status !== 'active' && task.transfer?.status !== 'post_agent';
  closeTask(turn, task, 'resolved', turn.now, recorded);
  turn.trace(frame, 'escalation_resolved', { taskId: task.id, decision, respondedBy, ...action, source });
  if (source === 'inbox' || message || apply) {
    const content = `[Human Agent ${respondedBy}]: ${message ?? decision}`;
    turn.said.push({ role: 'human', name: respondedBy, content });
  }
  withdraw(turn, task);
  if (release(turn, task) && apply) yield* applyAction(turn, frame, action);
}

/** Carries out a reviewer's command. Without `taskId`, it is about the latest task. */
export function* takeTaskCommand(turn: Turn, command: TaskCommand, taskId?: string): Steps<Answer> {
  const { session } = turn;
  const task = taskId ? session.tasks?.find(({ id }) => id === taskId) : latestTask(session);
  if (!task)
    return { refusal: 'NOT_FOUND', message: taskId ? 'Task not found' : 'This session has no escalation.' };
  const refusal = refusalOf(task, command);
  if (refusal) return refusal;

  if (command.type === 'claim') claim(turn, task, command.userId);
  else if (command.type === 'assign') assign(turn, task, command);
  else if (command.type === 'resolve') yield* resolve(turn, task, command);
  else {
    task.cancelReason = scrub(session, command.reason);
    yield* dropTask(turn, task, 'cancelled');
  }
  return { data: taskView(task) };
}
