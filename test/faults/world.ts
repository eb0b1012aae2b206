import type { Cluster } from './cluster';
import type { Outside } from './outside';

export interface Options {
  seed: number;
  /** At least this many. Customers keep coming until the last fault is over. */
  conversations: number;
  faults: number;
  /** What the conversations and faults are spread over, where the machine can keep up. */
  seconds: number;
  /** Seconds after which a move counts as stuck. */
  patience: number;
  /** Seconds within which a dead executor's sessions must move again. */
  takeover: number;
  /** Only these kinds of fault. */
  only?: string[];
}

/** What a finding is about. docs/faults.md says what each one checks. */
export type Check =
  | 'transcript'
  | 'reply'
  | 'repeated'
  | 'unknown'
  | 'owner'
  | 'late'
  | 'delivery'
  | 'version'
  | 'stuck'
  | 'takeover'
  | 'totals'
  | 'refused'
  | 'process';

export interface Span {
  from: number;
  /** Infinity while it lasts. */
  to: number;
}

const EXAMPLES = 5;

/** One run of the harness: its parts, and what it has seen so far. */
export class World {
  readonly findings: Partial<Record<Check, { count: number; examples: string[] }>> = {};
  readonly figures = { turns: 0, retries: 0, payments: 0, unknownOutcomes: 0, repeatedReservations: 0 };
  readonly faults: (Span & { kind: string })[] = [];
  /** When each edition of the project was being deployed. */
  readonly deploys: Span[] = [{ from: 0, to: 0 }];
  /** For each executor that was killed with sessions in hand: how many, and when the last one moved again. */
  readonly takeovers: { sessions: number; ms: number }[] = [];

  constructor(
    readonly options: Options,
    readonly cluster: Cluster,
    readonly outside: Outside,
  ) {}

  log(text: string): void {
    console.error(`${process.uptime().toFixed(1).padStart(6)} s  ${text}`);
  }

  find(check: Check, what: string): void {
    const finding = (this.findings[check] ??= { count: 0, examples: [] });
    if (finding.count++ >= EXAMPLES) return;
    finding.examples.push(what);
    this.log(`FAILED ${check}: ${what}`);
  }
}
