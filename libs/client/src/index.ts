export type {
  AssignRequest,
  ChatReply,
  CreatedSession,
  FoundSession,
  HumanTask,
  Json,
  Me,
  Message,
  Priority,
  ProjectGraph,
  Scope,
  SessionDetail,
  SessionStatus,
  SessionSummary,
  SlaFigures,
  TaskFigures,
  Thread,
  TraceEvent,
  TransferRecord,
} from '@handback/contracts';
export { HandbackError, type FailureCode } from './errors';
export type { EventOptions, SessionEvent } from './events';
export { Handback } from './handback';
export { ProjectClient } from './project';
export { SessionClient } from './session';
export { TaskClient } from './task';
export { newIdempotencyKey, type CallOptions, type ClientOptions } from './transport';
