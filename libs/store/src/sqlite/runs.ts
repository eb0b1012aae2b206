import type { Acceptance, Claim, Commit, Committed, Lease, Offer, Run } from '../store';
import type { Database } from './database';

type Mailbox = [run: number, head: number, tail: number, idle: number];

const mailboxOf = (db: Database, { kind, id }: Run): Mailbox | undefined =>
  db.row<Mailbox>(
    'SELECT run, head, tail, token IS NULL AND NOT parked FROM runs WHERE kind = ? AND id = ?',
    kind,
    id,
  );

const inputAt = (db: Database, run: number, seq: number): string =>
  db.row<[string]>('SELECT input FROM inputs WHERE run = ? AND seq = ?', run, seq)?.[0] ?? '';

const fillSlot = (db: Database, run: number, slot: string, value: string): boolean =>
  db.run('INSERT OR IGNORE INTO journal VALUES (?, ?, ?)', run, slot, value).changes > 0;

export function accept(
  db: Database,
  { kind, id }: Run,
  { input, now, create, maxDepth, once }: Offer,
): Acceptance {
  const mailbox = mailboxOf(db, { kind, id });
  if (!mailbox && !create) return { status: 'missing' };
  const [run, head, tail, idle] = mailbox ?? [
    Number(
      db.run('INSERT INTO runs (kind, id, head, tail, due) VALUES (?, ?, 1, 1, ?)', kind, id, now)
        .lastInsertRowid,
    ),
    1,
    0,
    1,
  ];
  const first =
    mailbox &&
    once &&
    db.row<[number, string]>('SELECT seq, fingerprint FROM once WHERE run = ? AND key = ?', run, once.key);
  if (first) return { status: 'duplicate', seq: first[0], fingerprint: first[1] };
  if (tail - head + 1 >= maxDepth) return { status: 'full' };

  const seq = tail + 1;
  db.run('INSERT INTO inputs VALUES (?, ?, ?)', run, seq, input);
  if (once) db.run('INSERT INTO once VALUES (?, ?, ?, ?)', run, once.key, seq, once.fingerprint);
  // Whoever holds the run finds the input at their commit.
  if (mailbox)
    db.run(
      'UPDATE runs SET tail = ?1, due = iif(?2, min(ifnull(due, ?3), ?3), due) WHERE run = ?4',
      seq,
      idle,
      now,
      run,
    );
  return { status: 'accepted', seq, idle: idle === 1 };
}

export function claim(
  db: Database,
  { kind, id }: Run,
  { token, now, until }: Lease,
  wakeInput: string,
): Claim | undefined {
  const row = db.row<
    [
      run: number,
      head: number,
      tail: number,
      waits: number,
      wake: number | null,
      state: string | null,
      claims: number,
      journal: number,
      input: string | null,
    ]
  >(
    `SELECT runs.run, head, tail, head > tail OR (parked AND NOT filled), wake, state, claims, journal, input
     FROM runs LEFT JOIN inputs ON inputs.run = runs.run AND seq = head WHERE kind = ? AND id = ? AND ifnull(lease_end, 0) <= ?`,
    kind,
    id,
    now,
  );
  if (!row) return undefined;
  const [run, head, tail, waits, wake, state, claims, journal, input] = row;
  if (waits && (wake === null || wake > now)) return undefined;
  if (input === null) db.run('INSERT INTO inputs VALUES (?, ?, ?)', run, head, wakeInput);
  db.run(
    'UPDATE runs SET tail = ?1, token = ?2, lease_end = ?3, due = ?3, claims = claims + 1, parked = 0, filled = 0 WHERE run = ?4',
    Math.max(head, tail),
    token,
    until,
    run,
  );
  const slots = journal
    ? db.rows<[string, string]>('SELECT slot, value FROM journal WHERE run = ?', run)
    : [];
  return {
    seq: head,
    input: input ?? wakeInput,
    state: state ?? undefined,
    claims: claims + 1,
    journal: Object.fromEntries(slots),
  };
}

/** `apply` carries out the commit's operations, once the lease is known to hold. */
export function commit(
  db: Database,
  { kind, id }: Run,
  { token, now, until }: Lease,
  { mode, journal: slots = {}, state = '', wakeAt, operations }: Commit,
  apply: () => void,
): Committed {
  const held = (): [run: number, head: number, tail: number, filled: number, journal: number] | undefined =>
    db.row(
      'SELECT run, head, tail, filled, journal FROM runs WHERE kind = ? AND id = ? AND token = ?',
      kind,
      id,
      token,
    );
  const before = held();
  if (!before) return { status: 'lost' };
  const entries = Object.entries(slots);
  for (const [slot, value] of entries) fillSlot(db, before[0], slot, value);
  if (entries.length) db.run('UPDATE runs SET journal = 1, claims = 1 WHERE run = ?', before[0]);
  apply();

  const after =
    entries.length || operations.some(([op]) => op === 'send' || op === 'fill' || op === 'erase')
      ? held()
      : before;
  if (!after) return { status: 'released' };
  const [run, head, tail, filled, journal] = after;
  const wake = wakeAt ?? null;
  if (mode === 'keep') {
    db.run('UPDATE runs SET lease_end = ?1, due = ?1 WHERE run = ?2', until, run);
    return { status: 'kept' };
  }
  if (mode !== 'finish') {
    db.run(
      'UPDATE runs SET token = NULL, lease_end = NULL, parked = 1, claims = iif(?, claims, 0), wake = ?, due = ? WHERE run = ?',
      Number(mode === 'retry'),
      wake,
      filled ? now : wake,
      run,
    );
    return { status: filled ? 'due' : 'released' };
  }

  if (journal) db.run('DELETE FROM journal WHERE run = ?', run);
  db.run('DELETE FROM inputs WHERE run = ? AND seq = ?', run, head);
  const goesOn = head < tail;
  const lease = goesOn ? [token, until, 1, until] : [null, null, 0, wake];
  db.run(
    'UPDATE runs SET head = head + 1, state = ?, wake = ?, filled = 0, journal = 0, token = ?, lease_end = ?, claims = ?, due = ? WHERE run = ?',
    state,
    wake,
    ...lease,
    run,
  );
  if (goesOn) return { status: 'next', input: inputAt(db, run, head + 1) };
  return { status: wake !== null && wake <= now ? 'due' : 'released' };
}

export function fill(db: Database, target: Run, seq: number, slot: string, value: string, now: number): void {
  const [run, head] = mailboxOf(db, target) ?? [];
  if (run === undefined || head !== seq || !fillSlot(db, run, slot, value)) return;
  db.run('UPDATE runs SET filled = 1, journal = 1, due = iif(token IS NULL, ?, due) WHERE run = ?', now, run);
}

export function erase(db: Database, target: Run): void {
  const [run] = mailboxOf(db, target) ?? [];
  if (run !== undefined)
    for (const table of ['runs', 'inputs', 'journal', 'once'])
      db.run(`DELETE FROM ${table} WHERE run = ?`, run);
}
