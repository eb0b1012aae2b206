import { perLanguage, type Language } from '../languages/language';
import { library, remembered } from '../lazy';
import { messageOf, wordsOf } from '../message';
import { Phrases } from '../phrases';

export interface Amount {
  /** NaN when it can be read in more than one way. */
  value: number;
  /** It has a currency beside it. */
  money: boolean;
}

const SCALES = [100, 1e3, 1e6, 1e9];
const SUFFIXES = new Map([
  ['k', 1e3],
  ['m', 1e6],
  ['mio', 1e6],
  ['bn', 1e9],
]);

/** Read off what the library writes, so that no language's number words are listed here. */
const numberWords = perLanguage((_: object, { vocabulary }: Language): Phrases<number> => {
  const { toCardinal } = library<{ toCardinal(value: number): string }>(
    `n2words/${vocabulary.libraries.numbers}`,
  )();
  const phrases = new Phrases<number>();
  for (const [word, value] of Object.entries(vocabulary.numbers)) phrases.add(wordsOf(word), value);
  const written = (value: number): string[] => wordsOf(toCardinal(value));
  for (let value = 0; value < 100; value++) phrases.add(written(value), value);
  // Spanish has a word for each hundred.
  for (let value = 100; value < 1000; value += 100)
    if (written(value).length === 1) phrases.add(written(value), value);
  for (const scale of SCALES)
    for (const words of [written(scale), written(2 * scale)]) phrases.add(words.slice(-1), scale);
  return phrases;
});

const decimalMarkOf = remembered(200, (locale) => {
  const [supported = 'en'] = Intl.NumberFormat.supportedLocalesOf(locale);
  return (
    new Intl.NumberFormat(supported).formatToParts(0.5).find(({ type }) => type === 'decimal')?.value ?? '.'
  );
});

/** "March 3" and "3rd of March" are no amounts. */
const dayPatternOf = remembered(200, (locale): RegExp => {
  const format = new Intl.DateTimeFormat([locale, 'en'], { month: 'long', timeZone: 'UTC' });
  const months = Array.from({ length: 12 }, (_, month) => format.format(Date.UTC(2000, month))).join('|');
  const day = String.raw`(?<![\d.,\p{Sc}])[0-3]?\d(?![.,]?\d)`;
  return new RegExp(
    String.raw`(?<!\p{L})(${months}) ${day}|${day}(\p{L}{2}|\.)? (of |de )?(${months})(?!\p{L})`,
    'giu',
  );
});

const isGrouped = ([first = '', ...rest]: string[]): boolean =>
  /^[1-9]\d{0,2}$/.test(first) &&
  rest.every((group, at) => group.length === 3 || (group.length === 2 && at < rest.length - 1));

function numeralValue(numeral: string, locale: string, money: boolean): number {
  const plain = numeral.replace(/[^\d.,]/g, '');
  const marks = plain.replace(/\d/g, '');
  if (!marks) return Number(plain);
  const parts = plain.split(/[.,]/);
  const [mark, last] = [marks.slice(-1), parts.at(-1) ?? ''];
  const whole = isGrouped(parts) ? Number(parts.join('')) : NaN;
  const fraction = Number(`${parts.slice(0, -1).join('')}.${last}`);
  if (marks.length > 1) {
    if (marks.indexOf(mark) < marks.length - 1) return new Set(marks).size === 1 ? whole : NaN;
    return isGrouped(parts.slice(0, -1)) ? fraction : NaN;
  }
  // "1.200" is how much of the world writes twelve hundred, and no price has three decimals.
  if (mark === decimalMarkOf(locale)) return whole && (money || last.endsWith('0')) ? NaN : fraction;
  return whole || (mark === '.' ? fraction : NaN);
}

const NUMERAL =
  /(?<![\p{L}\d]|[\p{L}\d][/.,:]|\p{L}-)((?<!\d\s?)[-−])?(\p{Sc} ?)?((?:\d{1,3}(?:[ \u00a0\u202f'’]\d{3}(?!\d))+|\d+|(?=\.\d))(?:[.,]\d+)*)(?![\d]|[/:]\d)( ?\p{Sc})?(?: ?(\p{L}+))?/gu;

function numeralsIn(text: string, locale: string, language: Language, money: boolean): Amount[] {
  return [...text.matchAll(NUMERAL)].map(([, minus, before, numeral = '', after, unit = '']) => {
    const [word = ''] = wordsOf(unit);
    const spelled = word ? numberWords(language, language).at([word], 0)?.value : undefined;
    const isMoney = Boolean(before ?? after) || language.currencies.has(word);
    // "5m" may be metres.
    const suffix = word === 'm' && !money && !isMoney ? NaN : SUFFIXES.get(word);
    const scale = suffix ?? (spelled && SCALES.includes(spelled) ? spelled : 1);
    const value = numeralValue(numeral, locale, money || isMoney) * (minus ? -scale : scale);
    return { value: scale === 1 ? value : Number(value.toPrecision(15)), money: isMoney };
  });
}

function spelledIn(text: string, language: Language): Amount[] {
  const { words } = messageOf(text.replace(/hundert|tausend/gi, ' $& '));
  const values: number[] = [];
  let [total, current, end] = [0, 0, -1];
  for (const { value, from, to } of numberWords(language, language).in(words)) {
    const joins = from === end || (from === end + 1 && language.and.has(words[end]));
    const fits = SCALES.includes(value) || (current % 100 === 0 && (value < 100 || !current));
    if (end < 0 || !joins || !fits) {
      values.push(0);
      total = current = 0;
    }
    if (value >= 1000)
      [total, current] =
        total && total < value ? [(total + current) * value, 0] : [total + (current || 1) * value, 0];
    else if (value === 100) current = (current || 1) * value;
    else current += value;
    values[values.length - 1] = total + current;
    end = to;
  }
  // Beside another number, "one" is a pronoun or an article.
  const meant = values.some((value) => value !== 1) ? values.filter((value) => value !== 1) : values;
  return meant.map((value) => ({ value, money: false }));
}

/** The numbers in a text, in digits or else in words. */
export function amountsIn(text: string, locale: string, language: Language, money: boolean): Amount[] {
  const words = wordsOf(text);
  const unclear = [{ value: NaN, money: false }];
  if (language.vagueNumbers.in(words).length) return unclear;
  if (!/\d/.test(text)) return spelledIn(text, language);
  // Only the word right after the digits is multiplied in, which "5 hundred thousand" would get wrong.
  const scales =
    words.length > 2
      ? numberWords(language, language)
          .in(words)
          .filter(({ value }) => SCALES.includes(value))
      : [];
  if (scales.some(({ from }, at) => scales[at - 1]?.to === from)) return unclear;
  const spaced = (words.length > 1 ? text.replace(dayPatternOf(locale), ' ') : text).replace(
    /\b(usd|eur|gbp|chf)(?=\d)/gi,
    '¤',
  );
  return numeralsIn(spaced, locale, language, money);
}
