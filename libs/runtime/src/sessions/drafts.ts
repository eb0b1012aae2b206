import type { Work } from '@handback/runner';
import type { Runtime } from '../runtime';
import { runIdOf, type SessionRef } from './stored';

const ANNOUNCE_EVERY_MS = 40;

/** A piece of a reply that a model is still writing. It is never stored, and the turn's messages replace it. */
export interface Draft {
  /** The turn. */
  seq: number;
  /** Where the piece goes. At 0, the reply starts afresh. */
  offset: number;
  delta: string;
}

const draftsChannel = (runId: string): string => `drafts:${runId}`;

/** Whether a client would see a draft. If the store cannot say, one may. */
export const isWatched = ({ store }: Runtime, runId: string): Promise<boolean> =>
  store.isHeard(runId, draftsChannel(runId)).catch(() => true);

/** Announces one model request's text, a few words at a time. */
export class DraftWriter {
  private offset = 0;
  private unsent = '';
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly runtime: Runtime,
    private readonly work: Work<unknown, unknown>,
  ) {}

  write(delta: string): void {
    this.unsent += delta;
    if (!this.timer) this.pace();
  }

  private pace(): void {
    this.timer = this.unsent ? setTimeout(() => this.pace(), ANNOUNCE_EVERY_MS) : undefined;
    this.announce();
  }

  private announce(): void {
    if (!this.unsent) return;
    const { store, now } = this.runtime;
    const { runId, seq } = this.work;
    const draft: Draft = { seq, offset: this.offset, delta: this.unsent };
    this.offset += this.unsent.length;
    this.unsent = '';
    // A lost piece costs nothing but the preview.
    store
      .write(runId, [['announce', draftsChannel(runId), JSON.stringify(draft)]], now())
      .catch(() => undefined);
  }

  close(): void {
    clearTimeout(this.timer);
    this.announce();
  }
}

/** Hears each reply from its start and with no gap, or not at all. Gives the function that stops listening. */
export function listenToDrafts(
  { store }: Runtime,
  ref: SessionRef,
  listener: (draft: Draft) => void,
): Promise<() => void> {
  let next = { seq: 0, offset: 0 };
  return store.listen(runIdOf(ref), draftsChannel(runIdOf(ref)), (message) => {
    const draft = JSON.parse(message) as Draft;
    if (draft.offset > 0 && (draft.seq !== next.seq || draft.offset !== next.offset)) return;
    next = { seq: draft.seq, offset: draft.offset + draft.delta.length };
    listener(draft);
  });
}
