import { load } from './load';
import type { Setup } from './setups';
import { countCpu } from './usage';

/** Short, so that a busy spell of the machine falls on every setup. */
const SLICE_SECONDS = 1;

export interface Slice {
  /** Of each turn, in ms. */
  times: number[];
  perSecond: number;
  /** In ms a turn, by process. */
  cpu: Record<string, number>;
}

export type Slices = Map<Setup, Slice[]>;

/** Gives each setup a slice in turn, round after round. */
export async function takeTurns(setups: Setup[], conversations: number, rounds: number): Promise<Slices> {
  const slices: Slices = new Map();
  for (let round = 0; round < rounds; round++)
    for (const setup of setups) {
      const used = countCpu(setup.pids);
      const { times, perSecond } = await load({ open: setup.open, conversations, seconds: SLICE_SECONDS });
      const cpu = Object.fromEntries(Object.entries(used()).map(([name, ms]) => [name, ms / times.length]));
      slices.getOrInsert(setup, []).push({ times, perSecond, cpu });
    }
  return slices;
}
