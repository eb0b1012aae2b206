import { TRANSLATIONS } from './built-in';
import { ENGLISH } from './en';

it.each([...TRANSLATIONS])('has every built-in line in %s, with the same placeholders', (_, translation) => {
  const placeholders = (lines: object) =>
    Object.fromEntries(
      Object.entries(lines).map(([key, text]) => [key, text.match(/\{\{.*?\}\}/g)?.sort() ?? []]),
    );
  expect(placeholders(translation)).toEqual(placeholders(ENGLISH));
});
