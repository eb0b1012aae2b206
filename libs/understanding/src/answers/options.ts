import type { Field } from '@handback/language';
import { perLanguage, type Language } from '../languages/language';
import { messageOf, wordsOfName } from '../message';
import { Phrases } from '../phrases';
import { isNegated } from '../speech';

interface Options {
  whole: Phrases<string>;
  /** Single words that belong to one option alone: "water" for `water_damage`. */
  parts: Phrases<string>;
}

const optionsOf = perLanguage(({ options, synonyms }: Field, { stem, stopWords }: Language): Options => {
  const [whole, parts] = [new Phrases<string>(), new Phrases<string>()];
  for (const option of options)
    whole.add(wordsOfName(option).map(stem), option).add(messageOf(option).words.map(stem), option);
  for (const [value, others] of synonyms ?? [])
    for (const other of [value, ...others]) whole.add(messageOf(other).words.map(stem), value);
  const words = options.map((option) =>
    wordsOfName(option)
      .filter((word) => !stopWords.has(word))
      .map(stem),
  );
  options.forEach((option, at) => {
    for (const word of words[at] ?? [])
      if (words.filter((other) => other.includes(word)).length === 1) parts.add([word], option);
  });
  return { whole, parts };
});

/** The options that a text chooses, in its order. */
export function optionsIn(field: Field, text: string, language: Language): string[] {
  const exact = text.trim().toLowerCase();
  const same = field.options.find((option) => option.toLowerCase() === exact);
  if (same) return [same];
  const { whole, parts } = optionsOf(field, language);
  const message = messageOf(text);
  const { words } = message;
  const stems = words.map(language.stem);
  const found = whole.in(stems);
  // In a sentence, an option such as "A" or "other" is most likely just a word.
  const telling = found.filter(({ from, to }) => to - from > 1 || !language.stopWords.has(words[from]));
  const matches = telling.length
    ? telling
    : found.length && words.length < 4
      ? found
      : words.length < 4
        ? parts.in(stems)
        : [];
  return [
    ...new Set(
      matches.filter(({ from }) => !isNegated(message, from, language, 2)).map(({ value }) => value),
    ),
  ];
}

/** The value that a whole text is a synonym of. */
export function canonicalOf(field: Field, text: string, language: Language): string | undefined {
  if (!field.synonyms) return undefined;
  const stems = messageOf(text).words.map(language.stem);
  const match = optionsOf(field, language).whole.at(stems, 0);
  return match?.to === stems.length ? match.value : undefined;
}
