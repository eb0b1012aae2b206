import type { Outgoing } from '@handback/engine';
import type { Sender } from './sessions/outbox';

/** A turn that has been committed. */
export interface CommittedTurn extends Sender {
  input: string;
  outbox: Outgoing[];
  /** Whether this turn ended the session. */
  ended: boolean;
}

/** What a process tells its metrics and caches. Nothing may depend on hearing it. */
export interface News {
  turn: [CommittedTurn];
  /** One attempt to send something to a desk, a webhook or the exchange. */
  delivery: [runId: string, outcome: 'delivered' | 'retried' | 'given_up'];
}
