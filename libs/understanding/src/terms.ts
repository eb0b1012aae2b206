import type { Language } from './languages/language';
import type { Concept } from './languages/vocabulary';

/** A word, or a set phrase, that says what a text is about. */
export interface Term {
  word: string;
  stem: string;
  concept?: Concept;
  weak: boolean;
}

const WEAK_CONCEPTS: (Concept | undefined)[] = ['track', 'change', 'date', 'name'];

/** The wider subject that a concept belongs to. */
export const BROADER: Partial<Record<Concept, Concept>> = { password: 'account' };

export function termsOf(words: string[], language: Language): Term[] {
  const stems = words.map(language.stem);
  const terms: Term[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as string;
    const idiom = language.idioms.at(words, at);
    if (idiom) {
      at = idiom.to - 1;
      continue;
    }
    const match = language.concepts.at(stems, at);
    const concept = match?.value;
    if (match && match.to > at + 1) {
      terms.push({
        word,
        stem: stems.slice(at, match.to).join(' '),
        concept,
        weak: WEAK_CONCEPTS.includes(concept),
      });
      at = match.to - 1;
    } else if (concept !== 'customer' && !language.stopWords.has(word)) {
      const weak = WEAK_CONCEPTS.includes(concept) || language.weakWords.has(word);
      terms.push({ word, stem: stems[at] as string, concept, weak });
    }
  }
  return terms;
}

/** What a text is about, for asking whether another text shares any of it. */
export class Subject {
  private readonly keys = new Set<string>();
  /** It is about one of the common subjects. */
  readonly hasConcept: boolean;

  constructor(terms: Term[]) {
    this.hasConcept = terms.some(({ concept, weak }) => concept && !weak);
    for (const { stem, concept } of terms) this.keys.add(stem).add(concept ? `#${concept}` : stem);
  }

  covers({ stem, concept }: Term): boolean {
    return [stem, `#${concept}`, `#${concept && BROADER[concept]}`].some((key) => this.keys.has(key));
  }
}
