import { MINUTE, SECOND, type Connection, type DeskEvent } from '@handback/contracts';
import type { Work } from '@handback/runner';
import { fromEnvironment, MissingVariable, Refused } from '@handback/tools';
import { pauseAfter, sendFirst, type Attempt, type Retries } from '../delivery/backlog';
import type { Runtime } from '../runtime';
import { refOf } from '../sessions/stored';
import { DeskError, type Adapter, type Heard, type Line, type Link } from './adapter';
import { hold, PATIENCE_MS, release, unbroken } from './inbound';
import { connectionKey, linkKey, type Delivery, type StoredTransfer, type TransferInput } from './stored';

const PAUSES = { first: SECOND / 4, longest: MINUTE };

/** As many attempts as fit in `duration`, and the one that ends it. */
function retriesWithin(duration: number): Retries {
  let attempts = 1;
  for (let waited = 0; waited < duration; attempts++)
    waited += Math.min(PAUSES.longest, PAUSES.first * 2 ** (attempts - 1));
  return { ...PAUSES, attempts };
}

async function attempted<T>(perform: () => Promise<T>): Promise<Attempt<T>> {
  try {
    return { status: 'delivered', receipt: await perform() };
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    const { lasting, retryAfter } =
      error instanceof DeskError
        ? error.how
        : { lasting: error instanceof MissingVariable || error instanceof Refused, retryAfter: undefined };
    const reason = message || String(code);
    // Even a 429 can follow calls of the same attempt that succeeded.
    return lasting ? { status: 'refused', reason } : { status: 'failed', reason, unsure: true, retryAfter };
  }
}

/** One input's work on one transfer. It changes `state`, and collects what the session must be told. */
export class Transfer {
  readonly events: DeskEvent[] = [];
  private readonly giveUpAfter: number;

  constructor(
    private readonly runtime: Runtime,
    private readonly work: Work<StoredTransfer, TransferInput>,
    private readonly state: StoredTransfer,
    private readonly connection: Connection,
    private readonly adapter: Adapter,
  ) {
    this.giveUpAfter = 'give_up_after' in connection ? connection.give_up_after : 0;
  }

  private line(again: boolean): Line {
    const { runId, lease } = this.work;
    const ref = `${refOf(runId).sessionId}-${runId.split('/').at(-1)}`;
    return { connection: fromEnvironment(this.connection), ref, again, signal: lease.signal };
  }

  /** Callbacks find the transfer by these. They are in other shards, so no commit can carry them. */
  private async register(key: (projectId: string, name: string) => string, value?: string): Promise<void> {
    const { store, now } = this.runtime;
    if (this.state.connection === undefined || this.connection.type === 'builtin') return;
    const name = key(refOf(this.work.runId).projectId, this.state.connection);
    await store.write(name, [value === undefined ? ['delete', name] : ['put', name, value]], now());
  }

  private async perform(item: Delivery, line: Line): Promise<Link | 'gone' | undefined> {
    const { adapter, state } = this;
    const { link } = state;
    if (item.type === 'open') {
      await this.register(connectionKey, state.version);
      const opened = await adapter.open(line, item);
      await this.register((...where) => linkKey(...where, opened.id), this.work.runId);
      return opened;
    }
    if (!link) return undefined;
    if (item.type === 'message')
      return adapter.relay(line, link, { id: `${line.ref}-${item.id}`, text: item.text });
    if (item.type === 'brief') await adapter.brief?.(line, link, item.opening);
    else if (item.type === 'close') await adapter.close(line, link, item.reason);
    else await adapter.rate?.(line, link, item);
    return undefined;
  }

  take(input: Exclude<TransferInput, { type: 'erase' }>): void {
    const { state } = this;
    const { inbound, backlog } = state;
    if (input.type !== 'callback') {
      backlog.items.push(input);
      if (input.type === 'close') state.phase = 'over';
    } else if (input.connection === state.connection) {
      hold(inbound, input.events, this.work.at);
      if (!inbound.failures) inbound.readAt = this.work.at;
    }
  }

  /** Makes one attempt at the oldest delivery, if one is due. */
  async deliver(): Promise<void> {
    const { runtime, work, state, adapter } = this;
    const { backlog, inbound } = state;
    const settled = await sendFirst(runtime, work, backlog, {
      retries: retriesWithin(this.giveUpAfter),
      send: (item, again) => attempted(() => this.perform(item, this.line(again))),
    });
    if (!settled) return;
    const { item } = settled;
    if (settled.status !== 'delivered') {
      if (state.phase !== 'over')
        this.events.push({ type: 'refused', id: 'refused', message: settled.reason });
      state.phase = 'over';
      backlog.items = backlog.items.filter(({ type }) => type !== 'message');
    } else if (settled.receipt === 'gone') {
      state.crossed = true;
      inbound.readAt = work.at;
    } else if (item.type === 'open' || item.type === 'brief') {
      state.link ??= settled.receipt;
      if (item.type === 'open' && adapter.brief) backlog.items.unshift({ type: 'brief', opening: item });
      else if (state.phase === 'opening') {
        state.phase = 'live';
        inbound.readAt = work.at;
        const externalId = this.connection.type === 'builtin' ? undefined : state.link?.id;
        this.events.push({ type: 'accepted', id: 'accepted', externalId, provider: this.connection.type });
      }
    }
  }

  private pass(read: Heard[], count?: number): void {
    const { state } = this;
    for (const event of release(state.inbound, read, count)) {
      if (event.type === 'survey') state.survey = event;
      else this.events.push(event.type === 'finished' ? { ...event, crossed: state.crossed } : event);
      if (event.type === 'finished' || event.type === 'refused') state.phase = 'over';
    }
    if (state.survey && state.phase === 'over') {
      this.events.push(state.survey);
      state.survey = undefined;
    }
  }

  /** Passes on the held events once they have waited `patience`. Until then, gives the time when they will have. */
  private passAfter(patience: number): number | undefined {
    const { heldSince } = this.state.inbound;
    if (heldSince === undefined) return undefined;
    if (this.work.at < heldSince + patience) return heldSince + patience;
    this.pass([]);
    return undefined;
  }

  /** Passes on what the desk has said. Callbacks get lost and overtake each other, so a desk that can be read is. */
  async listen(): Promise<void> {
    const { runtime, work, state, connection } = this;
    const { inbound, link, phase } = state;
    const { read } = this.adapter;
    if (phase === 'opening' || (inbound.readAt ?? Infinity) > work.at) return;
    if (!read || !link || phase === 'over' || !('poll_every' in connection)) {
      this.pass([], read ? undefined : unbroken(inbound));
      inbound.readAt = this.passAfter(PATIENCE_MS);
      inbound.failures = undefined;
      return;
    }

    const result = await work.journal
      .step('read', '')
      .read(() => attempted(() => read(this.line(false), link)));
    const pollAt = runtime.now() + connection.poll_every;
    if (result.status === 'delivered') {
      state.link = result.receipt?.link;
      this.pass(result.receipt?.events ?? []);
      Object.assign(inbound, { readAt: pollAt, failures: undefined });
      return;
    }
    runtime.log.warn({ runId: work.runId, reason: result.reason }, 'A desk could not be read');
    if (result.status === 'refused') {
      Object.assign(inbound, { readAt: this.passAfter(SECOND) ?? pollAt, failures: undefined });
      return;
    }
    // The person's last words may be among what could not be read, so a finish waits longest.
    const finishing = inbound.held.some(({ type }) => type === 'finished');
    inbound.failures = (inbound.failures ?? 0) + 1;
    inbound.readAt = Math.min(
      runtime.now() + pauseAfter(inbound.failures, retriesWithin(0), result.retryAfter),
      this.passAfter(finishing ? this.giveUpAfter : PATIENCE_MS) ?? Infinity,
    );
  }

  /** Nothing may be kept for a retry, so the desk is told in one attempt. */
  async withdraw(): Promise<void> {
    const { phase, link, backlog } = this.state;
    if (!link) return;
    if (phase !== 'over' || backlog.items.some(({ type }) => type === 'close'))
      await attempted(() => this.adapter.close(this.line(true), link, 'session_closed'));
    await this.register((...where) => linkKey(...where, link.id));
  }
}
