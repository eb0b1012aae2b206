import type { LineKey, Question, Reading } from '@handback/engine';
import { isMap, matchesPattern, textOf, type Field, type FieldType, type Value } from '@handback/language';
import { languageOf, type Language } from '../languages/language';
import { messageOf, trimMarks } from '../message';
import { speechOf } from '../speech';
import { readEmail, readPhone } from './contacts';
import { readDate } from './dates';
import { amountsIn } from './numbers';
import { canonicalOf, optionsIn } from './options';

export type Setting = Pick<Question, 'locale' | 'timeZone' | 'now'>;

/** No number, date or address needs more, and the libraries that read them are slow on long texts. */
const LONGEST_TYPED_ANSWER = 500;

const REJECTIONS: Partial<Record<FieldType, LineKey>> = {
  number: 'gather_invalid_number',
  integer: 'gather_invalid_number',
  currency: 'gather_invalid_currency',
  boolean: 'gather_invalid_boolean',
  date: 'gather_invalid_date',
  datetime: 'gather_invalid_date',
  email: 'gather_invalid_email',
  phone: 'gather_invalid_phone',
  enum: 'gather_invalid_option',
};

export const isTyped = ({ type }: Field): boolean => type in REJECTIONS;

export const isNumeric = ({ type }: Field): boolean =>
  type === 'number' || type === 'integer' || type === 'currency';

const rejectionOf = ({ type }: Field): Reading => ({ rejected: REJECTIONS[type] ?? 'gather_invalid_value' });

function readNumber(field: Field, candidate: Value, { locale }: Setting, language: Language): Reading {
  if (field.type === 'currency' && textOf(candidate).includes('%')) return rejectionOf(field);
  const amounts =
    typeof candidate === 'number'
      ? [{ value: candidate, money: false }]
      : amountsIn(textOf(candidate), locale, language, field.type === 'currency');
  // In "$40 for 2 shirts" the amount is the one with the currency.
  const sums =
    field.type !== 'integer' && !/\d\s?(-|–|to|or|and)\s?\p{Sc}?\d/u.test(textOf(candidate))
      ? amounts.filter(({ money }) => money)
      : [];
  const [value, ...others] = new Set((sums.length ? sums : amounts).map((amount) => amount.value));
  if (value === undefined || Math.abs(value) > Number.MAX_SAFE_INTEGER) return rejectionOf(field);
  if (others.length || Number.isNaN(value)) return { rejected: 'gather_ambiguous_number' };
  return { value: field.type === 'integer' ? Math.trunc(value) : value };
}

function normalise(field: Field, candidate: Value, setting: Setting, language: Language): Reading {
  if (field.type === 'location' && isMap(candidate)) return { value: candidate };
  const text = textOf(candidate).trim();
  if (typeof candidate === 'object' || !text) return rejectionOf(field);
  if (!isTyped(field)) return { value: canonicalOf(field, text, language) ?? text };
  if (text.length > LONGEST_TYPED_ANSWER) return rejectionOf(field);
  if (isNumeric(field))
    return readNumber(
      field,
      typeof candidate === 'number' ? candidate : text.normalize('NFKC'),
      setting,
      language,
    );
  switch (field.type) {
    case 'boolean': {
      const value = text === '1' || text === '0' ? text === '1' : speechOf(messageOf(text), language).yes;
      return value === undefined ? rejectionOf(field) : { value };
    }
    case 'email':
      return readEmail(text);
    case 'phone':
      return readPhone(text.normalize('NFKC'), setting.locale);
    case 'enum': {
      const [value, ...others] = optionsIn(field, text, language);
      return value === undefined || others.length ? rejectionOf(field) : { value };
    }
    default:
      return readDate(field, text, setting);
  }
}

function readOne(field: Field, candidate: Value, setting: Setting, language: Language): Reading {
  const reading = normalise(field, candidate, setting, language);
  if (!('value' in reading)) return reading;
  const { value } = reading;
  if (isNumeric(field) && field.options.length && !field.options.includes(textOf(value)))
    return { rejected: 'gather_invalid_option' };
  const { pattern } = field;
  if (!pattern || matchesPattern(textOf(value), pattern)) return reading;
  // People type codes in lower case and in groups. A password is taken only as it is.
  const forms =
    field.type === 'string'
      ? [textOf(value).toUpperCase()].flatMap((upper) => [upper, upper.replace(/[\s-]/g, '')])
      : [];
  const form = forms.find((text) => matchesPattern(text, pattern));
  return form === undefined ? { rejected: 'gather_invalid_value' } : { value: form };
}

/** Splits at commas, and at the words that `parts` picks. A comma inside a number parts nothing. */
function split(text: string, parts: (word: string) => boolean, marks: RegExp): string[] {
  const { words, starts, ends } = messageOf(text);
  const pieces: string[] = [];
  let from = 0;
  words.forEach((word, at) => {
    if (!parts(word) || text.charAt((starts[at] ?? 0) - 1) !== ' ' || text.charAt(ends[at] ?? 0) !== ' ')
      return;
    pieces.push(text.slice(from, starts[at]));
    from = ends[at] ?? 0;
  });
  return [...pieces, text.slice(from)]
    .flatMap((piece) => piece.split(marks))
    .map(trimMarks)
    .filter(Boolean);
}

const MAX_MEMBERS = 100;

function membersOf(field: Field, candidate: Value, language: Language): Value[] {
  if (Array.isArray(candidate)) return candidate;
  if (field.range && isMap(candidate)) return [candidate.low ?? null, candidate.high ?? null];
  if (typeof candidate !== 'string') return [candidate];
  const { and, through } = language;
  if (field.range) {
    const dash = isNumeric(field) ? /(?<=[\dk€])\s?[-–]\s?(?=\p{Sc}?\d)/u : /\s[-–]\s/;
    return split(candidate, (word) => and.has(word) || through.has(word), dash).slice(-2);
  }
  const pieces = split(candidate, (word) => and.has(word), /[;\n]|,(?!\d)|(?<!\d),/);
  // An option may hold an "and" itself, and a list may have no commas.
  return field.type === 'enum' &&
    pieces.length <= MAX_MEMBERS &&
    pieces.every((piece) => optionsIn(field, piece, language).length)
    ? optionsIn(field, candidate, language)
    : pieces;
}

function readMany(field: Field, candidate: Value, setting: Setting, language: Language): Reading {
  const members = membersOf(field, candidate, language);
  if (field.range && members.length !== 2) return { rejected: 'gather_invalid_range' };
  if (!members.length || members.length > MAX_MEMBERS) return rejectionOf(field);
  const values: Value[] = [];
  for (const member of members) {
    const reading = readOne(field, member, setting, language);
    if (!('value' in reading)) return reading;
    values.push(reading.value);
  }
  if (!field.range) return { value: values };
  const [low, high] = values as [string | number, string | number];
  // "5 to 10k" and "Friday to Monday" would come out wrong, so they are asked for again.
  const isUneven =
    typeof candidate === 'string' &&
    isNumeric(field) &&
    /\d ?k\b/i.test(candidate) &&
    Number(low) > 0 &&
    Number(low) * 100 < Number(high);
  return (isTyped(field) && field.type !== 'enum' && low > high) || isUneven
    ? { rejected: 'gather_invalid_range' }
    : { value: { low, high } };
}

/** Normalises a candidate for a field, then checks its type, its place in time and the field's rule. */
export function readAnswer(field: Field, candidate: Value, setting: Setting): Reading {
  const read = field.list || field.range ? readMany : readOne;
  const reading = read(field, candidate, setting, languageOf(setting.locale));
  return 'value' in reading || !field.masking ? reading : { ...reading, text: textOf(candidate) };
}
