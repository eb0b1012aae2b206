import { hash } from 'node:crypto';

/** A stream of choices that depends on nothing but its labels, so that concurrent parts of a run each have their own. */
export class Chance {
  private draws = 0;

  constructor(private readonly labels: (string | number)[]) {}

  /** A whole number, both ends included. */
  between(low: number, high: number): number {
    const drawn = hash('sha256', [...this.labels, this.draws++].join(), 'buffer').readUInt32BE();
    return low + (drawn % (high - low + 1));
  }

  oneIn(times: number): boolean {
    return this.between(1, times) === 1;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)] as T;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.between(0, left.length - 1), 1));
  }
}
