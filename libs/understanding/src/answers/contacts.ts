import type { Reading } from '@handback/engine';
import type * as Phones from 'libphonenumber-js';
import { library } from '../lazy';
import { trimMarks } from '../message';

const phones = library<typeof Phones>('libphonenumber-js');

export function readPhone(text: string, locale: string): Reading {
  const { isSupportedCountry, parsePhoneNumberFromString } = phones();
  const region = new Intl.Locale(locale).maximize().region ?? 'US';
  const country = isSupportedCountry(region) ? region : 'US';
  const numbers = (text.match(/[+(]{0,2}\d[\d\s()./-]{5,24}\d/g) ?? []).flatMap((digits) => {
    const phone = parsePhoneNumberFromString(digits, country);
    return phone?.isPossible() && /^\+\d{7,15}$/.test(phone.number) ? phone.number : [];
  });
  return numbers[0] && new Set(numbers).size === 1
    ? { value: numbers[0] }
    : { rejected: 'gather_invalid_phone' };
}

const EMAIL = /^[\p{L}\p{N}_%+'-]+(\.[\p{L}\p{N}_%+'-]+)*@([\p{L}\p{N}-]+\.)+\p{L}{2,}$/u;

export function readEmail(text: string): Reading {
  const [value, ...others] = new Set(
    text
      .toLowerCase()
      .replace(/ @ /g, '@')
      .split(/[\s<>()[\]:;]+|,(?=\s|\p{L}{4,20}$)/u)
      .filter((part) => part.includes('@'))
      .map(trimMarks),
  );
  return value && !others.length && value.length <= 254 && EMAIL.test(value)
    ? { value }
    : { rejected: 'gather_invalid_email' };
}
