/**
 * Things that come and go by the thousand each second, by number. A Map or a Set would do, but the table that one
 * outgrows points to the next, which keeps all that they once held alive until V8's next full collection.
 */
export class InHand<T> {
  private readonly items: Record<number, T> = {};
  private added = 0;
  size = 0;

  add(item: T): number {
    this.items[this.added] = item;
    this.size++;
    return this.added++;
  }

  get(number: number): T | undefined {
    return this.items[number];
  }

  /** Once for each number that `add` gave. */
  delete(number: number): void {
    delete this.items[number];
    this.size--;
  }

  values(): T[] {
    return Object.values(this.items);
  }
}
