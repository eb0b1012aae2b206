import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { checkProject, graphOf } from '@handback/language';
import { sourcesIn } from '@handback/testing';
import * as fc from 'fast-check';

// `npm run fuzz` sets this, and then each run has a new seed. A failure prints its seed and the smallest edit.
const seconds = Number(process.env.HANDBACK_FUZZ_SECONDS ?? 0);
const HANG = 20_000;

/** The manual shows every construct, so each of its samples is a seed too. */
const samples = readdirSync('docs')
  .filter((name) => name.endsWith('.md'))
  .flatMap((name) => [...readFileSync(join('docs', name), 'utf8').matchAll(/^```\w*\n([A-Z_]+:.*?)^```/gms)])
  .map(([, text]) => ({
    'agents/a.agent.abl': /^(AGENT|SUPERVISOR):/.test(text) ? text : `AGENT: A\nGOAL: "Help"\n${text}`,
    'locales/es/_shared.json':
      '{\n  "ask_need": "¿Qué necesita, {{name}}?",\n  "menu": { "title": "Menú" }\n}\n',
  }));

const projects = [
  ...['examples', process.env.HANDBACK_CORPUS].filter(Boolean).flatMap((root) =>
    readdirSync(root, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => sourcesIn(join(root, name))),
  ),
  ...samples,
];

const linesOf = (text) => text.split(/\r\n|\r|\n/);
const allLines = [...new Set(projects.flatMap(Object.values).flatMap(linesOf))];
const SCRAPS = [
  ...'"\'“”:-#|>{}[](),.=*&!?\\\t\r\n \0\u00a0\u2028\ufeffé😀',
  ...[
    '{{',
    '}}',
    '{{#each ',
    '{{/if}}',
    ': |',
    '->',
    ' AND ',
    ' NOT ',
    '- ',
    '\n  ',
    '\r\n',
    '1e999',
    '-1',
    'null',
  ],
  ...['__proto__', 'constructor', 'toString', 'COMPLETE', 'ELSE:', 'TEMPLATE(', '${', '&a ', '*a'],
];

const place = fc.nat(1e6);
const edit = fc.oneof(
  fc.tuple(fc.constantFrom('insert', 'word', 'value'), place, fc.constantFrom(...SCRAPS)),
  fc.tuple(fc.constant('flood'), place, fc.constantFrom(...SCRAPS, 'a', 'a.', 'a + ', '0')),
  fc.tuple(fc.constant('insert'), place, fc.string({ unit: 'grapheme', maxLength: 4 })),
  fc.tuple(fc.constantFrom('cut', 'truncate', 'drop', 'double', 'indent'), place, fc.nat(12)),
  fc.tuple(fc.constantFrom('splice', 'graft'), place, fc.constantFrom(...allLines)),
);

function mutate(text, [kind, where, what]) {
  const at = where % (text.length + 1);
  const [before, after] = [text.slice(0, at), text.slice(at)];
  const onLine = (change) =>
    text
      .split('\n')
      .flatMap((line, index, lines) => (index === where % lines.length ? change(line) : line))
      .join('\n');
  return {
    insert: () => before + what + after,
    flood: () => before + what.repeat(20_000) + after,
    word: () => before + after.replace(/\b\w+/, () => what),
    value: () => onLine((line) => line.replace(/:.*/, () => `: ${what}`)),
    cut: () => before + after.slice(what),
    truncate: () => before,
    drop: () => onLine(() => []),
    double: () => onLine((line) => [line, line]),
    indent: () => onLine((line) => ' '.repeat(what) + line.trimStart()),
    splice: () => onLine((line) => [line, what]),
    graft: () => onLine((line) => [line, /^\s*/.exec(line)[0] + what.trim()]),
  }[kind]();
}

function isInside(sources, { file, line, column, length }) {
  const text = linesOf(sources[file] ?? '')[line - 1];
  // A mistake at the end of a line is marked just past its last character.
  return text !== undefined && column >= 1 && length >= 0 && column + length <= text.length + 2;
}

it(
  'reads any mutated source without throwing or hanging, and points inside the file',
  async () => {
    const mutated = fc.tuple(
      fc.nat(projects.length - 1),
      fc.nat(50),
      fc.array(edit, { minLength: 1, maxLength: 5 }),
    );
    await fc.assert(
      fc.property(mutated, ([project, file, edits]) => {
        const files = Object.keys(projects[project]);
        const name = files[file % files.length];
        const sources = { ...projects[project], [name]: edits.reduce(mutate, projects[project][name]) };
        const run = () => {
          const { program, diagnostics } = checkProject(sources, { strict: true });
          graphOf(program);
          return diagnostics;
        };
        // Only a script can be stopped in the middle of a loop.
        const diagnostics = runInNewContext('run()', { run }, { timeout: HANG });
        const astray = diagnostics.filter(
          ({ code, range }) => code !== 'NO_AGENTS' && !(range.file in sources && isInside(sources, range)),
        );
        expect(astray.slice(0, 1)).toEqual([]);
        expect(diagnostics.filter(({ hint }) => !hint).slice(0, 1)).toEqual([]);
      }),
      seconds
        ? { numRuns: Infinity, plugins: [fc.interruptAfterTimeLimit(seconds * 1000)] }
        : { seed: 8, numRuns: 300 },
    );
  },
  (seconds + 120) * 1000,
);
