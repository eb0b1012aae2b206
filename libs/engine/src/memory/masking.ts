import {
  derived,
  isMap,
  maskBetween,
  textOf,
  valueAt,
  type Masking,
  type Value,
  type Values,
} from '@handback/language';
import type { Secret, Session, Variables } from '../session';
import { withValueAt } from './paths';

const MAX_SECRETS = 50;
/** A shorter secret, such as "no" or "7", would mask ordinary words wherever they occur. */
const MIN_SEARCHED_LENGTH = 3;

export function mask(value: Value | undefined, masking: Masking): string {
  if (masking.display === 'redact') return '[REDACTED]';
  if (masking.display === 'replace') return `[${masking.label}]`;
  return maskBetween(textOf(value), masking.showFirst, masking.showLast, masking.char);
}

/** The values, with each sensitive one in its masked form. */
export function shownValues({ values, masks }: Variables): Values {
  if (!masks) return values;
  return Object.entries(masks).reduce((shown, [name, masking]) => {
    const path = name.split('.');
    const value = valueAt(values, path);
    return value == null ? shown : withValueAt(shown, path, mask(value, masking));
  }, values);
}

export const isSearchable = (value: Value | undefined): boolean =>
  typeof value !== 'boolean' && textOf(value).length >= MIN_SEARCHED_LENGTH;

/** Remembers a sensitive value, so that it is masked in free text too. */
export function keepSecret(session: Session, value: Value | undefined, masking: Masking): void {
  const text = textOf(value);
  if (!isSearchable(value) || session.secrets?.some((secret) => secret.text === text)) return;
  session.secrets = [...(session.secrets ?? []), { text, shown: mask(value, masking) }].slice(-MAX_SECRETS);
}

/** Finds the secret as a whole word, however its digits are spaced. */
const patternFor = derived((secret: Secret): RegExp => {
  const digits = /^[+\d][\d -]+$/.test(secret.text) && secret.text.match(/\d/g);
  const body = digits ? digits.join('[ -]?') : RegExp.escape(secret.text);
  const edge = digits ? '\\d' : '[\\p{L}\\p{N}]';
  return new RegExp(`(?<!${edge})${body}(?!${edge})`, 'giu');
});

/** Masks the session's secrets in every text within `value`. */
export function scrub<T>({ secrets }: Pick<Session, 'secrets'>, value: T): T {
  if (!secrets) return value;
  const scrubbed = (part: unknown): unknown => {
    if (typeof part === 'string')
      return secrets.reduce((text, secret) => text.replace(patternFor(secret), () => secret.shown), part);
    if (typeof part === 'number') return secrets.find(({ text }) => text === String(part))?.shown ?? part;
    if (Array.isArray(part)) return part.map(scrubbed);
    return isMap(part)
      ? Object.fromEntries(Object.entries(part).map(([key, member]) => [key, scrubbed(member)]))
      : part;
  };
  return scrubbed(value) as T;
}
