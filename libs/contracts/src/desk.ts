import { z } from 'zod';
import type { Priority } from './api/tasks';
import { JsonValues, MessageText, type Json } from './api/values';
import { Duration } from './duration';
import { ShortText } from './names';

/** The kind of run that delivers one transfer's commands to its desk. */
export const TRANSFER = 'transfer';

/** A transfer's id is unique within its session. Its run lives in the session's shard. */
export const transferRunId = (sessionRunId: string, transferId: string): string =>
  `${sessionRunId}/${transferId}`;

export const TransferId = z.string().regex(/^t\d{1,9}$/, 'expected a transfer id, such as t1');

export interface DeskMessage {
  role: 'user' | 'assistant' | 'human';
  name?: string;
  content: string;
  timestamp: string;
}

/** What a desk is given with a conversation. Every sensitive value in it is masked. */
export interface DeskOpening {
  type: 'open';
  projectId: string;
  /** The version of the project whose settings describe the connection. */
  version: string;
  sessionId: string;
  transferId: string;
  taskId: string;
  /** Absent: the built-in desk. */
  connection?: string;
  agent: string;
  reason: string;
  priority: Priority;
  queue: string;
  /** The route's own number, unrelated to `priority`. */
  queuePriority: number;
  skills: string[];
  tags: string[];
  /** The route's, with the runtime's own `reason` and `priority`. */
  metadata: Record<string, Json>;
  /** Route keys that only a desk understands, such as `named_agents`. */
  options: Record<string, Json>;
  contact: Partial<Record<'name' | 'firstName' | 'lastName' | 'email' | 'phone' | 'customerId', string>>;
  userId?: string;
  locale: string;
  timeZone: string;
  channel: string;
  startedAt: string;
  /** The `context_for_human` values. */
  context: Record<string, Json>;
  /** The reason and the context as plain text, for the person only. */
  note: string;
  /** Present when the agent waits for a decision. These are the ones that its source names. */
  decisions?: string[];
  history: DeskMessage[];
}

/** Why a transfer is over. After `finished` and `refused` the desk already knows. */
export const TransferEnd = z.enum([
  'finished',
  'refused',
  'closed_hours',
  'pickup_timeout',
  'silence_timeout',
  'task_closed',
  'session_closed',
]);
export type TransferEnd = z.infer<typeof TransferEnd>;

/** What a session sends to its transfer's run: one `open`, any messages, and one `close`, which only a `survey` or `erase` can follow. */
export type DeskCommand =
  | DeskOpening
  /** The customer wrote. The id is unique within the transfer. */
  | { type: 'message'; id: string; text: string }
  | { type: 'close'; reason: TransferEnd }
  /** The customer's answer to the survey that the desk asked for. */
  | { type: 'survey'; score: number; comment?: string }
  /** The session is gone, or no longer keeps this transfer. */
  | { type: 'erase' };

const Decided = { decision: ShortText.optional(), fields: JsonValues.optional() };

export const DeskJoined = z.object({ name: ShortText.optional() });
export const DeskSaid = DeskJoined.extend({ text: MessageText });
export const DeskFinished = DeskJoined.extend({
  ...Decided,
  apply: z.boolean().optional().describe("Performs the decision's action at once, in place of post_agent."),
  reason: ShortText.optional().describe('Why it ended, such as transferred or abandoned.'),
  survey: z
    .object({ question: MessageText.optional(), expiresAfter: Duration.optional() })
    .optional()
    .describe('Asks the customer for a score from 1 to 5.'),
});
export const WrapUp = z.object({
  code: ShortText.optional(),
  notes: z.string().max(4000).optional(),
  fields: JsonValues.optional(),
});
export const SurveyAnswer = z.object({
  score: z.number().int().min(1).max(5),
  comment: z.string().max(2000).optional(),
});

/**
 * What a desk tells a session, as the input `{type: 'desk', transferId, event}`.
 * An event with the `id` of a recent one changes nothing. One that comes too late is refused with `TRANSFER_ENDED`.
 */
export type DeskEvent = { id?: string } & (
  | {
      type: 'accepted';
      /** The desk's own id for the conversation. */ externalId?: string;
      provider?: string;
    }
  /** `message` is the desk's error. It is traced, and shown with the transfer. */
  | { type: 'refused'; message: string }
  | ({ type: 'joined' } & z.infer<typeof DeskJoined>)
  | ({ type: 'said' } & z.infer<typeof DeskSaid>)
  /** `crossed`: a customer's message reached the desk too late for the person to see it. */
  | ({ type: 'finished'; crossed?: boolean } & z.infer<typeof DeskFinished>)
  | ({ type: 'wrap_up' } & z.infer<typeof WrapUp>)
  | ({ type: 'survey' } & z.infer<typeof SurveyAnswer>)
);
