import type { Packed, Run } from '../store';
import type { Database } from './database';

/** What may change of a run, in the order of the table's columns. */
const COLUMNS = 'head, tail, state, token, lease_end, claims, wake, due, parked, filled, journal';
type Columns = [
  number,
  number,
  string | null,
  string | null,
  number,
  number,
  number | null,
  number | null,
  number,
  number,
  number,
];

const SLOTS = COLUMNS.replace(/\w+/g, '?');
const SELECT = `SELECT run, ${COLUMNS} FROM runs WHERE kind = ? AND id = ?`;
const INSERT = `INSERT INTO runs (kind, id, ${COLUMNS}) VALUES (?, ?, ${SLOTS})`;
const UPDATE = `UPDATE runs SET (${COLUMNS}) = (${SLOTS}) WHERE run = ?`;

export interface RunRow extends Run {
  /** Its number in the other tables. Absent until it is first saved. */
  run?: number;
  head: number;
  tail: number;
  state: string | null;
  token: string | null;
  leaseEnd: number;
  claims: number;
  wake: number | null;
  due: number | null;
  parked: boolean;
  /** A slot has been filled since the claim. */
  filled: boolean;
  journal: boolean;
  /** The inputs that this transaction added, by their place. */
  fresh: Map<number, Packed>;
  changed: boolean;
}

function rowOf({ kind, id }: Run, [run, ...columns]: [number | undefined, ...Columns]): RunRow {
  const [head, tail, state, token, leaseEnd, claims, wake, due, parked, filled, journal] = columns;
  return {
    kind,
    id,
    run,
    head,
    tail,
    state,
    token,
    leaseEnd,
    claims,
    wake,
    due,
    parked: !!parked,
    filled: !!filled,
    journal: !!journal,
    fresh: new Map(),
    changed: false,
  };
}

const columnsOf = (row: RunRow): Columns => [
  row.head,
  row.tail,
  row.state,
  row.token,
  row.leaseEnd,
  row.claims,
  row.wake,
  row.due,
  +row.parked,
  +row.filled,
  +row.journal,
];

const keyOf = ({ kind, id }: Run): string => `${kind} ${id}`;

/** The runs of one transaction. Each is read once and written once, though a turn changes it three times. */
export class RunRows {
  private readonly rows = new Map<string, RunRow>();

  constructor(readonly db: Database) {}

  find(run: Run): RunRow | undefined {
    const known = this.rows.get(keyOf(run));
    if (known) return known;
    const stored = this.db.row<[number, ...Columns]>(SELECT, run.kind, run.id);
    return stored && this.hold(rowOf(run, stored));
  }

  create(run: Run): RunRow {
    return this.hold(rowOf(run, [undefined, 1, 0, null, null, 0, 0, null, null, 0, 0, 0]));
  }

  private hold(row: RunRow): RunRow {
    this.rows.set(keyOf(row), row);
    return row;
  }

  change(row: RunRow, changes: Partial<RunRow>): void {
    Object.assign(row, changes).changed = true;
  }

  numberOf(row: RunRow): number {
    return (row.run ??= Number(this.db.run(INSERT, row.kind, row.id, ...columnsOf(row)).lastInsertRowid));
  }

  inputAt({ fresh, run = 0 }: RunRow, seq: number): Packed {
    return (
      fresh.get(seq) ??
      this.db.row<[string]>('SELECT input FROM inputs WHERE run = ? AND seq = ?', run, seq)?.[0] ??
      ''
    );
  }

  dropInput({ fresh, run = 0 }: RunRow, seq: number): void {
    if (!fresh.delete(seq)) this.db.run('DELETE FROM inputs WHERE run = ? AND seq = ?', run, seq);
  }

  erase(target: Run): void {
    const run = this.find(target)?.run;
    this.rows.delete(keyOf(target));
    if (run !== undefined)
      for (const table of ['runs', 'inputs', 'journal', 'once'])
        this.db.run(`DELETE FROM ${table} WHERE run = ?`, run);
  }

  save(): void {
    for (const row of this.rows.values()) {
      if (row.run !== undefined && row.changed) this.db.run(UPDATE, ...columnsOf(row), row.run);
      const run = this.numberOf(row);
      for (const [seq, input] of row.fresh)
        this.db.run('INSERT INTO inputs VALUES (?, ?, ?)', run, seq, String(input));
    }
  }
}
