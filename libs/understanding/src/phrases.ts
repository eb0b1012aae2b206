import { wordsOf } from './message';

interface Branch<T> {
  next: Map<string, Branch<T>>;
  value?: T;
}

export interface Match<T> {
  value: T;
  from: number;
  /** The place of the first word after it. */
  to: number;
}

/** Runs of whole words, each with a meaning. The longest one wins. */
export class Phrases<T = true> {
  private readonly root: Branch<T> = { next: new Map() };

  /** A phrase keeps the meaning that it was given first. */
  add(words: string[], value: T): this {
    let branch = this.root;
    for (const word of words) branch = branch.next.getOrInsertComputed(word, () => ({ next: new Map() }));
    if (words.length) branch.value ??= value;
    return this;
  }

  /** Commas part the phrases of `list`. `a|b_c` is "a" or "b c", and `a|b|` may be left out. */
  addAll(list: string, value: T, stem = (word: string): string => word): this {
    for (const phrase of list.split(',')) {
      let forms: string[][] = [[]];
      for (const slot of phrase.trim().split(/\s+/))
        forms = slot.split('|').flatMap((choice) => {
          const words = wordsOf(choice).map(stem);
          return forms.map((form) => [...form, ...words]);
        });
      for (const form of forms) this.add(form, value);
    }
    return this;
  }

  at(words: string[], from: number): Match<T> | undefined {
    let match: Match<T> | undefined;
    let branch = this.root.next.get(words[from] ?? '');
    for (let to = from + 1; branch; branch = branch.next.get(words[to++] ?? ''))
      if (branch.value !== undefined) match = { value: branch.value, from, to };
    return match;
  }

  /** Every phrase in `words`, from left to right, with no overlaps. */
  in(words: string[]): Match<T>[] {
    const matches: Match<T>[] = [];
    for (let at = 0; at < words.length;) {
      const match = this.at(words, at);
      if (match) matches.push(match);
      at = match?.to ?? at + 1;
    }
    return matches;
  }

  has(word: string | undefined): boolean {
    return this.root.next.get(word ?? '')?.value !== undefined;
  }

  /** The place of the first word from `from` on that is part of no phrase. */
  skip(words: string[], from: number): number {
    let at = from;
    for (let match = this.at(words, at); match; match = this.at(words, at)) at = match.to;
    return at;
  }
}
