import { z } from 'zod';
import { ShortText } from '../names';
import { Instant, JsonValues, MessageText, Page, Paging, Success } from './values';

/** From the most urgent. */
export const Priority = z.enum(['critical', 'high', 'medium', 'low']);
export type Priority = z.infer<typeof Priority>;

export const OPEN_STATUSES = ['pending', 'assigned', 'in_progress'] as const;
export const CLOSED_STATUSES = ['completed', 'expired', 'cancelled'] as const;
export const TaskStatus = z.enum([...OPEN_STATUSES, ...CLOSED_STATUSES]);
export type TaskStatus = z.infer<typeof TaskStatus>;

/** What an agent reads as `escalation.outcome`. */
export const EscalationOutcome = z.enum(['resolved', 'returned', 'expired', 'cancelled', 'refused']);
export type EscalationOutcome = z.infer<typeof EscalationOutcome>;

/** The session's id, a dot, and the task's number within the session. */
export const TaskId = z.string().regex(/^[\w-]{1,64}\.\d{1,9}$/, 'expected a task id');

export const sessionOfTask = (taskId: string): string => taskId.slice(0, taskId.lastIndexOf('.'));

export const Resolution = z.object({
  decision: ShortText,
  respondedBy: ShortText,
  message: MessageText.optional().describe('For the customer.'),
  notes: z.string().max(4000).optional().describe('Never shown to the customer.'),
  fields: JsonValues.optional(),
});
export type Resolution = z.infer<typeof Resolution>;

/** The `on_human_complete` action that a decision leads to. */
export const HumanAction = z.object({
  action: z.enum(['continue', 'complete', 'handoff']),
  target: z.string().optional().describe('The agent of a handoff.'),
});
export type HumanAction = z.infer<typeof HumanAction>;

export const RecordedResolution = Resolution.extend({
  ...HumanAction.shape,
  source: z.enum(['api', 'inbox', 'desk']),
  keyId: z.string().optional().describe('The key that answered.'),
  applied: z.boolean(),
});
export type RecordedResolution = z.infer<typeof RecordedResolution>;

export const Target = z.enum(['first_response', 'resolution']);
export type Target = z.infer<typeof Target>;

export const Standing = z.enum(['on_track', 'at_risk', 'breached']);
export type Standing = z.infer<typeof Standing>;

export const HumanTask = z.object({
  id: z.string(),
  sessionId: z.string(),
  type: z.literal('escalation'),
  status: TaskStatus,
  priority: Priority,
  queue: z.string(),
  title: z.string(),
  reason: z.string(),
  agentName: z.string(),
  tags: z.array(z.string()),
  context: JsonValues,
  fields: JsonValues.describe("The answer's fields, once there is one."),
  decisions: z.array(z.string()).describe("The decisions that the agent's source names."),
  customerMessages: z
    .array(z.object({ content: z.string(), timestamp: z.string() }))
    .describe('What the customer wrote while waiting.'),
  paused: z.boolean(),
  level: z.number(),
  createdAt: z.string(),
  dueAt: z.string(),
  sla: z.object({ standing: Standing, respondBy: z.string().optional(), missed: z.array(Target) }),
  firstResponseAt: z.string().optional(),
  closedAt: z.string().optional(),
  assignedTo: z.string().optional(),
  assignedToTeam: z.string().optional(),
  claimedBy: z.string().optional(),
  transferId: z.string().optional(),
  ticket: z.object({ id: z.string().optional(), url: z.string().optional() }).optional(),
  cancelReason: z.string().optional(),
  outcome: EscalationOutcome.optional(),
  resolution: RecordedResolution.optional(),
});
export type HumanTask = z.infer<typeof HumanTask>;

export const TaskQuery = Paging.extend({
  cursor: z
    .string()
    .regex(/^\d_\d{1,15}_\d{1,6}$/, 'expected the nextCursor of an earlier page')
    .optional()
    .describe('Unlike offset, it costs the same on every page.'),
  status: z
    .enum([...TaskStatus.options, 'open', 'closed'])
    .optional()
    .describe('Left out: open tasks, then closed ones.'),
  type: z.enum(['escalation', 'approval', 'data_entry', 'review', 'decision']).optional(),
  priority: Priority.optional(),
  queue: ShortText.optional(),
  assignedTo: ShortText.optional().describe('The person who has claimed it, or else was assigned it.'),
  assignedToTeam: ShortText.optional(),
  closedSince: Instant.optional().describe('Leaves out tasks that were closed earlier.'),
});
export type TaskQuery = z.infer<typeof TaskQuery>;

export const TaskList = Page.extend({ data: z.array(HumanTask), nextCursor: z.string().optional() });
export type TaskList = z.infer<typeof TaskList>;

export const TaskReply = Success.extend({ data: HumanTask });
export type TaskReply = z.infer<typeof TaskReply>;

export const ClaimRequest = z.object({ userId: ShortText });
export type ClaimRequest = z.infer<typeof ClaimRequest>;

export const AssignRequest = z
  .object({ assignedTo: ShortText.optional(), assignedToTeam: ShortText.optional() })
  .refine((to) => to.assignedTo ?? to.assignedToTeam, 'expected assignedTo or assignedToTeam');
export type AssignRequest = z.infer<typeof AssignRequest>;

const Apply = z.boolean().optional().describe('Performs the action, and lets the agent go on at once.');

export const AnswerRequest = Resolution.extend({ apply: Apply });
export type AnswerRequest = z.infer<typeof AnswerRequest>;

export const CancelRequest = z.object({ reason: ShortText.optional() });
export type CancelRequest = z.infer<typeof CancelRequest>;

export const ResolveRequest = z.object({
  resolution: Resolution,
  taskId: TaskId.optional().describe('With it, no other task is touched.'),
  apply: Apply,
});
export type ResolveRequest = z.infer<typeof ResolveRequest>;
