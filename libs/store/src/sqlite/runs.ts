import type { Acceptance, Claim, Commit, Committed, Lease, Offer, Run } from '../store';
import type { RunRow, RunRows } from './run-rows';

const RELEASED = { token: null, leaseEnd: 0 };

const fillSlot = (rows: RunRows, row: RunRow, slot: string, value: string): boolean =>
  rows.db.run('INSERT OR IGNORE INTO journal VALUES (?, ?, ?)', rows.numberOf(row), slot, value).changes > 0;

export function accept(
  rows: RunRows,
  run: Run,
  { input, now, create, maxDepth, once, call }: Offer,
): Acceptance {
  const row = rows.find(run) ?? (create ? rows.create(run) : undefined);
  if (!row) return { status: 'missing' };
  const first =
    once &&
    row.run !== undefined &&
    rows.db.row<[number, string]>(
      'SELECT seq, fingerprint FROM once WHERE run = ? AND key = ?',
      row.run,
      once.key,
    );
  if (first) return { status: 'duplicate', seq: first[0], fingerprint: first[1] };
  if (row.tail - row.head + 1 >= maxDepth) return { status: 'full' };

  const seq = row.tail + 1;
  row.fresh.set(seq, input);
  // Whoever holds the run finds the input at their commit.
  const idle = row.token === null && !row.parked;
  rows.change(row, { tail: seq, due: idle ? Math.min(row.due ?? now, now) : row.due });
  if (once)
    rows.db.run('INSERT INTO once VALUES (?, ?, ?, ?)', rows.numberOf(row), once.key, seq, once.fingerprint);
  if (idle) call?.();
  return { status: 'accepted', seq };
}

/** Whether the run's next input came in this transaction, so that a crash would leave no trace of it. */
export function isFresh(rows: RunRows, run: Run): boolean {
  const row = rows.find(run);
  return row !== undefined && row.fresh.has(row.head);
}

export function claim(
  rows: RunRows,
  run: Run,
  { token, now, until }: Lease,
  wakeInput: string,
): Claim | undefined {
  const row = rows.find(run);
  if (!row || row.leaseEnd > now) return undefined;
  const { head, tail, wake } = row;
  if ((head > tail || (row.parked && !row.filled)) && (wake === null || wake > now)) return undefined;
  if (head > tail) row.fresh.set(head, wakeInput);
  const claims = row.claims + 1;
  rows.change(row, {
    tail: Math.max(head, tail),
    token,
    leaseEnd: until,
    due: until,
    claims,
    parked: false,
    filled: false,
  });
  const slots = row.journal
    ? rows.db.rows<[string, string]>('SELECT slot, value FROM journal WHERE run = ?', rows.numberOf(row))
    : [];
  return {
    seq: head,
    input: rows.inputAt(row, head),
    state: row.state ?? undefined,
    claims,
    journal: Object.fromEntries(slots),
  };
}

/** `apply` carries out the commit's operations, once the lease is known to hold. */
export function commit(
  rows: RunRows,
  run: Run,
  { token, now, until }: Lease,
  { mode, journal: slots = {}, state = '', wakeAt }: Commit,
  apply: () => void,
): Committed {
  const row = rows.find(run);
  if (row?.token !== token) return { status: 'lost' };
  for (const [slot, value] of Object.entries(slots)) {
    fillSlot(rows, row, slot, value);
    rows.change(row, { journal: true, claims: 1 });
  }
  apply();
  // An operation has erased it.
  if (rows.find(run) !== row) return { status: 'released' };

  const wake = wakeAt ?? null;
  const { head, filled } = row;
  if (mode === 'keep') {
    rows.change(row, { leaseEnd: until, due: until });
    return { status: 'kept' };
  }
  if (mode !== 'finish') {
    rows.change(row, RELEASED);
    rows.change(row, {
      parked: true,
      claims: mode === 'retry' ? row.claims : 0,
      wake,
      due: filled ? now : wake,
    });
    return { status: filled ? 'due' : 'released' };
  }

  if (row.journal) rows.db.run('DELETE FROM journal WHERE run = ?', rows.numberOf(row));
  rows.dropInput(row, head);
  rows.change(row, { head: head + 1, state, wake, filled: false, journal: false, claims: 0, due: wake });
  if (head < row.tail) {
    rows.change(row, { leaseEnd: until, claims: 1, due: until });
    return { status: 'next', input: rows.inputAt(row, head + 1) };
  }
  rows.change(row, RELEASED);
  return { status: wake !== null && wake <= now ? 'due' : 'released' };
}

export function fill(rows: RunRows, run: Run, seq: number, slot: string, value: string, now: number): void {
  const row = rows.find(run);
  if (row?.head === seq && fillSlot(rows, row, slot, value))
    rows.change(row, { filled: true, journal: true, due: row.token === null ? now : row.due });
}
