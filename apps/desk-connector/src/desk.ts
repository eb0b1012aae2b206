import type { IncomingHttpHeaders } from 'node:http';
import type { Connection } from '@handback/contracts';
import type { Adapter, Heard, Line, Link } from '@handback/runtime';

export interface Callback {
  headers: IncomingHttpHeaders;
  raw: Buffer;
  /** Parsed from JSON or a form, and not yet trusted. */
  body: unknown;
  now: number;
}

/** Something happened in a transfer, named by our `ref` or by the desk's own `id`. With no events, the desk is just read. */
export type Notice = ({ ref: string } | { id: string }) & { events: Heard[] };

/** A desk outside Handback. */
export interface Desk<C extends Connection = Connection, L extends Link = Link> extends Adapter<C, L> {
  isGenuine(connection: C, callback: Callback): boolean | Promise<boolean>;
  /** For a genuine callback. `reply` replaces the usual answer. */
  receive(connection: C, callback: Callback): { notices: Notice[]; reply?: object };
  /** What is wrong with the set-up. `path` is where callbacks must come. */
  verify(line: Line<C>, path: string): Promise<string[]>;
}

export const callbackPath = (projectId: string, connection: string): string =>
  `/desks/${encodeURIComponent(projectId)}/${encodeURIComponent(connection)}`;

/** The problems, of those that are possible, that a check has found. */
export const found = (...problems: (string | false)[]): string[] => problems.filter((each) => each !== false);
