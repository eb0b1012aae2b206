import { checkProject } from '../check';

const project = (route, parent = '', settings = '') => ({
  'handback.yaml': settings,
  'agents/a.agent.abl': `SUPERVISOR: Desk
GOAL: "Route"
INTENTS:
  post: "Wants to post a parcel."
MEMORY:
  session:
    - kilos
      INITIAL: 0
  persistent:
    - PATH: workflow.rate
      SCOPE: execution_tree
      ACCESS: read
HANDOFF:
  - TO: Scales
    WHEN: intent.category == "post"
    ${route}
${parent}`,
  'agents/b.agent.abl': `AGENT: Scales
GOAL: "Weigh"
GATHER:
  weight:
    prompt: "How heavy?"
  passcode:
    prompt: "Your passcode?"
    sensitive: true
COMPLETE:
  - WHEN: weight IS SET AND passcode IS SET
    SET: band = 1
`,
});

const onReturn = (...lines) =>
  ['RETURN: true', 'ON_RETURN:', ...lines.map((line) => `  ${line}`)].join('\n    ');
const MAPPED = onReturn('map: {weight: kilos}');
const found = (sources) => checkProject(sources).diagnostics.filter(({ code }) => code !== 'W801');
const codes = (sources) => found(sources).map(({ severity, code }) => `${severity} ${code}`);
const edited = (from, to) => {
  const sources = project(MAPPED);
  return { ...sources, 'agents/a.agent.abl': sources['agents/a.agent.abl'].replace(from, to) };
};

it('finds nothing wrong with a mapped return', () => {
  expect(checkProject(project(MAPPED)).diagnostics).toEqual([]);
});

it.each([
  [
    'a map source that the child never sets',
    onReturn('map: {height: kilos}'),
    'error UNKNOWN_HANDOFF_RETURN_FIELD',
  ],
  ['a map onto an identifier', onReturn('map: {weight: user_id}'), 'error IMMUTABLE_SYSTEM_IDENTIFIER'],
  [
    'a set beneath an identifier',
    onReturn('map: {}', 'set:', '  session_id.x = 1'),
    'error IMMUTABLE_SYSTEM_IDENTIFIER',
  ],
  [
    'a clear of an identifier',
    onReturn('map: {}', 'clear: [tenant_id]'),
    'error IMMUTABLE_SYSTEM_IDENTIFIER',
  ],
  ['a reserved target', onReturn('map: {weight: intent}'), 'error RESERVED_VARIABLE_NAME'],
  [
    'a target that starts with an underscore',
    onReturn('map: {weight: _kilos}'),
    'error RESERVED_VARIABLE_NAME',
  ],
  ['an unsafe target', onReturn('map: {weight: kilos.constructor}'), 'error RESERVED_VARIABLE_NAME'],
  ['a read-only target', onReturn('map: {weight: workflow.rate}'), 'warning READ_ONLY_TARGET'],
  ['an undeclared target', onReturn('map: {band: kilo}'), 'warning UNDECLARED_RETURN_TARGET'],
  ['an unknown handler', onReturn('map: {}', 'handler: thanks'), 'error UNKNOWN_RETURN_HANDLER'],
  [
    'an unknown action',
    onReturn('map: {}', 'action: restart'),
    'warning UNSUPPORTED_HANDOFF_ON_RETURN_ACTION',
  ],
  ['ON_RETURN on a one-way route', 'ON_RETURN: continue', 'warning HANDOFF_ON_RETURN_WITHOUT_RETURN'],
  ['RETURN_TIMEOUT on a one-way route', 'RETURN_TIMEOUT: 5m', 'warning RETURN_TIMEOUT_WITHOUT_RETURN'],
  ['TIMEOUT on a local route', 'TIMEOUT: 5m', 'warning HANDOFF_TIMEOUT_IGNORED'],
  ['summary_only with no summary', 'HISTORY: summary_only', 'warning HANDOFF_SUMMARY_ONLY_WITHOUT_SUMMARY'],
  ['a mistyped HISTORY', 'HISTORY: non', 'error E330'],
  ['last_n with no count', 'HISTORY: last_n', 'error E331'],
  ['bare text under ON_FAILURE', 'ON_FAILURE: "Sorry"', 'error INVALID_HANDOFF_FAILURE_ACTION'],
])('reports %s', (_, route, expected) => {
  expect(codes(project(route))).toEqual([expected]);
});

it('refuses a handler with both RESPOND and RESUME_INTENT', () => {
  const handlers = 'RETURN_HANDLERS:\n  thanks:\n    RESPOND: "Thanks"\n    RESUME_INTENT: true';
  expect(codes(project(MAPPED, handlers))).toEqual(['error HANDOFF_ON_RETURN_ACTION_AND_HANDLER']);
});

it('refuses a plain SET of an identifier', () => {
  expect(codes(project(MAPPED, 'COMPLETE:\n  - WHEN: kilos > 0\n    SET: project_id = 1'))).toEqual([
    'error IMMUTABLE_SYSTEM_IDENTIFIER',
  ]);
});

it("lets a child's key have any name, since only the target counts", () => {
  const sources = project(onReturn('map: {user_id: kilos}'));
  sources['agents/b.agent.abl'] = sources['agents/b.agent.abl'].replaceAll('weight', 'user_id');
  expect(codes(sources)).toEqual(['warning SYSTEM_IDENTIFIER_SHADOW']);
});

it('points at an unknown target, and names the nearest agent', () => {
  expect(found(edited('TO: Scales', 'TO: Scale'))).toContainEqual(
    expect.objectContaining({
      code: 'INVALID_HANDOFF_TARGET',
      range: { file: 'agents/a.agent.abl', line: 14, column: 9, length: 5 },
      hint: 'Did you mean "Scales"?',
    }),
  );
});

it('warns of a condition on an intent that is not declared', () => {
  expect(codes(edited('== "post"', '== "posts"'))).toEqual(['warning UNDECLARED_INTENT_CATEGORY']);
});

it('warns of a declared variable that nothing sets', () => {
  expect(checkProject(edited('- kilos', '- stamp\n    - kilos')).diagnostics).toMatchObject([
    { code: 'W801' },
  ]);
});

describe('a returnable route with no map', () => {
  it('has the values that it will return named, which leaves out sensitive ones', () => {
    expect(found(project('RETURN: true'))).toMatchObject([
      {
        severity: 'warning',
        code: 'UNMAPPED_RETURN',
        message: 'With no map, Scales returns weight to Desk.',
      },
    ]);
  });

  it('is not remarked on under unmapped_returns: none', () => {
    expect(codes(project('RETURN: true', '', 'unmapped_returns: none'))).toEqual([]);
  });

  it('is refused when a value would return under a reserved name', () => {
    const sources = project('RETURN: true');
    sources['agents/b.agent.abl'] = sources['agents/b.agent.abl'].replaceAll('weight', 'user_id');
    expect(codes(sources)).toContain('error IMMUTABLE_SYSTEM_IDENTIFIER');
  });
});
