import { checkProject } from '@handback/language';
import { given, sourcesOf } from '@handback/testing';
import { TRANSLATIONS } from './built-in';
import { ENGLISH } from './en';

const RENT = `
  AGENT: Rent_Desk
  GOAL: "Note the rent"
  GATHER:
    rent:
      type: currency
      prompt: "{{locale.ask.rent}}"
  MESSAGES:
    gather_not_an_answer: "From the agent."
  COMPLETE:
    - WHEN: rent IS SET
      RESPOND: "{{locale.noted}}"
`;
const files = {
  'locales/en/_shared.json': '{"ask": {"rent": "Rent?"}, "noted": "Noted {{rent}}."}',
  'locales/de/_shared.json':
    '\uFEFF{\r\n\t"ask": {"rent": "Miete?"},\r\n\t"gather_not_an_answer": "Für alle."\r\n}',
  'locales/de_CH/rent-desk.yaml': 'gather_not_an_answer: "Für die Schweiz."',
  'locales/es-ES/_shared.json': '{"ask.rent": "¿Alquiler?"}',
};
const inLocale = (locale: string) => given(RENT, { files, opening: { locale } });

it.each([...TRANSLATIONS])('has every built-in line in %s, with the same placeholders', (_, translation) => {
  const placeholders = (lines: object) =>
    Object.fromEntries(
      Object.entries(lines).map(([key, text]) => [key, text.match(/\{\{.*?\}\}/g)?.sort() ?? []]),
    );
  expect(placeholders(translation)).toEqual(placeholders(ENGLISH));
});

it("reads answers and sends built-in lines in the session's language", async () => {
  const chat = await inLocale('de-DE');
  expect(await chat.say('Hallo', 'viel')).toEqual(['Das konnte ich nicht als Geldbetrag lesen.', 'Miete?']);
  await chat.say('1.250,50 Euro');
  expect(chat.events('dsl_collect')).toMatchObject([{ value: 1250.5 }]);
});

it.each([
  ['en-GB', 'no idea', ['From the agent.', 'Rent?']],
  ['de-AT', 'keine Ahnung', ['Für alle.', 'Miete?']],
  ['de-CH', 'keine Ahnung', ['Für die Schweiz.', 'Miete?']],
  ['es-MX', 'no sé', ['From the agent.', '¿Alquiler?']],
  ['ja-JP', 'no idea', ['From the agent.', 'Rent?']],
])(
  "takes a line for %s from its region's file, then its language's, then MESSAGES",
  async (locale, text, replies) => {
    expect(await (await inLocale(locale)).say('ok', text)).toEqual(replies);
  },
);

it("falls back to the project's own locale for a text, and fills in its placeholders", async () => {
  expect(await (await inLocale('fr-FR')).say('bonjour', 'neuf cents')).toEqual(['Noted 900.']);
});

it.each([
  ['locales/german/_shared.json', '{}', 'INVALID_LOCALE_FILE'],
  ['locales/fr/_shared.json', '{"noted": 3}', 'INVALID_LOCALE_FILE'],
  ['locales/fr/_shared.json', '{"noted": "{{locale.noted}}"}', 'INVALID_LOCALE_FILE'],
  ['locales/fr/rent.json', '{}', 'UNKNOWN_LOCALE_AGENT'],
  ['locales/en/_shared.json', '{"noted": "Noted."}', 'UNKNOWN_LOCALE_KEY'],
])('reports %s holding %s as %s', (file, text, code) => {
  const { diagnostics } = checkProject(sourcesOf(RENT, { files: { ...files, [file]: text } }));
  expect(diagnostics.map((diagnostic) => diagnostic.code)).toEqual([code]);
});
