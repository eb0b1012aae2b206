// What processes use, as Linux reports it.
import { readdirSync, readFileSync } from 'node:fs';

const TICK_MS = 10;

/** Process ids by name. */
export type Pids = Record<string, number | undefined>;

function processes(): { pid: number; parent?: number; ticks: number }[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const fields = (readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').at(-1) ?? '')
          .split(' ')
          .map(Number);
        return { pid: Number(pid), parent: fields[1], ticks: fields.slice(11, 15).reduce((a, b) => a + b) };
      } catch {
        // It has just ended.
        return [];
      }
    });
}

/** Starts a count of each process's CPU time, its children's included. The function that it gives reads it, in ms. */
export function countCpu(pids: Pids): () => Record<string, number> {
  const read = (): number[] => {
    const all = processes();
    const tree = (root?: number): number =>
      all.reduce(
        (sum, { pid, parent, ticks }) => sum + (pid === root ? ticks : parent === root ? tree(pid) : 0),
        0,
      );
    return Object.values(pids).map(tree);
  };
  const before = read();
  return () => {
    const after = read();
    return Object.fromEntries(
      Object.keys(pids).map((name, at) => [name, ((after[at] ?? 0) - (before[at] ?? 0)) * TICK_MS]),
    );
  };
}

export const residentMb = (pid?: number): number =>
  Math.round(Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1]) / 1024);
