import type { PrivateServers } from '../test/support/private-servers';

export type Row = Record<string, string | number>;

export interface Bench {
  /** How long each measurement lasts. */
  seconds: number;
  /** Private Redis and RabbitMQ, started on first use. Each name is a pair of its own. */
  servers(name?: string): Promise<PrivateServers>;
}

/** One thing to measure. It gives the rows of one table, and throws on a wrong reply. */
export interface Scenario {
  name: string;
  about: string;
  run(bench: Bench): Promise<Row[]>;
}
