import { bounded, capped, MAX_TEXT } from './limits';
import { BINARY } from './operators';
import { matchesPattern } from './pattern';
import {
  countOf,
  formatCurrency,
  formatDate,
  groupsOf,
  joinCapped,
  maskText,
  ordinal,
  regexReplace,
} from './text-functions';
import { areEqual, isMap, isTruthy, memberOf, numberOf, textOf, type Scope, type Value } from './values';

type Argument = Value | undefined;
type Call = (args: Argument[], scope: Scope) => Argument;

export type BuiltIn = [leastArguments: number, mostArguments: number, call: Call];

/** Gives null unless every argument and the result are numbers. */
const numeric =
  (compute: (a: number, b: number) => number | string): Call =>
  (args) => {
    const [a = NaN, b = 0] = args.map((arg) => numberOf(arg) ?? NaN);
    const result = Number.isNaN(a + b) ? NaN : compute(a, b);
    return typeof result === 'string' || Number.isFinite(result) ? result : null;
  };

/** Reads every argument as text, and an unset one as "". */
const textual =
  (compute: (text: string, second: string, third: string) => Argument): Call =>
  ([text, second, third]) =>
    compute(textOf(text), textOf(second), textOf(third));

const padded =
  (side: 'padStart' | 'padEnd'): Call =>
  ([text, length, char]) =>
    textOf(text)[side](countOf(length), textOf(char) || ' ');

/** Half rounds away from zero, on the decimal digits: 1.005 gives 1.01. */
function round(number: number, decimals: number): number {
  const places = Math.max(-15, Math.min(15, Math.trunc(decimals)));
  const scaled = Number((Math.abs(number) * 10 ** places).toPrecision(15));
  const isRound = Number.isInteger(number) && places >= 0;
  return (isRound ? number : (Math.sign(number) * Math.round(scaled)) / 10 ** places) || 0;
}

const listOf = (value: Argument): Value[] => (Array.isArray(value) ? value : []);
const lengthOf: Call = ([value]) => (isMap(value) ? 0 : (memberOf(value, 'length') ?? 0));
const findIndex = ([list, field, value]: Argument[]): number =>
  listOf(list).findIndex((item) => isMap(item) && areEqual(memberOf(item, textOf(field)), value));

const ID_LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
const MAX_ID_LENGTH = 128;

/** Called in upper case, or in lower case under `abl.`. */
const STANDARD: Record<string, BuiltIn> = {
  ADD: [2, 2, numeric((a, b) => a + b)],
  SUB: [2, 2, numeric((a, b) => a - b)],
  MUL: [2, 2, numeric((a, b) => a * b)],
  DIV: [2, 2, numeric((a, b) => a / b)],
  MIN: [2, 2, numeric(Math.min)],
  MAX: [2, 2, numeric(Math.max)],
  ABS: [1, 1, numeric(Math.abs)],
  ROUND: [1, 2, numeric(round)],
  ORDINAL: [1, 1, numeric(ordinal)],
  UPPER: [1, 1, textual((text) => text.toUpperCase())],
  LOWER: [1, 1, textual((text) => text.toLowerCase())],
  TRIM: [1, 1, textual((text) => text.trim())],
  SUBSTRING: [2, 3, ([text, start, end]) => textOf(text).substring(numberOf(start) ?? 0, numberOf(end))],
  REPLACE: [3, 3, textual((text, find, by) => (find ? joinCapped(text.split(find), by) : text))],
  SPLIT: [2, 2, textual((text, separator) => (text ? text.split(separator, MAX_TEXT) : []))],
  JOIN: [1, 2, ([list, separator]) => joinCapped(listOf(list).map(textOf), textOf(separator ?? ','))],
  PAD_START: [2, 3, padded('padStart')],
  PAD_END: [2, 3, padded('padEnd')],
  REPEAT: [2, 2, ([text, count]) => joinCapped(Array(countOf(count)).fill(textOf(text)), '')],
  REGEX_REPLACE: [3, 3, textual(regexReplace)],
  REGEX_EXTRACT: [
    2,
    3,
    textual((text, source, group) => memberOf(groupsOf(text, source), group || 0) ?? null),
  ],
  MASK: [2, 3, textual(maskText)],
  FORMAT_CURRENCY: [
    2,
    3,
    ([amount, currency, locale], scope) =>
      formatCurrency(amount, textOf(currency), textOf(locale ?? scope.read(['system', 'locale']) ?? 'en-US')),
  ],
  FORMAT_DATE: [2, 3, ([date, format, zone]) => formatDate(date, textOf(format), textOf(zone))],
  IS_ARRAY: [1, 1, ([value]) => Array.isArray(value)],
  IS_NUMBER: [1, 1, ([value]) => Number.isFinite(value)],
  IS_STRING: [1, 1, ([value]) => typeof value === 'string'],
  TO_NUMBER: [1, 1, ([value]) => (typeof value === 'boolean' ? Number(value) : (numberOf(value) ?? null))],
  TO_STRING: [1, 1, ([value]) => textOf(value)],
  LENGTH: [1, 1, lengthOf],
  ARRAY_FIND: [3, 3, (args) => listOf(args[0])[findIndex(args)] ?? null],
  ARRAY_FIND_INDEX: [3, 3, findIndex],
  OBJECT_KEYS: [1, 1, ([map]) => (isMap(map) ? Object.keys(map) : [])],
  OBJECT_VALUES: [1, 1, ([map]) => (isMap(map) ? Object.values(map) : [])],
  OBJECT_MERGE: [
    1,
    Infinity,
    (args) => bounded(Object.fromEntries(args.filter(isMap).flatMap((map) => Object.entries(map)))),
  ],
  COALESCE: [1, Infinity, (args) => args.find((arg) => arg != null) ?? null],
  FIRST_NON_EMPTY: [1, Infinity, (args) => args.find((arg) => textOf(arg).trim()) ?? null],
  IF: [3, 3, ([test, yes, no]) => (isTruthy(test) ? yes : no)],
  NOW: [0, 0, (_, scope) => new Date(scope.now()).toISOString()],
  UNIQUE_ID: [
    0,
    1,
    ([length], scope) =>
      Array.from({ length: Math.min(MAX_ID_LENGTH, countOf(length ?? 6)) }, () =>
        ID_LETTERS.charAt(scope.random() * ID_LETTERS.length),
      ).join(''),
  ],
};

const finds = (pattern: string): BuiltIn => [1, 1, textual((text) => matchesPattern(text, pattern))];
const counts = (separator: RegExp): BuiltIn => [
  1,
  1,
  textual((text) => text.split(separator).filter((part) => /[\p{L}\p{N}]/u.test(part)).length),
];

/** Under `abl.` only. */
const CONTENT: Record<string, BuiltIn> = {
  matches_pattern: [2, 2, textual(matchesPattern)],
  not_matches_pattern: [2, 2, textual((text, pattern) => !matchesPattern(text, pattern))],
  word_count: counts(/\s/),
  sentence_count: counts(/[.!?]\s|[。！？]/),
  contains_url: finds(String.raw`(?i)\b(https?://|www\.)\S`),
  contains_email: finds(String.raw`[^\s@]@[^\s@]+\.\pL{2}`),
  contains_code: finds('```|(?i:<script\\b)'),
};

const size: BuiltIn = [
  1,
  1,
  (args, scope) => (isMap(args[0]) ? Object.keys(args[0]).length : lengthOf(args, scope)),
];

const withCappedText = ([least, most, call]: BuiltIn): BuiltIn => [
  least,
  most,
  (args, scope) => {
    const result = call(args, scope);
    return typeof result === 'string' && !args.includes(result) ? capped(result) : result;
  },
];

const FUNCTIONS = new Map<string, BuiltIn>([
  ['has', [1, 1, ([value]) => value != null]],
  ['size', size],
  ['double', [1, 1, ([value]) => BINARY['*'](value, 1)]],
  ...Object.entries(STANDARD).flatMap(([name, builtIn]) =>
    [name, `abl.${name.toLowerCase()}`].map((spelling) => [spelling, withCappedText(builtIn)] as const),
  ),
  ...Object.entries(CONTENT).map(([name, builtIn]) => [`abl.${name}`, builtIn] as const),
]);

const METHODS = new Map<string, BuiltIn>([
  ['size', size],
  ...(['contains', 'matches', 'startsWith', 'endsWith'] as const).map((name): [string, BuiltIn] => [
    name,
    [2, 2, ([text, part]) => BINARY[name](text, part)],
  ]),
]);

export const builtIn = (name: string, method: boolean): BuiltIn | undefined =>
  (method ? METHODS : FUNCTIONS).get(name);

export const builtInNames = (method: boolean): Iterable<string> => (method ? METHODS : FUNCTIONS).keys();

/** One spelling for `ROUND` and `abl.round`. */
export const plainName = (name: string): string => name.replace(/^abl\./, '').toUpperCase();

/** The vendor does not publish how these score or detect, and a guess could let the wrong caller in. */
export const UNPUBLISHED = new Set([
  'MATCH_SCORE',
  'MATCH_RESULT',
  'MATCHES',
  'CONTAINS_PII',
  'DETECT_PII',
  'REDACT_PII',
  'PII_EQUAL',
]);
