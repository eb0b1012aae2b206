import type { Connection, DeskEvent, DeskOpening, SurveyAnswer, TransferEnd } from '@handback/contracts';
import type { z } from 'zod';

/** One transfer's way to its desk. */
export interface Line<C extends Connection = Connection> {
  /** With `${NAME}` read from the environment. */
  connection: C;
  /** Names the transfer at the desk, and is the same on every attempt. */
  ref: string;
  /** An earlier attempt may have done some or all of the work, so look before writing. */
  again: boolean;
  signal?: AbortSignal;
}

/** What an adapter keeps about a transfer. `id` is the desk's own. */
export interface Link {
  id: string;
}

/** `order` sorts a transfer's events. Those without one come last. */
export type Heard = DeskEvent & { id: string; order?: number };

/** A customer's message. Its id is unique at the desk. */
export interface Relayed {
  id: string;
  text: string;
}

/** How to talk to one kind of desk. Each method makes one attempt, and throws when that fails. */
export interface Adapter<C extends Connection = Connection, L extends Link = Link> {
  open(line: Line<C>, opening: DeskOpening): Promise<L>;
  /** The rest of an opening that takes several calls. If it fails for good, the link lets the ticket be closed. */
  brief?(line: Line<C>, link: L, opening: DeskOpening): Promise<void>;
  /** Gives `gone` on finding that the person has finished. */
  relay(line: Line<C>, link: L, message: Relayed): Promise<'gone' | undefined>;
  close(line: Line<C>, link: L, reason: TransferEnd): Promise<void>;
  rate?(line: Line<C>, link: L, answer: z.infer<typeof SurveyAnswer>): Promise<void>;
  /** What has happened since the last read, and the link to read from next. Without it, `order` counts from 1. */
  read?(line: Line<C>, link: L): Promise<{ events: Heard[]; link: L }>;
}

/** A desk's answer that is not a success. Any other error is an unknown outcome, and is retried. */
export class DeskError extends Error {
  constructor(
    message: string,
    readonly how: { lasting: boolean; status?: number; retryAfter?: number },
  ) {
    super(message);
  }
}

/** The built-in desk reads the session itself, so there is nothing to deliver. */
export const builtinDesk: Adapter = {
  open: async ({ ref }) => ({ id: ref }),
  relay: async () => undefined,
  close: async () => undefined,
};
