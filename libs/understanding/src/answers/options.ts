import type { Field } from '@handback/language';
import { perLanguage, type Language } from '../languages/language';
import { fold, hasDigit, messageOf, slipsOf, wordsOf, wordsOfName } from '../message';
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
  for (const option of options) {
    const joined = wordsOfName(option).join('');
    whole.add([stem(joined)], option);
    if (!hasDigit(joined)) for (const slip of slipsOf(joined)) parts.add([stem(slip)], option);
  }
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

/** "The second one" counts in the prompt's own order, so the prompt must name every option. */
export function optionByPlace(field: Field, text: string, language: Language): string | undefined {
  const { stopWords, formulas, beforePlace, vocabulary } = language;
  const prompt = wordsOf(field.prompt?.source ?? '');
  const named = optionsOf(field, language).whole.in(prompt.map(language.stem));
  const listed = [...new Set(named.map(({ value }) => value))];
  if (listed.length !== field.options.length || listed.length !== named.length) return undefined;
  const words = wordsOf(text);
  const placeOf = (word: string): number | undefined =>
    Object.entries(vocabulary.places).find(([name]) => fold(name) === word)?.[1];
  const [word = '', ...others] = words.filter(
    (each) =>
      language.negations.has(each) || !(stopWords.has(each) || formulas.has(each) || beforePlace.has(each)),
  );
  // A bare 2 may be an amount, unless the prompt numbers its options.
  const isNumbered =
    /^[1-9]$/.test(word) &&
    !listed.some(hasDigit) &&
    (prompt.includes(word) || beforePlace.in(words).length > 0);
  const place = others.length ? undefined : isNumbered ? Number(word) : placeOf(word);
  return place === undefined ? undefined : listed.at(place < 0 ? place : place - 1);
}

/** The value that a whole text is a synonym of. */
export function canonicalOf(field: Field, text: string, language: Language): string | undefined {
  if (!field.synonyms) return undefined;
  const stems = messageOf(text).words.map(language.stem);
  const match = optionsOf(field, language).whole.at(stems, 0);
  return match?.to === stems.length ? match.value : undefined;
}
