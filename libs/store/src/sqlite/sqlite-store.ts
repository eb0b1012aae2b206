import { Listeners, type Listener } from '../listeners';
import type {
  Acceptance,
  Claim,
  Commit,
  Committed,
  Lease,
  Offer,
  Operation,
  PageQuery,
  Run,
  Scored,
  ScoreRange,
  Store,
} from '../store';
import { Counters, SIZES } from './counters';
import { Database } from './database';
import type { RunRows } from './run-rows';
import * as runs from './runs';
import { Transactions } from './transactions';

const scored = ([member, score]: [string, number]): Scored => ({ member, score });

/** One file is one shard, so `home` plays no part. */
export class SqliteStore implements Store {
  private readonly db: Database;
  private readonly added: Counters;
  private readonly transactions: Transactions;
  private readonly listeners = new Listeners();

  constructor(file: string) {
    this.db = new Database(file);
    this.added = new Counters(this.db);
    this.transactions = new Transactions(this.db, this.added);
  }

  private announce(channel: string, message: string): void {
    this.transactions.onCommit(() => this.listeners.tell(channel, message));
  }

  private apply(rows: RunRows, operation: Operation, now: number): unknown {
    const { db } = this;
    switch (operation[0]) {
      case 'put':
        return db.run('INSERT OR REPLACE INTO entries VALUES (?, ?)', operation[1], operation[2]);
      case 'putIfAbsent':
        return db.run('INSERT OR IGNORE INTO entries VALUES (?, ?)', operation[1], operation[2]);
      case 'delete':
        db.scrub();
        this.added.forget(operation[1]);
        return ['entries', 'logs', 'counters'].map((table) =>
          db.run(`DELETE FROM ${table} WHERE key = ?`, operation[1]),
        );
      case 'append': {
        const [, key, value, channel, tag] = operation;
        if (channel) this.announce(channel, `${tag}\n${value}`);
        return db.run(
          'INSERT INTO logs VALUES (?1, ifnull((SELECT max(position) + 1 FROM logs WHERE key = ?1), 0), ?2)',
          key,
          value,
        );
      }
      case 'score': {
        const [, index, member, score] = operation;
        return db.run('INSERT OR IGNORE INTO scores VALUES (?, ?, ?)', index, member, score).changes
          ? this.added.add(SIZES, index, 1)
          : db.run('UPDATE scores SET score = ? WHERE name = ? AND member = ?', score, index, member);
      }
      case 'unscore': {
        const [, index, member] = operation;
        const { changes } = db.run('DELETE FROM scores WHERE name = ? AND member = ?', index, member);
        return this.added.add(SIZES, index, -Number(changes));
      }
      case 'increment':
        return this.added.add(operation[1], operation[2], operation[3]);
      case 'send':
        return runs.accept(
          rows,
          { kind: operation[1], id: operation[2] },
          { input: operation[3], now, create: true, maxDepth: Infinity },
        );
      case 'fill':
        return runs.fill(
          rows,
          { kind: operation[1], id: operation[2] },
          operation[3],
          operation[4],
          operation[5],
          now,
        );
      case 'erase':
        return rows.erase({ kind: operation[1], id: operation[2] });
      case 'announce':
        return this.announce(operation[1], operation[2]);
    }
  }

  private applyAll(rows: RunRows, operations: Operation[], now: number): void {
    for (const operation of operations) this.apply(rows, operation, now);
  }

  accept(run: Run, offer: Offer): Promise<Acceptance> {
    return this.transactions.add((rows) => runs.accept(rows, run, offer));
  }

  claim(run: Run, lease: Lease, wakeInput: string): Promise<Claim | undefined> {
    // Whatever the turn then writes or changes outside waits for a commit, and with it for this one.
    return this.transactions.add(
      (rows) => runs.claim(rows, run, lease, wakeInput),
      (rows) => runs.isFresh(rows, run),
    );
  }

  commit(run: Run, lease: Lease, commit: Commit): Promise<Committed> {
    return this.transactions.add((rows) =>
      runs.commit(rows, run, lease, commit, () => this.applyAll(rows, commit.operations, lease.now)),
    );
  }

  async due(kind: string, now: number, limit: number): Promise<Scored[]> {
    return this.db
      .rows<[string, number]>(
        'SELECT id, due FROM runs WHERE kind = ? AND due <= ? ORDER BY due LIMIT ?',
        kind,
        now,
        limit,
      )
      .map(scored);
  }

  write(_home: string, operations: Operation[], now: number): Promise<void> {
    return this.transactions.add((rows) => this.applyAll(rows, operations, now));
  }

  writeEverywhere(operations: Operation[], now: number): Promise<void> {
    return this.write('', operations, now);
  }

  async state({ kind, id }: Run): Promise<string | undefined> {
    return this.db.row<[string]>(
      "SELECT ifnull(state, '') FROM runs WHERE kind = ? AND id = ?",
      kind,
      id,
    )?.[0];
  }

  async get(_home: string, key: string): Promise<string | undefined> {
    return this.db.row<[string]>('SELECT value FROM entries WHERE key = ?', key)?.[0];
  }

  async log(_home: string, key: string, from: number, count = -1): Promise<string[]> {
    return this.db
      .rows<[string]>(
        'SELECT value FROM logs WHERE key = ? AND position >= ? ORDER BY position LIMIT ?',
        key,
        from,
        count,
      )
      .map(([value]) => value);
  }

  async page(
    indexes: string[],
    { min = -Number.MAX_VALUE, max = Number.MAX_VALUE, offset, limit, descending }: PageQuery,
  ): Promise<Scored[]> {
    if (!indexes.length) return [];
    // SQLite merges the parts of a UNION ALL in index order, without sorting them.
    const parts = indexes.map(
      (_, at) => `SELECT member, score FROM scores WHERE name = ?${at + 5} AND score BETWEEN ?1 AND ?2`,
    );
    const order = descending ? 'score DESC, member DESC' : 'score, member';
    return this.db
      .rows<[string, number]>(
        `${parts.join(' UNION ALL ')} ORDER BY ${order} LIMIT ?3 OFFSET ?4`,
        min,
        max,
        limit,
        offset,
        ...indexes,
      )
      .map(scored);
  }

  async count(indexes: string[], { min, max }: ScoreRange = {}): Promise<number> {
    const countOf = (index: string): [number] | undefined =>
      min === undefined && max === undefined
        ? this.db.row('SELECT amount FROM counters WHERE key = ? AND field = ?', SIZES, index)
        : this.db.row(
            'SELECT count(*) FROM scores WHERE name = ? AND score BETWEEN ? AND ?',
            index,
            min ?? -Number.MAX_VALUE,
            max ?? Number.MAX_VALUE,
          );
    return indexes.reduce((sum, index) => sum + (countOf(index)?.[0] ?? 0), 0);
  }

  async counters(key: string): Promise<Record<string, number>> {
    return Object.fromEntries(
      this.db.rows<[string, number]>('SELECT field, amount FROM counters WHERE key = ?', key),
    );
  }

  listen(_home: string, channel: string, listener: Listener): Promise<() => void> {
    return this.listenEverywhere(channel, listener);
  }

  async listenEverywhere(channel: string, listener: Listener): Promise<() => void> {
    this.listeners.add(channel, listener);
    return () => void this.listeners.remove(channel, listener);
  }

  async isHeard(_home: string, channel: string): Promise<boolean> {
    return this.listeners.has(channel);
  }

  isUp(): boolean {
    return this.db.isOpen;
  }

  async close(): Promise<void> {
    this.transactions.commit();
    this.db.close();
  }
}
