import { Locale } from '@handback/contracts';
import { z } from 'zod';
import type { Agent } from './agent';
import { didYouMean, startOf, type Report } from './diagnostic';
import { compileTemplate, type Template } from './expressions/template';
import type { Program, Sources } from './program';
import { pathsRead, readingsIn } from './reads';
import { readYaml } from './settings';

export const LOCALE_FILE = /^locales\/([^/]+)\/([^/]+)\.(?:json|ya?ml)$/i;

/** Texts by lower-case language tag, then by "Agent key". A shared text's agent is `_shared`. */
export type Locales = Map<string, Map<string, Template>>;

const SHARED = '_shared';

interface Texts {
  [key: string]: string | Texts;
}
const Texts: z.ZodType<Texts> = z.lazy(() =>
  z.record(z.string(), z.union([z.string(), Texts], { error: 'expected text in quotes' })),
);

const entriesOf = (texts: Texts, above: string[] = []): [string[], string][] =>
  Object.entries(texts).flatMap(([key, text]): [string[], string][] =>
    typeof text === 'string' ? [[[...above, key], text]] : entriesOf(text, [...above, key]),
  );

/** `order-desk.json` is the file of `Order_Desk`. */
const loosely = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');

export function readLocales(sources: Sources, agents: Map<string, Agent>, report: Report): Locales {
  const locales: Locales = new Map();
  let owners: Map<string, string> | undefined;
  for (const file of Object.keys(sources).sort()) {
    const [, folder, name = ''] = LOCALE_FILE.exec(file) ?? [];
    if (!folder) continue;
    const tag = folder.toLowerCase().replaceAll('_', '-');
    if (!Locale.safeParse(tag).success || !/^[a-z]{2,3}(-|$)/.test(tag)) {
      report.error(
        'INVALID_LOCALE_FILE',
        startOf(file),
        `The folder "${folder}" is not named by a language tag.`,
        'Name it like es or de-CH.',
      );
      continue;
    }
    owners ??= new Map([SHARED, ...agents.keys()].map((owner) => [loosely(owner), owner]));
    const owner = agents.has(name) ? name : owners.get(loosely(name));
    if (!owner) {
      report.warn(
        'UNKNOWN_LOCALE_AGENT',
        startOf(file),
        `No agent is named ${name}, so this file is not used.`,
        didYouMean(name, owners.values()) ?? `Name it after an agent, or ${SHARED}.json for all of them.`,
      );
      continue;
    }
    const { value = {}, placeOf } = readYaml(file, sources[file] ?? '', Texts, 'INVALID_LOCALE_FILE', report);
    const texts = locales.getOrInsert(tag, new Map());
    for (const [path, text] of entriesOf(value)) {
      const template = compileTemplate(text, placeOf(...path), report);
      if (!template.reads.some((read) => read.startsWith('locale.')))
        texts.set(`${owner} ${path.join('.')}`, template);
      else
        report.error(
          'INVALID_LOCALE_FILE',
          template.range,
          'One locale text cannot use another.',
          'Write the text out in full.',
        );
    }
  }
  return locales;
}

const languageOf = (tag: string): string | undefined => tag.split('-')[0];

/** A project's text for a locale: from its own folder, else its language's, else that of another region. */
export function localText(
  { locales }: Program,
  locale: string,
  agent: string,
  key: string,
): Template | undefined {
  if (!locales.size) return undefined;
  const tag = locale.toLowerCase();
  const language = languageOf(tag) ?? tag;
  for (const folder of [tag, language, ...locales.keys()]) {
    const texts = languageOf(folder) === language ? locales.get(folder) : undefined;
    const text = texts?.get(`${agent} ${key}`) ?? texts?.get(`${SHARED} ${key}`);
    if (text) return text;
  }
  return undefined;
}

/** Every `{{locale.key}}` needs a text in the project's own locale, since each other one falls back to it. */
export function checkLocales(program: Program, agent: Agent, report: Report): void {
  const { locale } = program.settings;
  for (const { text, range } of readingsIn(agent).flatMap(pathsRead)) {
    const key = /^locale\.(.+)/.exec(text)?.[1];
    if (key && !localText(program, locale, agent.name.text, key))
      report.warn(
        'UNKNOWN_LOCALE_KEY',
        range,
        `No locale file for ${locale} has the key "${key}", so it shows as nothing.`,
        `Add it to locales/${languageOf(locale)}/${SHARED}.json.`,
      );
  }
}
