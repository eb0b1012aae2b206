import { check } from './figures';

export interface Exchange {
  text: string;
  replies: string[];
}

/** Sends a customer's next message, and gives the replies. */
export type Say = (text: string) => Promise<string[]>;

/** Two handoffs, a return and a replay. The numbers differ each time, so a reply meant for another customer shows. */
export const orderDesk = (n: number): Exchange[] => [
  { text: 'Where is my order?', replies: ['Which customer number do you have?'] },
  { text: `C-${n}`, replies: [`Welcome back, customer C-${n}.`, 'Which order do you mean?'] },
  { text: `A-${n}`, replies: [`Order A-${n} has left our warehouse.`] },
];

export interface Load {
  /** Starts a conversation with whatever is measured. */
  open(): Say;
  /** The script of conversation number `n`. */
  script?(n: number): Exchange[];
  conversations: number;
  seconds: number;
}

export interface Loaded {
  /** Of each turn, in ms. */
  times: number[];
  perSecond: number;
}

/** Holds one conversation, checks its replies, and adds each turn's time to `times`. */
export async function converse(say: Say, script: Exchange[], times: number[] = []): Promise<number[]> {
  for (const { text, replies } of script) {
    const sentAt = performance.now();
    const got = await say(text);
    times.push(performance.now() - sentAt);
    check(got, replies);
  }
  return times;
}

/** Each customer waits for a reply before writing again, and is followed by the next. */
export async function load({ open, script = orderDesk, conversations, seconds }: Load): Promise<Loaded> {
  const times: number[] = [];
  const from = performance.now();
  let end = from + seconds * 1000;
  let started = 0;
  const customers = async (): Promise<void> => {
    while (performance.now() < end) await converse(open(), script(++started), times);
  };
  await Promise.all(Array.from({ length: conversations }, customers)).finally(() => (end = 0));
  return { times, perSecond: (times.length * 1000) / (performance.now() - from) };
}
