import { checkProject } from '@handback/language';
import { given, sourcesOf, tested } from '@handback/testing';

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
  ['locales/fr/_shared.json', '{"gather_invalid_curency": "Non.", "spare": "x"}', 'UNKNOWN_MESSAGE_KEY'],
])('reports %s holding %s as %s', (file, text, code) => {
  const { diagnostics } = checkProject(sourcesOf(RENT, { files: { ...files, [file]: text } }));
  expect(diagnostics.map((diagnostic) => diagnostic.code)).toEqual([code]);
});

it('reports a slip in the key of a MESSAGES entry', () => {
  const { diagnostics } = checkProject(sourcesOf(RENT.replace('an_answer', 'an_anser'), { files }));
  expect(diagnostics).toMatchObject([
    { code: 'UNKNOWN_MESSAGE_KEY', hint: 'Did you mean "gather_not_an_answer"?' },
  ]);
});

it("takes the line for a model's failure from a locale file", async () => {
  const sources = sourcesOf('AGENT: A\nGOAL: "Talk"\nMESSAGES:\n  error_llm_timeout: "Too slow."', {
    settings: 'model: { provider: openai-compatible, name: m, base_url: "http://localhost:1/v1" }',
    files: { 'locales/de/_shared.yaml': 'error_llm_timeout: Zu langsam.' },
  });
  const steps = [{ customer: 'Was kostet ein Zelt?', model: [{ fails: 'timeout' }], reply: 'Zu langsam.' }];
  const tests = [{ name: 'fails', start: { locale: 'de-DE' }, steps }];
  expect((await tested(sources, JSON.stringify({ tests }))).faults).toEqual([]);
});
