import { addAbortSignal, Readable } from 'node:stream';
import { listenToDrafts, type Draft, type Runtime, type SessionRef } from '@handback/runtime';
import type { ServerEvent } from './event-streams';

/** Pieces beyond this are dropped for a client that does not keep up. */
const MAX_UNREAD_PIECES = 1000;

/** The committed events of a stream, with the drafts of replies put in between as they are written. */
export class Drafted {
  private readonly queue = new Readable({ objectMode: true, read: () => this.wanted?.() });
  private wanted?: () => void;
  private stopListening?: () => void;
  /** The turn whose draft the client is showing. */
  private showing?: number;

  /** `isWanted` picks the turns whose drafts are sent. */
  static async open(
    runtime: Runtime,
    ref: SessionRef,
    isWanted: (seq: number) => boolean = () => true,
  ): Promise<Drafted> {
    const drafted = new Drafted();
    drafted.stopListening = await listenToDrafts(runtime, ref, (draft) => {
      if (isWanted(draft.seq)) drafted.add(draft);
    });
    return drafted;
  }

  private add({ seq, offset, delta }: Draft): void {
    const { queue } = this;
    if (offset === 0 && this.showing === seq) queue.push({ event: 'text_reset', data: { seq } });
    if (offset === 0) this.showing = seq;
    if (queue.readableLength > MAX_UNREAD_PIECES) this.showing = undefined;
    if (this.showing === seq) queue.push({ event: 'text_delta', data: { seq, delta } });
  }

  private async pump(committed: AsyncIterable<ServerEvent>): Promise<void> {
    for await (const event of committed) {
      if (this.queue.destroyed) return;
      if (!this.queue.push(event)) await new Promise<void>((resolve) => (this.wanted = resolve));
    }
    this.close();
    this.queue.push(null);
  }

  async *around(committed: AsyncIterable<ServerEvent>, signal: AbortSignal): AsyncGenerator<ServerEvent> {
    this.pump(committed).catch((error: Error) => this.queue.destroy(error));
    try {
      yield* addAbortSignal(signal, this.queue);
    } finally {
      this.close();
      this.wanted?.();
    }
  }

  close(): void {
    this.stopListening?.();
    this.stopListening = undefined;
  }
}
