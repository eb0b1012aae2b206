import type { Remote, Values } from '@handback/language';
import { effectKind } from '../effect';

export interface RemoteTarget {
  name: string;
  remote: Remote;
}

export interface RemoteTask {
  taskId?: string;
  contextId?: string;
}

/** Every sensitive value in it is masked, but for one that the remote agent has just asked for. */
export interface RemoteMessage extends RemoteTarget, RemoteTask {
  text: string;
  /** What the remote agent is told with its first message. */
  briefing?: {
    context: Values;
    /** For each key of `context`, how it came to be there. */
    provenance: Record<string, string>;
    grants: { path: string; access: string }[];
    history: { role: string; content: string }[];
  };
  /** For the exchange itself. Absent: 30 seconds. */
  timeout?: number;
  /** A delegate: nobody can answer a question, and the default timeout is the operator's. */
  isErrand?: boolean;
  /** Set when the answer is to come later, by a callback. */
  async?: { ticket: string; wait: number };
}

export interface RemoteReply extends RemoteTask {
  /** `replied` is an answer with no task behind it. */
  state:
    | 'completed'
    | 'replied'
    | 'input_required'
    | 'working'
    | 'rejected'
    | 'failed'
    | 'timeout'
    | 'unreachable';
  text?: string;
  returnValues?: Values;
  /** The remote agent says that its question asks for a secret. */
  sensitive?: boolean;
  /** Why there is no answer. */
  code?: string;
  cause?: string;
  /** Tells one status of a task from the next. */
  statusId?: string;
  /** When the task reached its status, by the remote agent's clock. */
  since?: number;
  /** When the wait for a callback ends. */
  deadline?: number;
}

export const remoteSendEffect = effectKind<RemoteMessage, RemoteReply>('remote_send');

/** Reads a task as it is now. With `cancel`, a task that has not ended is asked to. */
export const remoteLookEffect = effectKind<RemoteTarget & { taskId: string; cancel?: boolean }, RemoteReply>(
  'remote_look',
);

/** Asks for a task to be cancelled, and does not wait. */
export const remoteCancelEffect = effectKind<RemoteTarget & { taskId: string }, null>('remote_cancel');
