import { dedent } from '@handback/testing';
import { checkProject } from '../check';
import { modelSchemaOf, writes } from './tool';

function read(tools, files = {}, rest = '') {
  const source = `AGENT: A\nGOAL: "g"\nTOOLS:\n${dedent(tools).replace(/^/gm, '  ')}\n${rest}`;
  const { program, diagnostics } = checkProject({ 'agents/a.agent.abl': source, ...files });
  return { tools: program.agents.get('A')!.tools, codes: diagnostics.map(({ code }) => code) };
}

const get = (...lines) =>
  ['t(id: string)', 'type: http', 'method: GET', 'endpoint: "https://a.example/{id}"', ...lines].join('\n  ');

describe('a signature', () => {
  it.each([
    ['on one line', 'find(code: string, n?: number) -> {state: string}\n  description: "Find it"'],
    [
      'with the arrow on the next line',
      'find(code: string, n?: number)\n  -> {state: string}\n  description: "Find it"',
    ],
    [
      'over several lines',
      'find(\n  code: string,\n  n?: number\n) -> {\n  state: string\n}\n  description: "Find it"',
    ],
    [
      'as keys',
      'find:\n  description: "Find it"\n  params:\n    code: string\n    n?: number\n  returns: {state: string}',
    ],
    [
      'as an exported item',
      '- name: find\n  description: Find it\n  parameters:\n    - name: code\n      type: string\n    - name: n\n      type: number\n      required: false\n  returns:\n    type: object\n    fields:\n      state: string',
    ],
  ])('reads the same %s', (_, source) => {
    const { tools, codes } = read(source);
    const tool = tools.get('find')!;
    expect(modelSchemaOf(tool)).toEqual({
      type: 'object',
      properties: { code: { type: 'string' }, n: { type: 'number' } },
      required: ['code'],
    });
    expect(tool).toMatchObject({
      description: 'Find it',
      returns: { properties: { state: { type: 'string' } } },
    });
    expect(codes).toEqual(['SIDE_EFFECT_TOOL_WITHOUT_CONFIRMATION', 'TOOL_NOT_BOUND']);
  });

  it('takes nested types, and leaves capitalised names unchecked', () => {
    const { tools } = read('t(lines: {sku: string, on?: date}[], who: Customer, size: enum<[s, m]> = s)');
    expect(modelSchemaOf(tools.get('t')!)).toEqual({
      type: 'object',
      properties: {
        lines: {
          type: 'array',
          items: {
            type: 'object',
            properties: { sku: { type: 'string' }, on: { type: 'string', format: 'date' } },
            required: ['sku'],
          },
        },
        who: {},
        size: { type: 'string', enum: ['s', 'm'] },
      },
      required: ['lines', 'who'],
    });
  });

  it('shows a model neither hidden parameters nor those with a source', () => {
    const { tools } = read(
      't(a: string, b: string, c: string)\n  params:\n    b:\n      hidden: true\n    c:\n      source: runtime',
    );
    expect(Object.keys(modelSchemaOf(tools.get('t')!).properties!)).toEqual(['a']);
  });
});

it.each([
  [get(), false],
  [get('side_effects: true'), true],
  [get('hints:', '  side_effects: true'), true],
  [get('effect: state_write'), true],
  [get().replace('GET', 'POST'), true],
  [get('effect: read_only').replace('GET', 'POST'), false],
  ['t()\n  type: mcp\n  server: desk', true],
])('takes a tool to write unless it says otherwise or uses a safe method (%#)', (source, expected) =>
  expect(writes(read(source).tools.get('t')!)).toBe(expected),
);

describe('a tools file', () => {
  const library = (host) =>
    `TOOLS:\n  timeout: 500\n  t(id: string)\n    description: "Theirs"\n    confirm: never\n    type: http\n    method: GET\n    endpoint: "https://${host}/"\n  other()`;
  const files = {
    'tools/t.tools.abl': library('project.example'),
    'agents/own/t.tools.abl': library('imported.example'),
  };
  const hostOf = (source) =>
    JSON.stringify(read(source, files).tools.get('t')!.binding).match(/(\w+)\.example/)![1];

  it("yields to an import, which yields to the agent's own binding", () => {
    const imported = 'file: "./own/t.tools.abl" [t]\n';
    expect(['t(id: string)', imported, imported + get()].map(hostOf)).toEqual(['project', 'imported', 'a']);
  });

  it("gives its defaults, and yields to the agent's description and confirm", () =>
    expect(
      read('t(id: string)\n  description: "Mine"\n  confirm: always', files).tools.get('t'),
    ).toMatchObject({ timeout: 500, description: 'Mine', confirm: 'always' }));

  it('is imported whole when no list is given', () =>
    expect([...read('file: "../tools/t.tools.abl"', files).tools.keys()]).toEqual(['t', 'other']));
});

it.each([
  ['INVALID_TOOL_SIGNATURE', 't(id: string -> object'],
  ['INVALID_TOOL_TYPE', get().replace('string', 'strng')],
  ['DUPLICATE_TOOL', `${get()}\n${get()}`],
  ['UNKNOWN_TOOLS_FILE', 'file: "nowhere.tools.abl"'],
  ['INVALID_TIMEOUT_SYNTAX', get('timeout: 30s')],
  ['INVALID_TIMEOUT_SYNTAX', get('timeout: 120001')],
  ['UNKNOWN_TOOL_PARAMETER', get().replace('{id}', '{ID}')],
  ['TOOL_HOST_FROM_CONVERSATION', get().replace('example/', 'example')],
  ['TOOL_BASE_URL_MISSING', get().replace('https://a.example', '')],
  ['SIDE_EFFECT_TOOL_WITHOUT_CONFIRMATION', get('side_effects: true')],
  ['UNKNOWN_CONFIRM_VALUE', get('confirm: alwys')],
  ['TOOL_CONFIRMATION_PHRASE_NOT_ACTION', get('confirm: always', 'description: "Refunds the order"')],
  ['PLAINTEXT_HTTP_HEADER_SECRET', get('headers:', '  Authorization: "Bearer abc"')],
  ['HTTP_TOOL_INVALID_IDEMPOTENCY_HEADER', get('idempotency_header: Cookie')],
  [
    'TOOL_PARAM_CONTEXT_KEY_NOT_READABLE',
    get('params:', '  id:', '    source: expr', '    value: context.order'),
  ],
  ['UNKNOWN_AUTH_PROFILE', get('auth: bearer')],
  ['UNKNOWN_MCP_SERVER', 't()\n  type: mcp\n  server: desk\n  confirm: never'],
  ['NOT_RUN', get('model_context:', '  fields: [a]')],
  ['UNKNOWN_KEY', get('retyr: 2')],
])('reports %s (%#)', (code, source) => expect(read(source).codes).toEqual([code]));

it.each([
  ['UNKNOWN_TOOL', 'tt(id: "1")'],
  ['UNKNOWN_TOOL_PARAMETER', 't(di: "1")'],
  ['CALL_WITH_REQUIRED_PARAM_EMPTY', 't(id: "")'],
  ['CALL_WITH_REQUIRED_PARAM_EMPTY', 't'],
])('reports %s for the call %s', (code, call) =>
  expect(
    read(get(), {}, `FLOW:\n  go:\n    REASONING: false\n    CALL: ${call}\n    THEN: COMPLETE`).codes,
  ).toEqual([code]),
);
