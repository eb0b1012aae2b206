import { randomBytes } from 'node:crypto';
import { MINUTE, Refusal, SECOND } from '@handback/contracts';
import { InHand, type Ground } from '@handback/runner';
import { readRecord } from './records';
import { SESSION, turnsKey, type ReplyTo, type TurnRecord } from './stored';

const REREAD_EVERY_MS = SECOND / 2;
const MAX_WAIT_MS = 5 * MINUTE;

interface Waiter {
  runId: string;
  /** Known once the input is accepted. */
  seq?: number;
  since: number;
  resolve(record?: TurnRecord): void;
  reject(error: unknown): void;
}

const recordIn = (stored?: string): TurnRecord | undefined => (stored ? readRecord(stored) : undefined);

/** Where this process waits for the turns of the inputs that it accepted. */
export class Replies {
  private readonly channel = `replies:${randomBytes(9).toString('base64url')}`;
  private readonly waiters = new InHand<Waiter>();
  private listening?: Promise<unknown>;
  private ticker?: NodeJS.Timeout;

  constructor(private readonly ground: Ground) {}

  get waiting(): number {
    return this.waiters.size;
  }

  private async listen(): Promise<void> {
    await this.ground.store.listenEverywhere(this.channel, (message) => {
      const end = message.indexOf('\n');
      this.waiters.get(Number(message.slice(0, end)))?.resolve(recordIn(message.slice(end + 1)));
    });
    // An announcement can be lost, and a turn that was accepted elsewhere is announced there.
    this.ticker = setInterval(() => {
      for (const waiter of this.waiters.values())
        if (performance.now() - waiter.since >= REREAD_EVERY_MS) this.reread(waiter);
    }, REREAD_EVERY_MS).unref();
  }

  private reread({ runId, seq, since, resolve, reject }: Waiter): void {
    const { store } = this.ground;
    const read = async (at: number): Promise<void> => {
      const [stored] = await store.log(runId, turnsKey(runId), at - 1, 1);
      if (stored || (await store.state({ kind: SESSION, id: runId })) === undefined)
        resolve(recordIn(stored));
      else if (performance.now() - since > MAX_WAIT_MS)
        throw new Refusal(
          'TURN_TIMEOUT',
          'The message is accepted and not yet answered. Its reply will be in the transcript.',
        );
    };
    if (seq !== undefined) read(seq).catch(reject);
  }

  /** `accept` offers the input. Gives its turn's record, or nothing when the session has been erased. */
  async await(
    runId: string,
    accept: (replyTo: ReplyTo) => Promise<{ seq: number; duplicate: boolean }>,
  ): Promise<TurnRecord | undefined> {
    if (!this.ticker)
      await (this.listening ??= this.listen().catch((error: unknown) => {
        this.listening = undefined;
        throw error;
      }));
    const { promise, resolve, reject } = Promise.withResolvers<TurnRecord | undefined>();
    // The waiter is in place first, since the reply can overtake the acceptance.
    const waiter: Waiter = { runId, seq: undefined, since: performance.now(), resolve, reject };
    const tag = this.waiters.add(waiter);
    try {
      accept({ channel: this.channel, tag }).then(({ seq, duplicate }) => {
        waiter.seq = seq;
        if (duplicate) this.reread(waiter);
      }, reject);
      return await promise;
    } finally {
      this.waiters.delete(tag);
    }
  }

  /** The waiter, if it is in this process. It can be given its record as it is, with no announcement. */
  waiterFor(replyTo?: ReplyTo): Pick<Waiter, 'resolve'> | undefined {
    return replyTo?.channel === this.channel ? this.waiters.get(replyTo.tag) : undefined;
  }

  close(): void {
    clearInterval(this.ticker);
  }
}
