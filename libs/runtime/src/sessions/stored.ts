import type { Input, Opening, Outcome, Session } from '@handback/engine';

export const SESSION = 'session';

/** The timer queue that wakes a session which waits for a delegate or a remote child. */
export const SESSION_TIMEOUTS = 'delegate-timeouts';

export interface SessionRef {
  projectId: string;
  sessionId: string;
}

export const runIdOf = ({ projectId, sessionId }: SessionRef): string => `${projectId}:${sessionId}`;

/** The session that a run is, or belongs to. */
export function refOf(runId: string): SessionRef {
  const [projectId = '', sessionId = ''] = runId.split(/[:/]/, 2);
  return { projectId, sessionId };
}

/** The log of a session's turns. The record of input n is entry n - 1. */
export const turnsKey = (runId: string): string => `turns:${runId}`;

/** Told of each turn in which something was said, and of the session's erasure. */
export const eventsChannel = (runId: string): string => `events:${runId}`;

/** Where the sender of an input waits for its turn's record. */
export interface ReplyTo {
  channel: string;
  tag: number;
}

/** What a session's mailbox holds. */
export interface Envelope {
  input: Input | { type: 'erase' };
  /** On the first input. */
  opening?: Opening & { version: string };
  replyTo?: ReplyTo;
}

export interface StoredSession {
  format: 1;
  /** The version of the project that it started on. */
  version: string;
  session: Session;
  /** The length of its turns' records. */
  logged?: number;
}

/** A transcript is read whole, so one sender must not be able to grow it without end. */
export const MAX_LOGGED = 32 * 1024 * 1024;

export const SESSION_FULL = {
  refusal: 'SESSION_FULL',
  message: 'This session has reached its limit of 32 MB. Start a new one.',
} as const;

/** One turn, masked. It is the transcript, the trace and the stored reply at once. */
export interface TurnRecord extends Omit<Outcome, 'outbox'> {
  format: 1;
  seq: number;
  at: number;
  /** A `Cause`, encrypted. */
  cause?: string;
}
