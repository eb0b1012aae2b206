import { isDeepStrictEqual } from 'node:util';
import type { Row } from './scenario';

export interface Exchange {
  text: string;
  replies: string[];
}

/** Sends a customer's next message, and gives the replies. */
export type Say = (text: string) => Promise<string[]>;

export interface Load {
  /** Starts a conversation with whatever is measured. */
  open(): Say;
  /** The script of conversation number `n`. */
  script(n: number): Exchange[];
  conversations: number;
  seconds: number;
}

/** Each customer waits for a reply before writing again. Gives every turn's time in ms. */
async function latencies({ open, script, conversations, seconds }: Load): Promise<number[]> {
  const times: number[] = [];
  let end = performance.now() + seconds * 1000;
  let started = 0;
  const converse = async (): Promise<void> => {
    while (performance.now() < end) {
      const say = open();
      for (const { text, replies } of script(++started)) {
        const sentAt = performance.now();
        const got = await say(text);
        times.push(performance.now() - sentAt);
        if (!isDeepStrictEqual(got, replies))
          throw new Error(`"${text}" got ${JSON.stringify(got)} instead of ${JSON.stringify(replies)}.`);
      }
    }
  };
  await Promise.all(Array.from({ length: conversations }, converse)).finally(() => (end = 0));
  return times;
}

/** Warms up for a third of the time, then measures. */
export async function measure(load: Load): Promise<Row> {
  await latencies({ ...load, seconds: load.seconds / 3 });
  const from = performance.now();
  const times = Float64Array.from(await latencies(load));
  const elapsed = (performance.now() - from) / 1000;
  times.sort();
  const percentile = (share: number): number =>
    Number((times[Math.ceil(times.length * share) - 1] ?? NaN).toFixed(2));
  return {
    conversations: load.conversations,
    turns: times.length,
    'turns/s': Math.round(times.length / elapsed),
    'p50 ms': percentile(0.5),
    'p99 ms': percentile(0.99),
  };
}
