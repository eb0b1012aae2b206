import type { Database } from './database';

/** The counters that hold each index's size, which SQLite could only find by reading the index whole. */
export const SIZES = 'index-sizes';

/** What the open transaction adds to counters. Its turns mostly add to the same few, so each is written once. */
export class Counters {
  private readonly added = new Map<string, Map<string, number>>();

  constructor(private readonly db: Database) {}

  add(key: string, field: string, amount: number): void {
    const fields = this.added.getOrInsertComputed(key, () => new Map());
    fields.set(field, (fields.get(field) ?? 0) + amount);
  }

  forget(key: string): void {
    this.added.delete(key);
  }

  clear(): void {
    this.added.clear();
  }

  save(): void {
    for (const [key, fields] of this.added)
      for (const [field, amount] of fields)
        if (amount)
          this.db.run(
            'INSERT INTO counters VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET amount = amount + ?3',
            key,
            field,
            amount,
          );
  }
}
