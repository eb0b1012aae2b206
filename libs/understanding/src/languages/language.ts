import { library, once, remembered } from '../lazy';
import { Phrases } from '../phrases';
import { GERMAN } from './de';
import { ENGLISH } from './en';
import { SPANISH } from './es';
import { FRENCH } from './fr';
import type { Concept, Formula, Opener, Vocabulary } from './vocabulary';

type List = { [Key in keyof Vocabulary]: Vocabulary[Key] extends string ? Key : never }[keyof Vocabulary];

/** A vocabulary made ready for searching. */
export interface Language extends Record<List, Phrases> {
  vocabulary: Vocabulary;
  formulas: Phrases<Formula>;
  openers: Phrases<Opener>;
  /** Over stems. */
  concepts: Phrases<Concept>;
  stem(word: string): string;
}

// The stemmers' own patterns are slow on very long words, which have no stem worth finding.
const LONGEST_WORD = 40;

/** Agents are often written in English whatever their customers speak, so these lists keep their English. */
const SHARED: List[] = [
  'stopWords',
  'weakWords',
  'people',
  'asks',
  'repeatedly',
  'otherThan',
  'codeWords',
  'currencies',
  'or',
];

function meaningsOf<T extends string>(...tables: Partial<Record<T, string>>[]): Phrases<T> {
  const phrases = new Phrases<T>();
  for (const table of tables)
    for (const [meaning, list] of Object.entries(table)) phrases.addAll(list as string, meaning as T);
  return phrases;
}

function compile(vocabulary: Vocabulary): Language {
  const stemmers = library<{ stemmer(word: string): string }>(
    `@orama/stemmers/${vocabulary.libraries.stemmer}`,
  );
  const stem = remembered(20_000, (word) => stemmers().stemmer(word));
  const lists = Object.entries(vocabulary).flatMap(([key, list]) => {
    if (typeof list !== 'string') return [];
    const english = SHARED.includes(key as List) ? ENGLISH[key as List] : '';
    return [[key, new Phrases().addAll(`${list},${english}`, true)]];
  });
  const concepts = new Phrases<Concept>();
  for (const table of new Set([vocabulary.concepts, ENGLISH.concepts]))
    for (const [concept, list] of Object.entries(table)) concepts.addAll(list, concept as Concept, stem);
  return {
    ...(Object.fromEntries(lists) as Record<List, Phrases>),
    vocabulary,
    formulas: meaningsOf(vocabulary.formulas, {
      filler: vocabulary.please,
      yes: 'yes, true',
      no: 'no, false',
      okay: 'ok, okay',
    }),
    openers: meaningsOf(vocabulary.openers),
    concepts,
    stem: (word) => (word.length > LONGEST_WORD || /\d/.test(word) ? word : stem(word)),
  };
}

const english = once(() => compile(ENGLISH));
const LANGUAGES = new Map([
  ['es', once(() => compile(SPANISH))],
  ['de', once(() => compile(GERMAN))],
  ['fr', once(() => compile(FRENCH))],
]);

/** A language with no vocabulary of its own is read as English. */
export const languageOf = remembered(200, (locale): Language =>
  (LANGUAGES.get(locale.toLowerCase().split(/[-_]/)[0] ?? '') ?? english)(),
);

/** Makes something once for each part of a program and each language. */
export function perLanguage<Key extends object, T>(
  make: (key: Key, language: Language) => T,
): (key: Key, language: Language) => T {
  const made = new Map<Language, WeakMap<Key, T>>();
  return (key, language) =>
    made
      .getOrInsertComputed(language, () => new WeakMap())
      .getOrInsertComputed(key, () => make(key, language));
}
