import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { given } from '@handback/testing';
import { readProject } from './folder';

const [AGENT, TOOLS, TEXTS, SETTINGS] = [
  'agents/a.agent.abl',
  'tools/a.tools.abl',
  'locales/es/_shared.json',
  'handback.yaml',
];
const FILES = {
  [AGENT]: `AGENT: Post
GOAL: "Ayudar en el café, 你好"
TOOLS:
  buscar(code: string)
GATHER:
  tamaño:
    prompt: "¿Qué tamaño, señor?"
    options: ["pequeño", "grande"]
  पता:
    prompt: "What’s the address?"
COMPLETE:
  - WHEN: tamaño == "pequeño" AND पता IS SET
    RESPOND: "{{locale.adiós}} {{पता}}"
`,
  [TOOLS]: `TOOLS:
  buscar(code: string)
    description: "Buscar un envío"
    type: http
    method: GET
    endpoint: "https://post.example/{code}"
`,
  [TEXTS]: '{\n  "adiós": "¡Hasta luego!"\n}\n',
  [SETTINGS]: 'locale: es-ES\nescalation:\n  queue: "atención"\n',
};

function read(files) {
  const dir = mkdtempSync(join(tmpdir(), 'handback-'));
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), content);
  }
  const project = readProject(dir);
  rmSync(dir, { recursive: true });
  return project;
}

const quoting = (pair) => (text) => text.replace(/"([^"\n]*)"/g, pair);
const tabs = (text) => text.replace(/^( {2})+/gm, (indent) => '\t'.repeat(indent.length / 2));

it.each([
  ['nothing changed', (text) => text],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['a BOM', (text) => `\ufeff${text}`],
  ['no last line end', (text) => text.trimEnd()],
  ['no-break spaces for indents', (text) => text.replaceAll('  ', '\u00a0\u00a0')],
  ['accents as separate marks', (text) => text.normalize('NFD')],
  ['curly quotes', quoting('“$1”')],
  ['German quotes', quoting('„$1“')],
  ['curly single quotes', quoting('‘$1’')],
  ['tabs', (text, file) => (file === SETTINGS ? text : tabs(text))],
  ['nested keys in upper case', (text) => text.replace(/^ {4}[a-z]+:/gm, (key) => key.toUpperCase())],
])('reads every kind of file with %s', async (_, save) => {
  const { sources, program, diagnostics } = read(
    Object.fromEntries(Object.entries(FILES).map(([file, text]) => [file, save(text, file)])),
  );
  expect(diagnostics).toEqual([]);
  expect(program.settings.escalation.queue).toBe('atención');
  expect(program.agents.get('Post').tools.get('buscar').description).toBe('Buscar un envío');
  const chat = await given(sources);
  expect(await chat.say('hola')).toEqual(['¿Qué tamaño, señor?']);
  expect(await chat.say('pequeño')).toEqual(['What’s the address?']);
  expect(await chat.say('Calle 5')).toEqual(['¡Hasta luego! Calle 5']);
});

it.each([
  ...Object.keys(FILES).map((file) => [
    file,
    'UTF-16',
    (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    /encoding UTF-8/,
  ]),
  [AGENT, 'Windows-1252', (text) => Buffer.from(text, 'latin1'), /encoding UTF-8/],
  [AGENT, 'sections in lower case', (text) => text.replace('GATHER', 'Gather'), /GATHER in upper case/],
  [SETTINGS, 'tabs', tabs, /Tabs are not allowed/],
  [SETTINGS, 'keys in upper case', (text) => text.replace('locale', 'Locale'), /Did you mean "locale"/],
  [TEXTS, 'a comma within curly quotes', () => '{ “adiós”: “Gracias, adiós” }', /curly quote/],
  [TEXTS, 'a comment', (text) => `// Spanish\n${text}`, /no comments/],
])('names the cause when %s has %s', (file, _, save, cause) => {
  const errors = read({ ...FILES, [file]: save(FILES[file]) }).diagnostics.filter(
    ({ severity, range }) => severity === 'error' && range.file === file,
  );
  expect(errors.map(({ message, hint }) => `${message} ${hint}`)).toContainEqual(
    expect.stringMatching(cause),
  );
});
