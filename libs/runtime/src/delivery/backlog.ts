import type { Work } from '@handback/runner';
import type { Runtime } from '../runtime';

/** What a run still has to send to one receiver, oldest first. It is kept in the run's state. */
export interface Backlog<Item> {
  items: Item[];
  /** Failed attempts at the first item. */
  failures?: number;
  retryAt?: number;
  /** An attempt at the first item may have arrived. */
  unsure?: true;
}

export type Attempt<Receipt = undefined> =
  | { status: 'delivered'; receipt?: Receipt }
  /** Trying again cannot help. */
  | { status: 'refused'; reason: string }
  /** `unsure`: it may have arrived all the same. `retryAfter`: the receiver asked for a pause. */
  | { status: 'failed'; reason: string; unsure?: boolean; retryAfter?: number };

/** The pause doubles with each failure, from `first` up to `longest`. */
export interface Retries {
  attempts: number;
  first: number;
  longest: number;
}

export interface Courier<Item, Receipt = undefined> {
  retries: Retries;
  /** `unsure`: an earlier attempt may have arrived. A throw counts as such an attempt. */
  send(item: Item, unsure: boolean): Promise<Attempt<Receipt>>;
}

/** An item that has left the backlog. `failed` means that its attempts ran out. */
export type Settled<Item, Receipt = undefined> = Attempt<Receipt> & { item: Item };

const JITTER = 0.2;

/** Jitter keeps the runs that one outage stopped from all coming back at once. */
export const pauseAfter = (failures: number, { first, longest }: Retries, asked = 0): number =>
  Math.round(Math.min(longest, Math.max(asked, first * 2 ** (failures - 1) * (1 - JITTER * Math.random()))));

/** The `wakeAt` of a run that has this backlog. */
export const nextAttemptAt = ({ items, retryAt }: Backlog<unknown>, now: number): number | undefined =>
  items.length ? (retryAt ?? now) : undefined;

/**
 * Makes one attempt at the first item, if one is due, and changes `backlog` to match. Gives the item once it is settled.
 * Nothing overtakes an item that waits for its retry.
 */
export async function sendFirst<Item, Receipt = undefined>(
  { now, log, news }: Runtime,
  { runId, at, journal }: Work<unknown, unknown>,
  backlog: Backlog<Item>,
  { retries, send }: Courier<Item, Receipt>,
): Promise<Settled<Item, Receipt> | undefined> {
  const [item] = backlog.items;
  // The input's time, and not the clock's, so that running the input again makes the same choice.
  if (item === undefined || (backlog.retryAt ?? 0) > at) return undefined;

  const attempt = (unsure: boolean): Promise<Attempt<Receipt>> =>
    send(item, unsure).catch((error: unknown) => ({
      status: 'failed',
      reason: error instanceof Error ? error.message : String(error),
      unsure: true,
    }));
  const result = await journal.step('deliver', '').write(
    () => attempt(backlog.unsure ?? false),
    () => attempt(true),
  );

  const failures = (backlog.failures ?? 0) + 1;
  if (result.status === 'failed' && failures < retries.attempts) {
    log.warn({ runId, failures, reason: result.reason }, 'A delivery failed, and will be tried again');
    news.emit('delivery', runId, 'retried');
    backlog.failures = failures;
    backlog.retryAt = now() + pauseAfter(failures, retries, result.retryAfter);
    if (result.unsure) backlog.unsure = true;
    return undefined;
  }
  if (result.status !== 'delivered') log.warn({ runId, reason: result.reason }, 'A delivery was given up');
  news.emit('delivery', runId, result.status === 'delivered' ? 'delivered' : 'given_up');
  backlog.items.shift();
  backlog.failures = backlog.retryAt = backlog.unsure = undefined;
  return { ...result, item };
}
