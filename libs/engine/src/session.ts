import type { SessionStatus } from '@handback/contracts';
import type { Masking, Value, Values } from '@handback/language';
import type { Cursor } from './flow/cursor';
import type { Facts } from './memory/facts';
import type { Granted } from './memory/holders';
import type { HeldCall } from './tools/call';
import type { Task } from './escalation/task';
import type { RemoteThread } from './remote/handoff';
import type { Understanding } from './understand';

/** A customer's message, kept for as long as a return may replay it. */
export interface Utterance {
  text: string;
  /** It answers a sensitive question, so it is never forwarded or replayed. */
  sensitive?: boolean;
  /** It gives a sensitive field's value unasked. */
  volunteers?: boolean;
  /** It may hold a secret. It is routed as usual, and no model or log sees it. */
  withheld?: boolean;
  /** It has brought in a person, and does not do so again when replayed. */
  escalated?: boolean;
  /** What each agent made of it, so that a replay is not classified again. */
  understood: Record<string, Understanding>;
}

/** Variables, and which of them hold something sensitive. */
export interface Variables {
  values: Values;
  masks?: Record<string, Masking>;
}

/** How a child came to have the conversation. */
export interface Origin {
  /** The place of the route among the parent's. */
  route: number;
  returns: boolean;
  turn: number;
  utterance?: Utterance;
  /** When RETURN_TIMEOUT takes the conversation back. */
  deadline?: number;
}

/** One agent's thread. */
export interface Frame extends Variables {
  agent: string;
  origin?: Origin;
  /** The number of the first message of the session that this agent may be shown. */
  historyFrom: number;
  /** The fields that the customer filled. */
  given?: string[];
  /** The field whose answer is awaited. */
  asked?: string;
  /** Set while it is paused by a change of subject: when, for whom, and the field that was being asked for. */
  interruption?: { turn: number; parent: string; asked?: string };
  rejections?: Record<string, number>;
  /** The fields that have used up their `max_retries`. */
  exceeded?: string[];
  /** A new value for a filled field, or an inferred one for an empty field, until the customer confirms it. */
  correction?: { field: string; value: Value };
  /** The request to route once the fields that its route needs are filled. */
  pending?: Utterance;
  latest?: Utterance;
  /** For settled triggers: the variables that they read, and the values that those had. */
  muted?: Record<string, string>;
  flow?: Cursor;
  /** The `INPUT` with which each delegate entry last succeeded. */
  delegated?: Record<number, string>;
  /** Its `before_agent` hook has yet to succeed. */
  unready?: boolean;
  /** The fields that a broken rule asks for again. */
  reopened?: string[];
  /** The places of the rules that `THEN: continue` has lifted. */
  waived?: number[];
  /** The rule that last escalated, and the values that it read. */
  escalatedOn?: string;
  /** Completions that a rule has held back in a row. */
  withheld?: number;
  /** The `TERMINAL: false` entry that fired last, until the next message. */
  lingers?: number;
  /** What `granted_memory` reaches, by path. */
  grants?: Record<string, Granted>;
  /** The last value that each appending `remember` entry wrote. */
  appended?: Record<number, string>;
  /** The tools that its model has called. */
  calledByModel?: string[];
  held?: HeldCall;
  remote?: RemoteThread;
}

export interface Secret {
  text: string;
  shown: string;
}

export interface Session {
  id: string;
  projectId: string;
  status: SessionStatus;
  disposition?: string;
  createdAt: number;
  /** When the customer or a person last did something. */
  activeAt: number;
  endedAt?: number;
  locale: string;
  timeZone: string;
  channel: string;
  /** Vouched for by the holder of a key. */
  caller?: Values;
  /** Vouched for by nobody. */
  metadata?: Values;
  /** From the entry agent to the active one. Finished one-way parents stay, so that cycles can be refused. */
  stack: Frame[];
  /** Children that handed back early. */
  paused?: Frame[];
  /** Persistent paths, shared by every agent that declares them. */
  memory?: Facts;
  /** Set until the entry agent's `before_agent` and `ON_START` have run. */
  starting?: boolean;
  /** How often each rule has been broken, by agent and place. */
  failures?: Record<string, number>;
  /** The customer's latest messages, for `recent_input`. */
  recent?: string[];
  /** Sensitive answers, to be found and masked in free text. */
  secrets?: Secret[];
  /** A deadline dropped the agent that asked it, but the customer may still answer. */
  sensitiveQuestionWithdrawn?: boolean;
  /** A model or a remote agent has just asked for a secret. */
  secretAsked?: boolean;
  /** Built-in lines sent in a row for want of anything to say. */
  deadEnds?: number;
  /** The turn in which the customer first asked for a person. */
  askedForPerson?: number;
  /** People have the conversation, so the agent is silent. */
  flagged?: boolean;
  /** Writing calls that the customer has confirmed, so that a repeat is asked about as one. */
  confirmed?: string[];
  /** Oldest first. */
  tasks?: Task[];
  /** Until when a first message after a person has left can be a sign-off. */
  signOffUntil?: number;
  /** The last reply offered a person. */
  offeredPerson?: boolean;
  /** Set on the hidden session of a delegate: the agents that wait for it, outermost first. */
  delegation?: { chain: string[] };
  counts: {
    turns: number;
    messages: number;
    events: number;
    handoffs: number;
    errors: number;
    tokens: number;
  };
}

export const activeFrame = ({ stack }: Session): Frame => stack.at(-1) as Frame;

export const parentOf = ({ stack }: Session, frame: Frame): Frame | undefined =>
  stack[stack.indexOf(frame) - 1];

export const hasEnded = (session: Session): boolean => session.endedAt !== undefined;

export function endSession(session: Session, at: number, status: SessionStatus, disposition?: string): void {
  Object.assign(session, { status, disposition, endedAt: at, paused: undefined, flagged: undefined });
  // Nothing can be replayed any more.
  for (const frame of session.stack) {
    frame.latest = frame.pending = frame.correction = undefined;
    if (frame.origin) frame.origin.utterance = undefined;
  }
}
