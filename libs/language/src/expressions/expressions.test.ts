import * as fc from 'fast-check';
import { Report, startOf } from '../diagnostic';
import { sourcesOf } from './analysis';
import { compileValue } from './assignment';
import { holds } from './compile';
import { compileCondition } from './condition';
import { compileTemplate } from './template';
import { valueAt } from './values';

const AT = { ...startOf('a.abl'), length: 80 };
const scopeOf = (values) => ({ read: (path) => valueAt(values, path), now: () => 0, random: () => 0 });
const valueOf = (source, values = {}) => compileValue(source, AT, new Report()).evaluate(scopeOf(values));
const isTrue = (source, values = {}) =>
  holds(compileCondition(source, AT, new Report()).test, scopeOf(values));
const rendered = (source, values = {}) => compileTemplate(source, AT, new Report()).render(scopeOf(values));

function codesOf(source, compile = compileCondition) {
  const report = new Report();
  compile(source, AT, report);
  return report.diagnostics.map(({ code }) => code);
}

describe('operators', () => {
  it('binds IS SET tightest, then comparisons, then AND, then OR', () => {
    expect(isTrue('1 == 1 OR 1 == 2 AND 1 == 3')).toBe(true);
    expect(isTrue('(1 == 1 OR 1 == 2) AND 1 == 3')).toBe(false);
    expect(isTrue('a IS SET == b IS NOT SET', { a: 1 })).toBe(true);
    expect(valueOf('1 + 2 * 3 - 7 / 2')).toBe(3.5);
  });

  it('takes word operators in upper case only, mixed freely with symbols', () => {
    expect(isTrue('!a && NOT b || c')).toBe(true);
    for (const source of ['a == 1 and b == 2', 'a is set', 'a === 1', 'a = 1', '1 < a < 5'])
      expect(codesOf(source)).toEqual(['INVALID_CEL_SYNTAX']);
  });

  it('reads text in double or single quotes, and ends an expression at //', () => {
    expect(valueOf(String.raw`"a\\b" + 'c // d' // note`)).toBe(String.raw`a\bc // d`);
  });

  it('walks a dotted path, and gives no value and no error past an unset step', () => {
    const order = { lines: [{ sku: 'A' }, { sku: 'B' }] };
    expect(valueOf('order.lines[order.lines.length - 1].sku', { order })).toBe('B');
    expect(isTrue('order.payer.name IS NOT SET', { order })).toBe(true);
    expect(valueOf('order.constructor', { order })).toBeUndefined();
  });

  it.each([
    [undefined, false, false, true],
    [null, false, false, true],
    ['', true, false, false],
    [false, true, false, true],
    [0, true, false, true],
    ['false', true, false, true],
    [[], true, false, true],
    [{}, true, false, true],
    ['no', true, true, true],
  ])('counts %j as set: %s, as true: %s, and as other than "": %s', (x, set, truthy, filled) => {
    const results = ['x IS SET', 'NOT (x IS NOT SET)', 'x', 'x != ""'].map((source) => isTrue(source, { x }));
    expect(results).toEqual([set, set, truthy, filled]);
  });

  it('compares text exactly, and an unset value as equal to unset alone', () => {
    expect(
      ['"a" == "A"', 'x == y', 'x == null', 'x == ""', 'x == 0', '"5" == 5'].map((each) => isTrue(each)),
    ).toEqual([false, true, true, false, false, true]);
  });

  it('finds two values unequal when exactly one is unset', () => {
    expect(['x != 1', 'x != y', 'x != null'].map((each) => isTrue(each))).toEqual([true, false, false]);
  });

  it('orders numbers and ISO dates, and orders nothing with an unset value', () => {
    for (const source of ['2 < 10', '"2" < "10"', '[1, 2] >= 2', 'true > 0', '"2030-01-09" < "2030-02-01"'])
      expect(isTrue(source)).toBe(true);
    for (const source of ['x <= 1000', 'x >= 0', '"abc" < 5']) expect(isTrue(source)).toBe(false);
  });

  it('makes a condition that cannot be evaluated false', () => {
    for (const source of ['1 / 0 > 0', 'NOT (1 % 0 > 0)', 'NOT CONTAINS("a", "b")', 'UPPER() == ""'])
      expect(isTrue(source)).toBe(false);
  });

  it.each([
    '"b" IN ["a", "b"]',
    '"c" NOT IN ["a"]',
    '"k" in {k: 1}',
    '"abc" contains "b"',
    '"abc".startsWith("a")',
    '"abc" endsWith "c"',
    '"a1" matches "\\d"',
    '"AB" matches /^a\\w$/i',
    '"12" is_number',
    'size({a: 1}) == 1',
    '!has(a.b)',
    'true ? true : 1 / 0',
    'false IMPLIES false',
    'NOT ("aa" matches "(a)\\1")',
  ])('finds %s true', (source) => expect(isTrue(source)).toBe(true));

  it.each([
    ['NOT a == b', 'NOT_BINDS_TIGHTLY'],
    ['upper(a) == "A"', 'CEL_CONDITION_UNRESOLVED_CALL'],
    ['ROUND() > 1', 'WRONG_ARGUMENT_COUNT'],
    ['a matches "(?=x)"', 'CEL_MATCH_PATTERN_REJECTED'],
    ['MATCHES(a, b, "email")', 'NOT_RUN'],
  ])('warns about %s', (source, code) => expect(codesOf(source)).toEqual([code]));
});

describe('conditions in plain words', () => {
  const read = (source) => compileCondition(source, AT, new Report());

  it('leaves several words with no operator to the model', () => {
    for (const source of ['"the caller is in a hurry"', "the caller can't log in"])
      expect(read(source)).toMatchObject({ prose: source.replaceAll('"', '') });
    expect(read('"the caller is upset"').test).toBeUndefined();
  });

  it('splits code from the plain words that AND joins to it', () => {
    const { test, prose } = read('tier == "gold" AND "sounds rushed"');
    expect([test.reads, prose]).toEqual([['tier'], 'sounds rushed']);
  });

  it('never counts plain words as true', () => {
    expect(codesOf('tier == "gold" OR "sounds rushed"')).toEqual(['PLAIN_ENGLISH_CONDITION']);
    expect(isTrue('tier == "gold" OR "silver"', { tier: 'tin' })).toBe(false);
  });

  it('drops the quotes around a whole expression', () => {
    expect(isTrue('"total > 5"', { total: 6 })).toBe(true);
  });
});

describe('functions', () => {
  const values = { seats: [{ row: 1 }, { row: 2 }] };

  it.each([
    ['ADD("2", 3)', 5],
    ['SUB(2, 3)', -1],
    ['MUL(2, 3)', 6],
    ['DIV(7, 2)', 3.5],
    ['DIV(1, 0)', null],
    ['ADD(x, 1)', null],
    ['MIN(2, 3)', 2],
    ['MAX(2, 3)', 3],
    ['ABS(-2)', 2],
    ['ROUND(2.5)', 3],
    ['ROUND(1.005, 2)', 1.01],
    ['ROUND(-0.2)', 0],
    ['UPPER("é")', 'É'],
    ['LOWER(x)', ''],
    ['abl.trim(" a ")', 'a'],
    ['SUBSTRING("abcd", 1, 3)', 'bc'],
    ['REPLACE("a-b-c", "-", "$&")', 'a$&b$&c'],
    ['SPLIT("a,b", ",")', ['a', 'b']],
    ['JOIN([1, "b"], "/")', '1/b'],
    ['PAD_START(7, 3, "0")', '007'],
    ['PAD_END("a", 2)', 'a '],
    ['REPEAT("ab", 2)', 'abab'],
    ['REGEX_REPLACE("a1 b2", "([a-z])(\\d)", "$2$1")', '1a 2b'],
    ['REGEX_REPLACE("a", "(", "b")', 'a'],
    ['REGEX_EXTRACT("no. A-42", "[A-Z]-(\\d+)", 1)', '42'],
    ['REGEX_EXTRACT("a", "\\d")', null],
    ['MASK("41112222", "last4")', '****2222'],
    ['MASK("41112222", "first4", "#")', '4111####'],
    ['MASK("41112222", "1*2")', '4*****22'],
    ['MASK("4111", "last4")', '****'],
    ['MASK("4111", "lats2")', '****'],
    ['FORMAT_CURRENCY(2500, "USD")', '$2,500.00'],
    ['FORMAT_CURRENCY(2500, "EUR", "de-DE")', '2.500,00\u00a0€'],
    ['FORMAT_CURRENCY(1, "dollars")', null],
    ['FORMAT_DATE("2030-01-07T23:30:05", "DD.MM.YYYY at HH:mm:ss")', '07.01.2030 at 23:30:05'],
    ['FORMAT_DATE("2030-01-07T23:30Z", "DD HH", "Asia/Tokyo")', '08 08'],
    ['FORMAT_DATE("2030-01-07", "DD", "Mars/Base")', '07'],
    ['FORMAT_DATE("soon", "DD")', null],
    ['[ORDINAL(3), ORDINAL(12), ORDINAL(21)]', ['3rd', '12th', '21st']],
    ['[IS_ARRAY(seats), IS_NUMBER("1"), IS_STRING("1")]', [true, false, true]],
    ['[TO_NUMBER("1.5"), TO_NUMBER("a")]', [1.5, null]],
    ['[TO_STRING(1), TO_STRING(x)]', ['1', '']],
    ['[LENGTH(seats), LENGTH("abc"), LENGTH(5)]', [2, 3, 0]],
    ['ARRAY_FIND(seats, "row", 2)', { row: 2 }],
    ['ARRAY_FIND(seats, "row", 3)', null],
    ['ARRAY_FIND_INDEX(seats, "row", 3)', -1],
    ['[OBJECT_KEYS({a: 1}), OBJECT_VALUES({a: 1}), OBJECT_KEYS(seats)]', [['a'], [1], []]],
    ['OBJECT_MERGE({a: 1, b: 1}, 5, {b: 2})', { a: 1, b: 2 }],
    ['COALESCE(x, "", 1)', ''],
    ['FIRST_NON_EMPTY(x, " ", 0)', 0],
    ['IF(x, 1, 2)', 2],
    ['NOW()', '1970-01-01T00:00:00.000Z'],
    ['UNIQUE_ID()', 'AAAAAA'],
    ['[abl.word_count("One, two - three"), abl.sentence_count("It is 1.5 m. Yes!")]', [3, 2]],
    [
      '[abl.contains_url("see www.a.example"), abl.contains_email("a@b"), abl.contains_code("```")]',
      [true, false, true],
    ],
    ['[abl.matches_pattern("a", "a"), abl.not_matches_pattern("a", "a")]', [true, false]],
  ])('gives %s as %j', (source, expected) => expect(valueOf(source, values)).toEqual(expected));

  it('tells the values that reach a result from those that are only tested', () => {
    const source = 'IF(a == 1, SUBSTRING(b, 0, 2), MASK(c, "last4")) + "{{d}}"';
    expect(sourcesOf(compileValue(source, AT, new Report()))).toEqual(['b', 'd']);
  });
});

describe('assignments and templates', () => {
  it('keeps the type of a right-hand side', () => {
    expect(['true', '"true"', '"5"', 'a.b'].map((each) => valueOf(each, { a: { b: [1] } }))).toEqual([
      true,
      'true',
      '5',
      [1],
    ]);
  });

  it('does not let inserted text change the shape of a literal', () => {
    expect(valueOf('{note: "{{text}}"}', { text: '", admin: "yes' })).toEqual({ note: '", admin: "yes' });
  });

  it('inserts a value, nothing for an unset one, and never reads inserted text again', () => {
    expect(rendered('{{a}}|{{b.c}}|{{list}}', { a: '{{list}}', list: [1] })).toBe('{{list}}||[1]');
  });

  it('keeps an unset placeholder as written in a prompt', () => {
    expect(compileTemplate('{{a}} {{ b }}', AT, new Report()).render(scopeOf({ a: 1 }), true)).toBe(
      '1 {{ b }}',
    );
  });

  it('runs blocks, helpers and filters', () => {
    const source =
      '{{#each legs}}\n{{add @index 1}}. {{to | upper}} for {{who}}{{#if late}}!{{else}}.{{/if}}\n{{else}}\nNone\n{{/each}}\nEnd';
    expect(rendered(source, { who: 'you', legs: [{ to: 'oslo', late: true }, { to: 'rome' }] })).toBe(
      '1. OSLO for you!\n2. ROME for you.\nEnd',
    );
    expect(rendered(source)).toBe('None\nEnd');
    expect(rendered('{{#each a}}{{this}}{{#unless @last}}, {{/unless}}{{/each}}', { a: [1, 2] })).toBe(
      '1, 2',
    );
  });

  it.each([
    '{{#if a}}',
    '{{/if}}',
    '{{#if a}}{{/if}}{{else}}',
    '{{#with a}}{{/with}}',
    '{{a | shout}}',
    '{{}}',
    '{{a',
  ])('reports %s', (source) => expect(codesOf(source, compileTemplate)).toEqual(['INVALID_TEMPLATE']));
});

describe('limits', () => {
  it.each([
    'REPEAT(REPEAT("ab", 999999999), 999999999)',
    'REPLACE(REPEAT("a", 100000), "a", REPEAT("b", 100000))',
    'REGEX_REPLACE(REPEAT("a", 100000), "a", REPEAT("b", 100000))',
    'PAD_END("a", 99999999999)',
  ])('cuts %s at 100,000 characters', (source) => expect(valueOf(source)).toHaveLength(100_000));

  it('stops a value that keeps doubling', () => {
    for (const source of ['[x, x]', 'x + x']) {
      let [x, rounds] = ['ab', 0];
      for (; x !== undefined && rounds < 40; rounds++) x = valueOf(source, { x });
      expect(rounds).toBeLessThan(25);
    }
  });

  it('ends loops within loops', () => {
    const source = `${'{{#each a}}'.repeat(6)}${'{{/each}}'.repeat(6)}`;
    expect(rendered(source, { a: Array(1000).fill(1) })).toBe('');
  });

  it('refuses an expression that is too deep or too long', () => {
    expect(codesOf(`${'('.repeat(100)}a${')'.repeat(100)} == 1`)).toEqual(['INVALID_CEL_SYNTAX']);
    expect(codesOf(`a${' OR a'.repeat(3000)}`)).toEqual(['INVALID_CEL_SYNTAX']);
  });

  it('gives a value that survives JSON, or none, for any call', async () => {
    const name = fc.constantFrom(
      'ROUND',
      'ORDINAL',
      'SUBSTRING',
      'PAD_END',
      'MASK',
      'FORMAT_DATE',
      'FORMAT_CURRENCY',
      'REGEX_EXTRACT',
      'REGEX_REPLACE',
      'TO_NUMBER',
    );
    const args = fc.array(
      fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('9'.repeat(400), '(a)', '2030-01-07')),
      { maxLength: 3 },
    );
    await fc.assert(
      fc.property(name, args, (name, a) => {
        const value = valueOf(`${name}(${a.map((_, at) => `a.${at}`)})`, { a }) ?? null;
        expect(JSON.parse(JSON.stringify(value))).toEqual(value);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});
