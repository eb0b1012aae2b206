import { sessionOfTask, type HumanTask, type TransferRecord } from '@handback/contracts';
import type { Program } from '@handback/language';
import { standingOf } from '../sla/clock';
import { awaitsDecision, type Task, type Transfer, type Transferred } from './task';

const iso = (at: number): string => new Date(at).toISOString();
const isoIfSet = (at?: number): string | undefined => (at === undefined ? undefined : iso(at));

export const isBuiltIn = ({ settings }: Program, { connection = '' }: Transfer): boolean =>
  (settings.connections[connection]?.type ?? 'builtin') === 'builtin';

export function taskView(task: Task): HumanTask {
  const { id, status, priority, queue, reason, context, level, ticket, outcome, resolution } = task;
  const { assignedTo, assignedToTeam, claimedBy, cancelReason } = task;
  return {
    id,
    sessionId: sessionOfTask(id),
    type: 'escalation',
    status,
    priority,
    queue,
    title: reason,
    reason,
    agentName: task.agent,
    tags: task.tags ?? [],
    context,
    fields: resolution?.fields ?? {},
    decisions: task.decisions ?? [],
    customerMessages: task.messages?.map(({ content, at }) => ({ content, timestamp: iso(at) })) ?? [],
    paused: awaitsDecision(task),
    level,
    createdAt: iso(task.createdAt),
    dueAt: iso(task.dueAt),
    sla: {
      standing: standingOf(task),
      respondBy: isoIfSet(task.sla.respondBy),
      missed: task.sla.missed ?? [],
    },
    firstResponseAt: isoIfSet(task.firstResponseAt),
    closedAt: isoIfSet(task.closedAt),
    assignedTo,
    assignedToTeam,
    claimedBy,
    transferId: task.transfer?.id,
    ticket,
    outcome,
    resolution,
    cancelReason,
  };
}

export function transferView(program: Program, task: Transferred): TransferRecord {
  const { transfer, reason, priority, queue, context } = task;
  const { id, status, connection, postAgent, externalId, person, end, endDetail, survey, wrapUp } = transfer;
  return {
    id,
    taskId: task.id,
    sessionId: sessionOfTask(task.id),
    status,
    connection,
    builtIn: isBuiltIn(program, transfer),
    agentName: task.agent,
    reason,
    priority,
    queue,
    skills: transfer.skills ?? [],
    metadata: { ...transfer.metadata, reason, priority },
    context,
    postAgent,
    externalId,
    person,
    createdAt: iso(task.createdAt),
    joinedAt: isoIfSet(transfer.joinedAt),
    endedAt: isoIfSet(transfer.endedAt),
    end,
    endDetail,
    survey: survey && { closesAt: iso(survey.until), score: survey.score, comment: survey.comment },
    wrapUp,
  };
}
