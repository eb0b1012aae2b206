import { Report, startOf } from '../diagnostic';
import { compileTemplate, type Template } from '../expressions/template';
import { derived } from '../variables';
import { GERMAN } from './de';
import { ENGLISH } from './en';
import { SPANISH } from './es';
import { FRENCH } from './fr';

export type LineKey = keyof typeof ENGLISH;

/** A line that is left out is sent in English. */
export type Translation = Partial<Record<LineKey, string>>;

export const TRANSLATIONS = new Map([
  ['es', SPANISH],
  ['de', GERMAN],
  ['fr', FRENCH],
]);

const compiled = derived(
  (translation: Translation) =>
    Object.fromEntries(
      Object.entries({ ...ENGLISH, ...translation }).map(([key, text]) => [
        key,
        compileTemplate(text, startOf(key), new Report()),
      ]),
    ) as Record<LineKey, Template>,
);

export const builtInLine = (key: LineKey, locale: string): Template =>
  compiled(TRANSLATIONS.get(locale.toLowerCase().split('-')[0] ?? '') ?? ENGLISH)[key];
