import {
  OPEN_STATUSES,
  type EscalationOutcome,
  type Priority,
  type RecordedResolution,
  type TaskStatus,
  type TransferEnd,
} from '@handback/contracts';
import type { Values } from '@handback/language';
import type { Session } from '../session';
import type { SlaClock } from '../sla/clock';

/** A live link to a person at a desk, and its record afterwards. */
export interface Transfer {
  id: string;
  /** `post_agent`: the person has left, and a survey is open. */
  status: 'pending' | 'queued' | 'active' | 'post_agent' | 'ended';
  /** Absent: the built-in desk. */
  connection?: string;
  skills?: string[];
  metadata?: Values;
  postAgent: 'return' | 'end';
  externalId?: string;
  person?: string;
  joinedAt?: number;
  /** When the person last wrote. */
  spokeAt?: number;
  /** Since when the customer has been waiting for the person's answer. */
  unansweredSince?: number;
  /** Nobody attended to it in time, and it waits on for a reviewer. */
  deferred?: boolean;
  endedAt?: number;
  end?: TransferEnd;
  /** The desk's own words for the end: its end reason, or its error. */
  endDetail?: string;
  survey?: { until: number; question?: string; score?: number; comment?: string };
  wrapUp?: { code?: string; notes?: string; fields?: Values };
  /** The ids of the desk's latest events. */
  seen?: string[];
}

/** One escalation, as the inbox shows it. Every sensitive value in it is masked. */
export interface Task {
  id: string;
  /** The agent that escalated. */
  agent: string;
  status: TaskStatus;
  priority: Priority;
  queue: string;
  reason: string;
  tags?: string[];
  context: Values;
  decisions?: string[];
  /** From 0. */
  level: number;
  createdAt: number;
  dueAt: number;
  sla: SlaClock;
  /** When a person first claimed it, answered it or joined its transfer. */
  firstResponseAt?: number;
  closedAt?: number;
  assignedTo?: string;
  assignedToTeam?: string;
  claimedBy?: string;
  /** The agent has `on_human_complete`, so only the task's end lets it go on. */
  pauses?: boolean;
  /** The place, among the agent's triggers, of the one that fired. */
  trigger?: number;
  /** What the customer wrote while nobody was at a desk. */
  messages?: { content: string; at: number }[];
  cancelReason?: string;
  ticket?: { id?: string; url?: string };
  transfer?: Transfer;
  outcome?: EscalationOutcome;
  resolution?: RecordedResolution;
}

export type Transferred = Task & { transfer: Transfer };

/** Its number within its session, from 1. */
export const numberOfTask = ({ id }: Task): number => Number(id.slice(id.lastIndexOf('.') + 1));

export const isOpen = ({ status }: Pick<Task, 'status'>): boolean =>
  (OPEN_STATUSES as readonly string[]).includes(status);

export const awaitsDecision = (task: Task): boolean => task.pauses === true && isOpen(task);

/** Whether the customer's messages go to the desk. */
export const isLive = (transfer?: Transfer): transfer is Transfer =>
  transfer !== undefined && transfer.endedAt === undefined;

/** Only the latest task can be open. */
export const latestTask = ({ tasks }: Session): Task | undefined => tasks?.at(-1);

export function openTask(session: Session): Task | undefined {
  const task = latestTask(session);
  return task && isOpen(task) ? task : undefined;
}
