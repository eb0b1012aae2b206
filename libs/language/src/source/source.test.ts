import { dedent } from '@handback/testing';
import { checkProject } from '../check';

const read = (text) => checkProject({ 'agents/a.agent.abl': dedent(text) });
const codesOf = (text) => read(text).diagnostics.map(({ code }) => code);
const agentOf = (text) => [...read(text).program.agents.values()][0];
const scopeOf = (values) => ({ read: ([name]) => values[name] });
const HEAD = 'AGENT: Desk\nGOAL: "Help"\n';
const CHILD =
  'AGENT: Seats\nGOAL: "Seat"\nGATHER:\n  seat:\n    prompt: "Seat?"\nCOMPLETE:\n  - WHEN: seat IS SET\n';

const FULL = `SUPERVISOR: Desk
# Sections come in any order.
HANDOFF:
  - TO: Seats

    WHEN: zone == "a # b"   # a comment
    EXPECT_RETURN: true
    PASS: [zone]
    ON_RETURN:
      MAP:
        seat: chosen
      set:
        zone = "b"
        tries: 1
GOAL: Seat people: quickly
MEMORY:
  Session:
    - chosen
    // a comment
    - tries
      TYPE: number
GATHER:
  zone:
    PROMPT: "Zone: {{tries}} # left"
${CHILD}`;

const summaryOf = (text) => {
  const { program, diagnostics } = checkProject({ 'agents/a.agent.abl': text });
  const { supervisor, identity, routes, memory, fields } = program.agents.get('Desk');
  const [{ when, pass, onReturn }] = routes;
  return {
    diagnostics,
    entry: program.entry,
    supervisor,
    goal: identity.goal,
    route: [
      when.source,
      pass[0].text,
      onReturn.map[0].right.text,
      ...onReturn.set.map(({ target }) => target.text),
    ],
    memory: memory.session.map(({ name, type }) => [name.text, type]),
    prompt: fields[0].prompt.source,
  };
};

it('reads sections in any order, with comments, blank lines, either case of key, and both forms of assignment', () => {
  expect(summaryOf(FULL)).toEqual({
    diagnostics: [],
    entry: 'Desk',
    supervisor: true,
    goal: 'Seat people: quickly',
    route: ['zone == "a # b"', 'zone', 'chosen', 'zone', 'tries'],
    memory: [
      ['chosen', undefined],
      ['tries', 'number'],
    ],
    prompt: 'Zone: {{tries}} # left',
  });
});

it.each([
  ['CRLF', FULL.replaceAll('\n', '\r\n')],
  ['a BOM', `\ufeff${FULL}`],
  ['tabs', FULL.replace(/^( {2})+/gm, (indent) => '\t'.repeat(indent.length / 2))],
  ['four spaces a level', FULL.replace(/^ +/gm, '$&$&').replaceAll('- ', '-   ')],
  ['trailing spaces', FULL.replaceAll('\n', '  \n')],
])('reads a file with %s the same', (_, text) => expect(summaryOf(text)).toEqual(summaryOf(FULL)));

it('takes a name and a goal as a whole agent', () => {
  expect(codesOf(HEAD)).toEqual([]);
  expect(codesOf('AGENT: Desk')).toEqual(['MISSING_GOAL']);
});

it('needs the first keyword to say what the document is', () => {
  expect(codesOf('GOAL: "Help"\nAGENT: Desk')).toEqual(['MISSING_AGENT_HEADER']);
});

it.each(['MODE: scripted', 'MODEL: big', 'Gather:', 'HANDOF:'])('refuses the section %s', (line) => {
  expect(codesOf(HEAD + line)).toEqual(['UNKNOWN_SECTION']);
});

it("needs an agent's name to be plain, unique, and spelt in the same case by routes", () => {
  expect(codesOf('AGENT: front-desk\nGOAL: "Help"')).toEqual(['INVALID_AGENT_NAME']);
  expect(codesOf(HEAD + HEAD)).toEqual(['DUPLICATE_AGENT']);
  expect(codesOf(`SUPERVISOR: Desk\nGOAL: "Help"\nHANDOFF:\n  - TO: seats\n${CHILD}`)).toEqual([
    'INVALID_HANDOFF_TARGET',
  ]);
});

it('checks the files of a project together, and starts with the agent that nothing targets', () => {
  const { program, diagnostics } = checkProject({
    'agents/a.agent.abl': CHILD,
    'agents/b.agent.abl': `${HEAD}HANDOFF:\n  - TO: Seats\n    RETURN: true\n    ON_RETURN:\n      map: {row: row}`,
  });
  expect(program.entry).toBe('Desk');
  expect(diagnostics.map(({ code }) => code)).toContain('UNKNOWN_HANDOFF_RETURN_FIELD');
});

it('reads True and yes as true with a warning, and refuses any other word', () => {
  const field = (word) => `${HEAD}GATHER:\n  a:\n    transient: ${word}`;
  expect(agentOf(field('yes')).fields[0].transient).toBe(true);
  expect(codesOf(field('True'))).toContain('NOT_PORTABLE');
  expect(codesOf(field('maybe'))).toContain('INVALID_BOOLEAN');
});

it('reads a list inline or as dashes, and a block with its line breaks', () => {
  expect(agentOf(`${HEAD}LIMITATIONS: [a, "b, c"]`).identity.limitations).toEqual(['a', 'b, c']);
  expect(agentOf(`${HEAD}LIMITATIONS:\n  - a\n  - "b, c"`).identity.limitations).toEqual(['a', 'b, c']);
  expect(agentOf(`${HEAD}PERSONA: |\n  One\n    # two`).identity.persona).toBe('One\n  # two');
});

it.each(['>\n      a == 1 // first', 'a == 1 // first'])(
  'ends a // comment with its line in a condition that goes on',
  (start) => {
    const [{ when }] = agentOf(`${HEAD}COMPLETE:\n  - WHEN: ${start}\n      AND b == 2`).completions;
    expect(when.evaluate(scopeOf({ a: 1, b: 3 }))).toBe(false);
    expect(when.evaluate(scopeOf({ a: 1, b: 2 }))).toBe(true);
  },
);

it('refuses plain words as the condition of COMPLETE', () => {
  expect(codesOf(`${HEAD}COMPLETE:\n  - WHEN: "the customer is happy"`)).toEqual([
    'PLAIN_ENGLISH_COMPLETE_WHEN',
  ]);
});

it('takes only names in a map', () => {
  expect(codesOf(FULL.replace('seat: chosen', 'seat: chosen + 1'))).toContain('INVALID_NAME');
});

it('resolves TEMPLATE(name) to the DEFAULT of a template of the same agent', () => {
  const uses = 'COMPLETE:\n  - WHEN: true\n    RESPOND: TEMPLATE(bye)\n';
  const text = `${HEAD}${uses}TEMPLATES:\n  bye:\n    DEFAULT: "Bye {{name}}"\n    MARKDOWN: "**Bye**"\n`;
  expect(agentOf(text).completions[0].respond.render(scopeOf({ name: 'you' }))).toBe('Bye you');
  expect(codesOf(text)).toEqual(['UNKNOWN_VARIABLE', 'NOT_RUN']);
  expect(codesOf(`${text}AGENT: Other\nGOAL: "Help"\n${uses}`)).toContain('UNKNOWN_TEMPLATE');
});

it.each([
  'ON_START:\n  SET: a = b\n    c, name = d e f g',
  'HOOKS:\n  before_turn: |\n    first, CALL: no such tool',
  'MEMORY: session: a b\n  TYPE: number\n  INITIAL: 0',
])('points inside a line when a list runs over several: %j', (body) => {
  const lines = (HEAD + body).split('\n');
  const ranges = read(HEAD + body).diagnostics.map(({ range }) => range);
  expect(ranges).not.toEqual([]);
  for (const { line, column, length } of ranges)
    expect(column + length - 1).toBeLessThanOrEqual(lines[line - 1].length);
});
