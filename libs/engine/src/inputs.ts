import type { DeskEvent, NewSession } from '@handback/contracts';
import type { Values } from '@handback/language';
import type { ConnectorResult } from './escalation/connector';
import type { TaskCommand } from './escalation/inbox';

/** What a session starts from. */
export interface Opening extends NewSession {
  id: string;
  projectId: string;
}

/** Whatever can change a session. Each is taken whole, one at a time, in the order accepted. */
export type Input =
  | { type: 'open' }
  | { type: 'message'; text: string; metadata?: Values }
  | { type: 'reset' }
  /** Without `transferId`, it is about the latest transfer. `direct`: it came by the built-in desk's routes. */
  | { type: 'desk'; transferId?: string; event: DeskEvent; direct?: boolean }
  /** Without `taskId`, it is about the latest task. */
  | { type: 'task'; taskId?: string; command: TaskCommand }
  | ({ type: 'connector_result' } & ConnectorResult)
  /** A remote child says that its task has news. */
  | { type: 'remote_callback'; ticket: string }
  /** Time has passed, and nothing else has happened. */
  | { type: 'timer' };
