import { z } from 'zod';
import { DeskFinished, DeskJoined, DeskSaid, SurveyAnswer, TransferEnd, TransferId, WrapUp } from '../desk';
import { ShortText } from '../names';
import { HumanAction, HumanTask, Priority, TaskStatus } from './tasks';
import { JsonValues, Page, Paging, Success } from './values';

export const TransferRecord = z.object({
  id: z.string(),
  taskId: z.string(),
  sessionId: z.string(),
  status: z.enum(['pending', 'queued', 'active', 'post_agent', 'ended']),
  connection: z.string().optional(),
  builtIn: z.boolean().describe('Whether the built-in desk serves it.'),
  agentName: z.string(),
  reason: z.string(),
  priority: Priority,
  queue: z.string(),
  skills: z.array(z.string()),
  metadata: JsonValues,
  context: JsonValues,
  postAgent: z.enum(['return', 'end']),
  externalId: z.string().optional(),
  person: z.string().optional(),
  createdAt: z.string(),
  joinedAt: z.string().optional(),
  endedAt: z.string().optional(),
  end: TransferEnd.optional(),
  endDetail: z.string().optional().describe("The desk's own end reason, or its error."),
  survey: SurveyAnswer.partial().extend({ closesAt: z.string() }).optional(),
  wrapUp: WrapUp.optional(),
});
export type TransferRecord = z.infer<typeof TransferRecord>;

export const TransferReply = Success.extend({ data: TransferRecord });
export type TransferReply = z.infer<typeof TransferReply>;

export const TransferQuery = Paging.extend({
  status: z.enum(['waiting', 'active']).optional().describe('Left out: both.'),
  queue: ShortText.optional(),
});
export type TransferQuery = z.infer<typeof TransferQuery>;

export const TransferList = Page.extend({ data: z.array(TransferRecord) });
export type TransferList = z.infer<typeof TransferList>;

export const EscalationReply = Success.extend({
  data: HumanTask.extend({ taskId: z.string(), transfer: TransferRecord.optional() }),
});
export type EscalationReply = z.infer<typeof EscalationReply>;

export const ResolveReply = Success.extend({
  data: HumanAction.extend({ taskId: z.string(), status: TaskStatus, applied: z.boolean() }),
});
export type ResolveReply = z.infer<typeof ResolveReply>;

const ofTransfer = { transferId: TransferId.optional().describe('Left out: the latest transfer.') };

export const DeskTakeRequest = DeskJoined.extend(ofTransfer).prefault({});
export type DeskTakeRequest = z.infer<typeof DeskTakeRequest>;
export const DeskMessageRequest = DeskSaid.extend(ofTransfer);
export type DeskMessageRequest = z.infer<typeof DeskMessageRequest>;
export const DeskDisconnectRequest = DeskFinished.extend(ofTransfer).prefault({});
export type DeskDisconnectRequest = z.infer<typeof DeskDisconnectRequest>;
export const WrapUpRequest = WrapUp.extend(ofTransfer);
export type WrapUpRequest = z.infer<typeof WrapUpRequest>;
export const SurveyRequest = SurveyAnswer.extend(ofTransfer);
export type SurveyRequest = z.infer<typeof SurveyRequest>;
