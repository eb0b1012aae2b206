import { checkProject } from '../index';
import { dedent, sourcesOf } from '@handback/testing';

const MODEL = 'model: { provider: openai-compatible, name: m, base_url: "http://localhost:1/v1" }';

const SOUND = dedent(`
  SUPERVISOR: Desk
  GOAL: "Route"
  INTENTS:
    post: "Wants to post a parcel."
    track: "Asks where a parcel is."
  MEMORY:
    session:
      - kilos
        TYPE: number
  HANDOFF:
    - TO: Scales
      WHEN: kilos IS NOT SET
      RETURN: true
      ON_RETURN:
        action: resume_intent
        map: {weight: kilos}
    - TO: Counter
      WHEN: intent.category == "post"
      PASS: [kilos]
  AGENT: Scales
  GOAL: "Weigh"
  GATHER:
    weight:
      prompt: "How heavy?"
      type: number
  COMPLETE:
    - WHEN: weight IS SET
  AGENT: Counter
  GOAL: "Post"
  DELEGATE:
    - TO: Rates
      WHEN: kilos IS SET
      INPUT: {load: kilos}
      RETURNS: {price: cost}
      TIMEOUT: 5s
      ON_FAILURE: CONTINUE
  COMPLETE:
    - WHEN: true
      RESPOND: "That is {{cost}}."
  AGENT: Rates
  GOAL: "Price"
  FLOW:
    rate:
      REASONING: false
      ON_RESULT:
        - IF: load > 2
          SET: price = 9
          THEN: done
        - ELSE:
          SET: price = 4
          THEN: done
    done:
      REASONING: false
      THEN: COMPLETE
`);

/** Checks the sound project with each text replaced by the one after it. */
function edited(edits, settings = '') {
  let text = SOUND;
  for (let at = 0; at < edits.length; at += 2) {
    expect(text).toContain(edits[at]);
    text = text.replace(edits[at], edits[at + 1]);
  }
  return checkProject(sourcesOf(text, { settings }), { strict: true }).diagnostics;
}
const codes = (...given) => edited(...given).map(({ code, advice }) => (advice ? `advice ${code}` : code));

const GATE = 'WHEN: kilos IS NOT SET';
const FINISH = 'COMPLETE:\n  - WHEN: weight IS SET\n';
const ONWARD = '  - TO: Counter\n    WHEN: intent.category == "post"\n    PASS: [kilos]\n';
const routes = (...conditions) => [
  ONWARD,
  conditions.map((when) => ONWARD.replace('intent.category == "post"', when)).join(''),
];
const reporting = (...values) => [
  GATE,
  'WHEN: state != "done"',
  'kilos}',
  'kilos, result: state}',
  '- kilos',
  '- state\n    - kilos',
  FINISH,
  `COMPLETE:\n${values.map((value, at) => `  - WHEN: weight > ${9 - at}\n    SET: result = ${value}\n`).join('')}`,
];
const lastStep = (lines) => ['    THEN: COMPLETE', `${lines}\n    THEN: COMPLETE`];

it('has nothing to say of a sound project, even when strict', () => expect(edited([])).toEqual([]));

it('reports broken settings without their echoes', () =>
  expect(codes([ONWARD, ''], `${MODEL}\nretension: 1d`)).toEqual(['INVALID_SETTINGS']));

it('gives advice only when strict', () => {
  const sources = sourcesOf(SOUND.replace('    TIMEOUT: 5s\n', ''));
  expect(checkProject(sources).diagnostics).toEqual([]);
  expect(checkProject(sources, { strict: true }).diagnostics).toHaveLength(1);
});

it.each([
  ['RETURN_CHILD_CANNOT_FINISH', 'a child with no COMPLETE', [FINISH, '']],
  [
    'RETURN_FIELD_NOT_ALWAYS_SET',
    'an entry that needs no field',
    [FINISH, `${FINISH}  - WHEN: input == "skip"\n`],
  ],
  ['RETURN_FIELD_NOT_ALWAYS_SET', 'a branch that sets nothing', ['        SET: price = 4\n', '']],
  [
    'RETURN_FIELD_NOT_ALWAYS_SET',
    'an entry that fires before a later field is asked for',
    ['GATHER:\n', 'GATHER:\n  size:\n    prompt: "Size?"\n', 'WHEN: weight IS SET', 'WHEN: size IS SET'],
  ],
  ['MAPPED_TYPE_MISMATCH', 'text mapped to a number', ['type: number', 'type: string']],
  [
    'MAPPED_TYPE_MISMATCH',
    'a literal returned to another type',
    ['GOAL: "Post"', 'GOAL: "Post"\nMEMORY:\n  session:\n    - cost: boolean'],
  ],
  ['advice RETURN_VALUE_UNUSED', 'a value that nothing reads', ['{{cost}}', 'all']],
  ['RETURN_GATE_NEVER_OPENS', 'a gate on the intent alone', [GATE, 'WHEN: intent.category == "track"']],
  ['RETURN_GATE_NEVER_OPENS', 'a gate in plain words', [GATE, 'WHEN: "the parcel is heavy"']],
  ['RETURN_GATE_NEVER_OPENS', 'a gate that the map keeps shut', [GATE, 'WHEN: kilos IS SET']],
  ['RETURN_GATE_NEVER_OPENS', 'one side of an OR', [GATE, `${GATE} OR intent.category == "track"`]],
  ['RETURN_GATE_NEVER_OPENS', 'a word that the child never sets', reporting('"Done"')],
  [
    'RETURN_GATE_NEVER_OPENS',
    'a set of the wrong value',
    [
      GATE,
      'WHEN: weighed != true',
      'kilos}',
      'kilos}\n      set: {weighed: "yes"}',
      '- kilos',
      '- weighed\n    - kilos',
    ],
  ],
  [
    'ROUTE_SHADOWED',
    'a narrower route',
    routes('intent.category == "post"', 'kilos > 1 AND intent.category == "post"'),
  ],
  [
    'ROUTE_SHADOWED',
    'a member of a list',
    routes('intent.category IN ["post", "track"]', 'intent.category == "track"'),
  ],
  ['ROUTE_SHADOWED', 'a higher bound', routes('kilos > 5', 'kilos >= 20')],
  ['ROUTE_SHADOWED', 'a route after a catch-all', routes('true', '"the parcel is late"')],
  ['DELEGATE_CHILD_NEEDS_INPUT', 'a step that asks', lastStep('    GATHER:\n      - zone: required')],
  ['advice DELEGATE_WITHOUT_TIMEOUT', 'no TIMEOUT', ['    TIMEOUT: 5s\n', '']],
  ['advice DELEGATE_WITHOUT_ON_FAILURE', 'no ON_FAILURE', ['    ON_FAILURE: CONTINUE\n', '']],
  [
    'advice ENTRY_AGENT_CANNOT_FINISH',
    'an entry that always gets the conversation back',
    ['PASS: [kilos]', 'PASS: [kilos]\n    RETURN: true'],
  ],
  [
    'advice UNREACHABLE_STEP',
    'a step that nothing leads to',
    ['  done:', '  spare:\n    REASONING: false\n  done:'],
  ],
  ['UNKNOWN_VARIABLE', 'a slip in a condition', ['load > 2', 'lod > 2']],
  ['UNKNOWN_VARIABLE', "a parent's variable that was not passed", ['    PASS: [kilos]\n', '']],
  ['UNKNOWN_VARIABLE', 'a PASS of nothing', ['PASS: [kilos]', 'PASS: [kilos, stamp]']],
  ['UNKNOWN_VARIABLE', 'text without quotes', ['price = 9', 'price = high']],
])('reports %s for %s', (code, _, edits) => {
  expect(codes(edits)).toEqual([code]);
  expect(edited(edits)[0].hint).toEqual(expect.any(String));
});

it.each([
  ['a child that routes back', [FINISH, 'HANDOFF:\n  - TO: Desk\n    WHEN: weight IS SET\n']],
  [
    'a field that is asked for before the one that finishes',
    [
      '    type: number\n',
      '    type: number\n  size:\n    prompt: "Size?"\n',
      'WHEN: weight IS SET',
      'WHEN: size IS SET',
    ],
  ],
  [
    'a gap that the parent tests for',
    ['        SET: price = 4\n', '', '{{cost}}', '{{#if cost}}{{cost}}{{else}}free{{/if}}'],
  ],
  [
    'a gate that a set opens',
    [
      GATE,
      'WHEN: weighed != true',
      'kilos}',
      'kilos}\n      set: {weighed: true}',
      '- kilos',
      '- weighed\n    - kilos',
    ],
  ],
  [
    'a gate on the intent, under continue',
    [GATE, 'WHEN: intent.category == "track"', 'resume_intent', 'continue'],
  ],
  ['a gate that one of two results opens', reporting('"heavy"', '"done"')],
  ['a gate on a result that is worked out', reporting('"heavy"', 'LOWER("Done")')],
  ['an OR whose sides the return both settles', [GATE, `${GATE} OR kilos <= 0`]],
  ['a narrower route that comes first', routes('kilos > 20', 'kilos > 5')],
  ['bounds that meet', routes('kilos > 5', 'kilos >= 5')],
  ['a step whose field is passed in', lastStep('    GATHER:\n      - load: required\n        type: number')],
  ['members of a loop item', ['{{cost}}', '{{#each cost}}{{label}}{{/each}}']],
  [
    'what the runtime and the caller supply',
    ['{{cost}}', '{{cost}} {{caller.name}} {{_metadata.x}} {{channel}}'],
  ],
  ["the customer's message in PASS", ['PASS: [kilos]', 'PASS: [kilos, request]']],
])('raises no alarm for %s', (_, edits) => expect(codes(edits)).toEqual([]));

it('reports a replay that has no route to take it, unless a model can answer', () => {
  const edits = [ONWARD, ''];
  expect(codes(edits)).toContain('RESUME_INTENT_WITHOUT_ROUTE');
  expect(codes(edits, MODEL)).not.toContain('RESUME_INTENT_WITHOUT_ROUTE');
});

it.each([
  ['{weight: kilos}', '{kilos: weight}', 'UNKNOWN_HANDOFF_RETURN_FIELD', 'weight: kilos'],
  ['{price: cost}', '{cost: price}', 'UNKNOWN_DELEGATE_RETURN_FIELD', 'price: cost'],
])('says that %s was written the wrong way round', (right, wrong, code, fix) =>
  expect(edited([right, wrong])).toContainEqual(
    expect.objectContaining({
      code,
      message: expect.stringMatching(/wrong way round/),
      hint: expect.stringContaining(fix),
    }),
  ),
);

it('knows the variables that a call without AS sets', () => {
  const tool = (type) => [
    'GOAL: "Price"',
    `GOAL: "Price"\nTOOLS:\n  tariff() -> ${type}\n    side_effects: false`,
    ...lastStep('    CALL: tariff\n    RESPOND: "{{zone}}"'),
  ];
  expect(codes(tool('{zone: string}'))).toEqual(['TOOL_NOT_BOUND']);
  expect(codes(tool('object'))).toEqual(['TOOL_NOT_BOUND']);
  expect(codes(tool('{band: string}'))).toEqual(['TOOL_NOT_BOUND', 'UNKNOWN_VARIABLE']);
});

describe('people', () => {
  const CLAIMS = 'AGENT: Claims\nGOAL: "g"\nGATHER:\n  pin:\n    prompt: "PIN?"\n    sensitive: true\n';
  const TRIGGER = 'ESCALATE:\n  triggers:\n    - WHEN: pin IS SET\n      REASON: "Needs a look"\n';
  const DESK = `${TRIGGER}  routing:\n    connection: desk\n    post_agent: return\n`;
  const review = (...rules) =>
    `${TRIGGER}  on_human_complete:\n${rules.map((rule) => `    - IF ${rule}\n`).join('')}`;
  const [YES, NO] = ['decision == "approved": CONTINUE', 'decision == "rejected": COMPLETE'];
  const finishing = (when) => `${review(YES, NO)}COMPLETE:\n  - WHEN: ${when}\n`;
  const calling = (method, endpoint) =>
    `TOOLS:\n  verify(code: string)\n    type: http\n    method: ${method}\n    endpoint: "https://bank.example/${endpoint}"\n    confirm: never\nFLOW:\n  go:\n    REASONING: false\n    SET: copy = TRIM(pin)\n    CALL: verify(copy)\n`;
  const found = (text) => checkProject(sourcesOf(CLAIMS + text)).diagnostics.map(({ code }) => code);

  it.each([
    [
      'ESCALATION_REACHES_NOBODY',
      'no trigger',
      'ESCALATE:\n  routing:\n    connection: desk\n    post_agent: end',
    ],
    ['ESCALATION_REACHES_NOBODY', 'no routing', TRIGGER],
    [
      'ESCALATION_REACHES_NOBODY',
      'no default route',
      DESK.replace('    connection: desk\n', '    - when: channel == "sms"\n      connection: desk\n  '),
    ],
    ['REVIEWER_DECISION_IGNORED', 'a rejection that continues by default', review(YES)],
    ['REVIEWER_DECISION_IGNORED', 'one action for all', review('always: COMPLETE')],
    [
      'ON_HUMAN_COMPLETE_NEVER_MATCHES',
      'an entry after one that covers it',
      review('decision != "approved": COMPLETE', NO),
    ],
    [
      'DECISION_NEVER_MATCHES',
      'a decision taken for an outcome',
      finishing('pin IS SET AND escalation.outcome == "approved"'),
    ],
    ['DECISION_NEVER_MATCHES', 'another letter case', finishing('escalation.decision == "Approved"')],
    ['DECISION_NEVER_MATCHES', 'another form of the word', finishing('escalation.decision == "approve"')],
    [
      'REVIEWER_DECISION_IGNORED',
      'a test of the outcome alone',
      `${review(YES)}COMPLETE:\n  - WHEN: escalation.outcome == "resolved"`,
    ],
    ['DECISION_NEVER_MATCHES', 'an unknown member', finishing('escalation.status == "resolved"')],
    ['UNKNOWN_VARIABLE', 'a bare decision', finishing('decision == "approved"')],
    ['SENSITIVE_VALUE_LEAVES', 'context_for_human', `${DESK}  context_for_human: [pin]`],
    ['SENSITIVE_VALUE_LEAVES', "a desk's metadata", `${DESK}    metadata:\n      code: "{{pin}}"`],
    [
      'SENSITIVE_VALUE_LEAVES',
      'a remote agent',
      'HANDOFF:\n  - TO: Bank\n    LOCATION: remote\n    ENDPOINT: "https://bank.example"\n    HISTORY: none\n    PASS: [pin]',
    ],
    ['SENSITIVE_VALUE_LEAVES', 'a copy in a query', calling('GET', 'verify')],
    ['SENSITIVE_VALUE_LEAVES', 'a variable in a path', calling('POST', 'verify/{{session.pin}}')],
    [
      'SENSITIVE_VALUE_LEAVES',
      'an argument that is filled from its field',
      calling('GET', 'verify').replace('code:', 'pin:').replace('(copy)', ''),
    ],
    ['SENSITIVE_VALUE_LEAVES', 'a copy in a path', calling('POST', 'verify/{code}')],
  ])('reports %s for %s', (code, _, text) => expect(found(text)).toEqual([code]));

  it.each([
    ['a desk', DESK],
    ['decisions that differ', review(YES, NO)],
    [
      'a decision that a condition reads',
      `${review(YES)}COMPLETE:\n  - WHEN: escalation.decision == "approved"`,
    ],
    ['a decision that reviewers type in', finishing('escalation.decision == "unapproved"')],
    ['a sensitive value in a body', calling('POST', 'verify')],
  ])('raises no alarm for %s', (_, text) => expect(found(text)).toEqual([]));
});

it.each([
  ['SYSTEM_PROMPT_LIMITATIONS_APPENDED', 'SYSTEM_PROMPT: "Be brief"\nLIMITATIONS:\n  - "No prices"'],
  ['W562', 'EXECUTION:\n  stop_sequences: [a, b, c, d, e]'],
  ['MATCHES_INFIX_LITERAL_AMBIGUOUS', 'COMPLETE:\n  - WHEN: input MATCHES "yes"'],
  ['MATCHES_FUNCTION_REGEX_LITERAL', 'COMPLETE:\n  - WHEN: MATCHES(input, "^yes$")'],
  ['SESSION_MODEL_WRITERS_INVALID', 'MEMORY:\n  session:\n    - a\n      MODEL_WRITERS: [""]'],
  ['MEMORY_MODEL_VISIBLE_PATH_UNSUPPORTED', 'MEMORY:\n  session:\n    - a.*\n      MODEL_VISIBLE: false'],
  ['REASONING_NEEDS_MODEL', 'FLOW:\n  talk:\n    REASONING: true'],
  ['TOOL_NEEDS_MODEL', 'TOOLS:\n  find()'],
  ['COMPLETE_BEFORE_REQUIRED_FIELD', 'GATHER:\n  a:\n    prompt: "A?"\nCOMPLETE:\n  - WHEN: a != "x"'],
  ['MODEL_CONTEXT_INVALID', 'COMPLETE:\n  - WHEN: true\n    MODEL_CONTEXT:\n      FIELDS: [a]'],
  ['ON_START_HANDOFF_ACTIVATED', 'ON_START:\n  HANDOFF: B'],
  ['ON_START_BRANCH_DO_ACTIVATED', 'ON_START:\n  BRANCHES:\n    - ELSE:\n      DO:\n        - SET: a = 1'],
  [
    'ENABLED_WHEN_ON_START_UNSTABLE_DATA',
    'GATHER:\n  a:\n    prompt: "A?"\nON_START:\n  DELEGATE: B\nDELEGATE:\n  - TO: B\n    ENABLED_WHEN: a IS SET',
  ],
])('reports %s', (code, text) => {
  const { diagnostics } = checkProject(sourcesOf(`AGENT: A\nGOAL: "g"\n${text}`), { strict: true });
  expect(diagnostics.map((each) => each.code)).toContain(code);
});
