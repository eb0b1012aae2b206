import { DatabaseSync, type StatementResultingChanges, type StatementSync } from 'node:sqlite';

// Under WAL, NORMAL survives the death of the process. FAST zeroes erased rows where that costs no extra I/O.
// A checkpoint stops every turn for two fsyncs, so it comes each 16 MB and not each 4.
const SETTINGS = `
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST;
PRAGMA wal_autocheckpoint = 4000; PRAGMA cache_size = -8000; PRAGMA temp_store = MEMORY;
`;

const SCHEMA = `
CREATE TABLE IF NOT EXISTS runs (
  run INTEGER PRIMARY KEY, kind TEXT NOT NULL, id TEXT NOT NULL, head INTEGER NOT NULL, tail INTEGER NOT NULL, state TEXT,
  token TEXT, lease_end INTEGER NOT NULL, claims INTEGER NOT NULL, wake INTEGER, due INTEGER,
  parked INTEGER NOT NULL, filled INTEGER NOT NULL, journal INTEGER NOT NULL, UNIQUE (kind, id));
CREATE INDEX IF NOT EXISTS runs_due ON runs (kind, due) WHERE due IS NOT NULL;
CREATE TABLE IF NOT EXISTS inputs (run INTEGER, seq INTEGER, input TEXT NOT NULL, PRIMARY KEY (run, seq)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS journal (run INTEGER, slot TEXT, value TEXT NOT NULL, PRIMARY KEY (run, slot)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS once (run INTEGER, key TEXT, seq INTEGER NOT NULL, fingerprint TEXT NOT NULL, PRIMARY KEY (run, key)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS logs (key TEXT NOT NULL, position INTEGER NOT NULL, value TEXT NOT NULL, UNIQUE (key, position));
CREATE TABLE IF NOT EXISTS scores (name TEXT, member TEXT, score REAL NOT NULL, PRIMARY KEY (name, member)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS scores_in_order ON scores (name, score, member);
CREATE TABLE IF NOT EXISTS counters (key TEXT, field TEXT, amount INTEGER NOT NULL, PRIMARY KEY (key, field)) WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS counters_at_zero AFTER UPDATE ON counters WHEN new.amount = 0
  BEGIN DELETE FROM counters WHERE key = new.key AND field = new.field; END;
`;

const SCRUB_AFTER_MS = 1000;
const BUSY_TIMEOUT_MS = 5000;

type Parameter = string | number | null;

/** The SQLite file, with its prepared statements. */
export class Database {
  private readonly driver: DatabaseSync;
  private readonly statements = new Map<string, StatementSync>();
  private scrubbing?: NodeJS.Timeout;
  isOpen = true;

  constructor(file: string) {
    // The timeout lets a command such as `handback keys` share the file with a running server.
    this.driver = new DatabaseSync(file, { timeout: BUSY_TIMEOUT_MS, returnArrays: true });
    this.driver.exec(SETTINGS + SCHEMA);
  }

  private prepared(sql: string): StatementSync {
    return this.statements.getOrInsertComputed(sql, () => this.driver.prepare(sql));
  }

  run(sql: string, ...parameters: Parameter[]): StatementResultingChanges {
    return this.prepared(sql).run(...parameters);
  }

  row<Row extends unknown[]>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.prepared(sql).get(...parameters) as unknown as Row | undefined;
  }

  rows<Row extends unknown[]>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.prepared(sql).all(...parameters) as unknown as Row[];
  }

  /** Has what is deleted next overwritten in the file, free pages included, and gone from the WAL soon after. */
  scrub(): void {
    if (this.scrubbing) return;
    this.driver.exec('PRAGMA secure_delete = ON');
    this.scrubbing = setInterval(() => {
      if (!this.emptyWal()) return;
      clearInterval(this.scrubbing);
      this.scrubbing = undefined;
      this.driver.exec('PRAGMA secure_delete = FAST');
    }, SCRUB_AFTER_MS).unref();
  }

  /** Fails at once while another process reads the file, as a backup does, or the disk is full. */
  private emptyWal(): boolean {
    this.driver.exec('PRAGMA busy_timeout = 0');
    try {
      return this.rows<[busy: number]>('PRAGMA wal_checkpoint(TRUNCATE)')[0]?.[0] === 0;
    } catch {
      return false;
    } finally {
      this.driver.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
  }

  rollBack(): void {
    if (this.driver.isTransaction) this.run('ROLLBACK');
  }

  close(): void {
    clearInterval(this.scrubbing);
    if (this.scrubbing) this.emptyWal();
    this.scrubbing = undefined;
    this.isOpen = false;
    this.driver.close();
  }
}
