import { DateTime, IANAZone } from 'luxon';
import { MAX_TEXT } from './limits';
import { patternOf } from './pattern';
import { numberOf, textOf, type Value } from './values';

type Argument = Value | undefined;

/** A length or a count, held to what a result may need. */
export const countOf = (value: Argument): number =>
  Math.min(MAX_TEXT, Math.max(0, Math.trunc(numberOf(value) ?? 0)));

/** Joins no further than the longest result, so that many hits times a long filler never get built. */
export function joinCapped(parts: string[], separator: string): string {
  let text = parts[0] ?? '';
  for (let at = 1; at < parts.length && text.length < MAX_TEXT; at++) text += separator + parts[at];
  return text;
}

export function regexReplace(text: string, pattern: string, replacement: string): string {
  const matcher = patternOf(pattern)?.matcher(text);
  if (!matcher) return text;
  const pieces = replacement.split(/\$([1-9])/);
  let result = '';
  let from = 0;
  // Each hit costs its pieces too, since they may all be empty.
  for (let spent = 0; spent + result.length < MAX_TEXT * 10 && matcher.find(); spent += pieces.length) {
    result += text.slice(from, matcher.start());
    pieces.forEach((piece, at) => {
      if (at % 2 === 0) result += piece;
      else if (result.length < MAX_TEXT)
        result += Number(piece) > matcher.groupCount() ? `$${piece}` : (matcher.group(Number(piece)) ?? '');
    });
    from = matcher.end();
  }
  return result + text.slice(from);
}

/** The first hit and its groups, by number and by name. */
export function groupsOf(text: string, source: string): Record<string, string | null> | undefined {
  const pattern = patternOf(source);
  const matcher = pattern?.matcher(text);
  if (!pattern || !matcher?.find()) return undefined;
  const numbers = Array.from({ length: pattern.groupCount() + 1 }, (_, at) => at);
  return Object.fromEntries(
    [...numbers, ...Object.keys(pattern.namedGroups())].map((group) => [group, matcher.group(group)]),
  );
}

/** An unknown pattern, or a text too short to hide a part of, shows nothing. */
export function maskText(text: string, pattern: string, char: string): string {
  const { first, last, head, tail } =
    /^(?:first(?<first>\d+)|last(?<last>\d+)|(?<head>\d+)\*(?<tail>\d+))$/.exec(pattern)?.groups ?? {};
  return maskBetween(text, Number(first ?? head ?? 0), Number(last ?? tail ?? 0), [...char][0] ?? '*');
}

export function maskBetween(text: string, showFirst: number, showLast: number, char: string): string {
  const letters = [...text];
  const showsAll = showFirst + showLast >= letters.length;
  const isShown = (at: number): boolean => !showsAll && (at < showFirst || at >= letters.length - showLast);
  return letters.map((letter, at) => (isShown(at) ? letter : char)).join('');
}

export function formatCurrency(amount: Argument, currency: string, locale: string): string | null {
  const number = numberOf(amount);
  try {
    return number === undefined
      ? null
      : new Intl.NumberFormat(locale, { style: 'currency', currency }).format(number);
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}

const DATE_TOKENS: Record<string, string> = { YYYY: 'yyyy', DD: 'dd' };

export function formatDate(date: Argument, format: string, zone: string): string | null {
  const options = { zone: 'utc', locale: 'en-US' };
  const text = textOf(date).trim().replace(' ', 'T');
  const utc = typeof date === 'number' ? DateTime.fromMillis(date, options) : DateTime.fromISO(text, options);
  // Luxon would read a time alone as one of today, by the machine's clock.
  if (!utc.isValid || (typeof date !== 'number' && !/^\d{4}-/.test(text))) return null;
  const local = zone && IANAZone.isValidZone(zone) ? utc.setZone(zone) : utc;
  return format.replace(/YYYY|MM|DD|HH|mm|ss/g, (token) => local.toFormat(DATE_TOKENS[token] ?? token));
}

export function ordinal(number: number): string {
  const teen = Math.floor((Math.abs(number) % 100) / 10) === 1;
  return `${number}${(!teen && ['th', 'st', 'nd', 'rd'][Math.abs(number) % 10]) || 'th'}`;
}
