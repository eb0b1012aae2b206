import type { NewSession } from '@handback/contracts';
import type { Values } from '@handback/language';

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
  /** Time has passed, and nothing else has happened. */
  | { type: 'timer' };
