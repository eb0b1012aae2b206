import {
  TRANSFER,
  transferRunId,
  type DeskCommand,
  type DeskEvent,
  type DeskOpening,
} from '@handback/contracts';
import type { Session } from '@handback/engine';
import { send, type Ground } from '@handback/runner';
import type { Operation } from '@handback/store';
import type { Backlog } from '../delivery/backlog';
import type { Heard, Link } from './adapter';

export type TransferInput =
  | DeskCommand
  /** A verified callback came in on this connection. */
  | { type: 'callback'; connection: string; events: Heard[] };

export type Delivery = Exclude<DeskCommand, { type: 'erase' }> | { type: 'brief'; opening: DeskOpening };

/** What has come from the desk. */
export interface Inbound {
  /** From callbacks, and held until whatever came before them is known. */
  held: Heard[];
  heldSince?: number;
  /** The ids of the latest events that were passed on. */
  seen: string[];
  /** The highest `order` that was passed on. */
  reached?: number;
  readAt?: number;
  failures?: number;
}

export interface StoredTransfer {
  format: 1;
  version: string;
  connection?: string;
  /** `over`: the desk or the session has ended it. It is kept for a late wrap-up or survey. */
  phase: 'opening' | 'live' | 'over';
  link?: Link;
  backlog: Backlog<Delivery>;
  inbound: Inbound;
  /** A customer's message found that the person had finished. */
  crossed?: true;
  /** A score that overtook the finish. */
  survey?: DeskEvent;
}

/** Holds the id of the transfer's run, for callbacks that name only the desk's own id. */
export const linkKey = (projectId: string, connection: string, id: string): string =>
  `desk:${JSON.stringify([projectId, connection, id])}`;

/** Holds the version that last opened a transfer here, for callbacks after a deploy has removed the connection. */
export const connectionKey = (projectId: string, connection: string): string =>
  `desk:${JSON.stringify([projectId, connection])}`;

/** Each run withdraws its transfer from the desk, if that is still open, and erases itself. */
export const eraseTransfers = (ground: Ground, runId: string, tasks: Session['tasks'] = []): Operation[] =>
  tasks.flatMap(({ transfer }) =>
    transfer
      ? [
          send(ground, { kind: TRANSFER, id: transferRunId(runId, transfer.id) }, {
            type: 'erase',
          } satisfies TransferInput),
        ]
      : [],
  );
