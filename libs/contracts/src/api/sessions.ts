import { z } from 'zod';
import { Locale, ProjectId, SessionId, TimeZone } from '../names';
import { JsonValues, MessageText, Page, Paging, Success } from './values';

export const SessionStatus = z.enum(['active', 'escalated', 'completed', 'abandoned', 'ended']);
export type SessionStatus = z.infer<typeof SessionStatus>;

const Channel = z.string().regex(/^[\w.-]{1,40}$/, 'expected a channel name, such as web');

export const MAX_USER_ID_LENGTH = 200;
export const UserId = z.string().max(MAX_USER_ID_LENGTH);

/** Who the customer is, as vouched for by the holder of a key. Further keys are kept for the agent to read. */
export const Caller = JsonValues.and(
  z.looseObject({
    userId: UserId.optional(),
    channel: Channel.optional(),
    timezone: TimeZone.optional(),
  }),
);

export const NewSession = z.object({
  agentId: z.string().optional(),
  caller: Caller.optional(),
  locale: Locale.optional(),
  variables: JsonValues.optional(),
  metadata: JsonValues.optional(),
});
export type NewSession = z.infer<typeof NewSession>;

export const ChatRequest = z.object({
  projectId: ProjectId,
  message: MessageText,
  sessionId: SessionId.optional(),
  agentId: z.string().optional(),
  metadata: JsonValues.optional(),
});
export type ChatRequest = z.infer<typeof ChatRequest>;

export const Message = z.object({
  id: z.string(),
  /** `human` is a person at a desk, or a reviewer. */
  role: z.enum(['user', 'assistant', 'human']),
  content: z.string(),
  /** The agent or person who said it. */
  name: z.string().optional(),
  timestamp: z.string(),
});
export type Message = z.infer<typeof Message>;

export const TraceEvent = z.object({
  id: z.string(),
  /** The turn that it belongs to, from 1. */
  seq: z.number(),
  type: z.string(),
  timestamp: z.string(),
  sessionId: z.string(),
  agentName: z.string(),
  data: z.record(z.string(), z.unknown()),
});
export type TraceEvent = z.infer<typeof TraceEvent>;

export const ActionType = z.enum(['continue', 'handoff', 'escalate', 'waiting', 'complete']);
export type ActionType = z.infer<typeof ActionType>;

export const SessionState = z.object({ agent: z.string(), status: SessionStatus, values: JsonValues });
export type SessionState = z.infer<typeof SessionState>;

export const ChatReply = z.object({
  sessionId: z.string(),
  response: z.string(),
  messages: z.array(Message),
  action: z.object({ type: ActionType }),
  state: SessionState.optional().describe('Left out for a session token.'),
  traceEvents: z.array(TraceEvent).optional().describe('Needs session:read.'),
});
export type ChatReply = z.infer<typeof ChatReply>;

export const SessionSummary = z.object({
  id: z.string(),
  runtimeSessionId: z.string(),
  agentName: z.string(),
  status: SessionStatus,
  disposition: z.string().optional(),
  channel: z.string(),
  version: z.string(),
  messageCount: z.number(),
  traceEventCount: z.number(),
  handoffCount: z.number(),
  tokenCount: z.number(),
  errorCount: z.number(),
  durationMs: z.number(),
  createdAt: z.string(),
  lastActivityAt: z.string(),
});
export type SessionSummary = z.infer<typeof SessionSummary>;

export const Thread = z.object({
  agent: z.string(),
  status: z.enum(['active', 'waiting', 'finished', 'paused']),
  values: JsonValues,
});
export type Thread = z.infer<typeof Thread>;

export const SessionDetail = SessionSummary.extend({
  messages: z.array(Message),
  threads: z.array(Thread).describe('From the entry agent down to the active one, then paused children.'),
});
export type SessionDetail = z.infer<typeof SessionDetail>;

export const SessionQuery = Paging.extend({ status: SessionStatus.optional(), channel: Channel.optional() });
export type SessionQuery = z.infer<typeof SessionQuery>;

export const TraceQuery = z.object({
  eventType: z.string().optional(),
  decisionKind: z.string().optional(),
  include: z.literal('metrics').optional(),
});
export type TraceQuery = z.infer<typeof TraceQuery>;

export const CreatedSession = Success.extend({
  session: z.object({ id: z.string(), agentId: z.string(), agentName: z.string(), createdAt: z.string() }),
  token: z.string().describe('It can chat and read messages in this session, and nothing else.'),
  messages: z.array(Message).describe('What the agent said on opening.'),
});
export type CreatedSession = z.infer<typeof CreatedSession>;

export const SessionList = Page.extend({ sessions: z.array(SessionSummary) });
export type SessionList = z.infer<typeof SessionList>;

export const SessionReply = Success.extend({ session: SessionDetail });
export type SessionReply = z.infer<typeof SessionReply>;

export const Transcript = Success.extend({ messages: z.array(Message) });
export type Transcript = z.infer<typeof Transcript>;

export const TraceList = Success.extend({
  total: z.number(),
  traces: z.array(TraceEvent),
  metrics: SessionSummary.optional(),
});
export type TraceList = z.infer<typeof TraceList>;

export const ErasedUser = Success.extend({ sessions: z.number().describe('How many sessions were erased.') });
export type ErasedUser = z.infer<typeof ErasedUser>;
