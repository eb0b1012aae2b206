import { sourcesOf, tested } from '@handback/testing';

const ECHO = sourcesOf(`
  AGENT: Echo
  GOAL: "Repeat the customer"
  TOOLS:
    look_up(id: string) -> {ok: boolean}
      description: "Look"
      side_effects: false
  MEMORY:
    persistent:
      - PATH: user.drink
  HOOKS:
    before_turn:
      SET: heard = input
      WHEN: true
        RESPOND: "{{input}}"
`);

const file = (...lines) => `tests:\n  - name: one\n    steps:\n      - ${lines.join('\n        ')}\n`;
const faultsOf = async (yaml) => (await tested(ECHO, yaml)).faults;

it.each([
  'yes',
  'No',
  '007',
  '12:30',
  '1.50',
  '+4930123',
  '1e3',
  'true',
  'null',
  '2030-01-07',
  '12345678901234567890',
  'Grüße',
  '注文は？',
  'أين طلبي',
])('takes an unquoted %s as it was typed', async (text) => {
  const { faults, results } = await tested(ECHO, file(`customer: ${text}`, `reply: ${text}`));
  expect(faults).toEqual([]);
  expect(results[0].played[0].seen.said.map(({ content }) => content)).toEqual([text, text]);
});

it('keeps the zeros of a code among values', async () => {
  expect(await faultsOf(file('customer: 007', 'values: { heard: 007 }'))).toEqual([]);
  expect(await faultsOf(file('customer: 7', 'values: { heard: 007 }'))).toEqual([
    "5: Echo's value of heard differs.",
  ]);
  expect(await faultsOf(file('customer: 7', 'values: { heard: 7 }'))).toEqual([]);
  expect(await faultsOf(file('customer: 007', 'values: { heard: 7 }'))).toHaveLength(1);
});

it('fails a callback that nothing asked for', async () => {
  expect(await faultsOf(file('callback: { says: Done }', 'reply: []'))).toEqual([
    '4: No asynchronous remote agent has been called.',
  ]);
});

it.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['a BOM', (text) => `\uFEFF${text}`],
  ['decomposed accents', (text) => text.replace('reply: café', 'reply: cafe\u0301')],
])('gives the same result with %s', async (_, saved) => {
  expect(await faultsOf(saved(file('customer: café', 'reply: café')))).toEqual([]);
  expect(await faultsOf(saved(file('customer: café', 'reply: tea')))).toEqual(['5: The reply differs.']);
});

it.each([
  ['a misspelt key', file('customer: Hi', 'agent: Echo', 'replys: Hi'), /^6: "replys".*Did you mean "reply"/],
  ['a key in capitals', file('customer: Hi', 'Reply: Hi'), /^5: "Reply".*Did you mean "reply"/],
  [
    'a misspelt key in a short form',
    file('customer: Hi', 'reply: { contans: Hi }'),
    /^5: "contans".*"contains"/,
  ],
  ['a misspelt verb', file('person: leaves', 'agent: Echo'), /^4: .*"joins"\|"disconnects"/],
  ['a misspelt tool', file('customer: Hi', 'not_called: lookup'), /^5: No tool is named lookup.*"look_up"/],
  ['a misspelt agent', file('customer: Hi', 'agent: echo'), /^5: No agent is named echo.*"Echo"/],
  ['a misspelt variable', file('customer: Hi', 'values: { herd: null }'), /^5: No agent has.*"heard"/],
  ['persistent memory', file('customer: Hi', 'values: { user.drink: null }'), /^5: user.drink is not among/],
  ['a missing placeholder', file('customer: { placeholder: pin }', 'agent: Echo'), /^4: No placeholder/],
  ['a test that expects nothing', file('customer: Hi'), /^3: .*expects nothing/],
  ['a test with no steps', 'tests:\n  - name: one\n    steps: []', /^3: .*expects nothing/],
  ['an empty expectation', file('customer: Hi', 'values: {}'), /^5: .*at least one entry/],
  ['a reply with no text', file('customer: Hi', 'reply:'), /^5: .*reply/],
  ['an empty file', '# To do\n', /^1: .*expected a list of tests/],
  ['two actions in a step', file('customer: Hi', 'wait: 1h', 'agent: Echo'), /^4: .*exactly one of customer/],
  ['a wait with no unit', file('wait: 8', 'agent: Echo'), /^4: .*with its unit/],
  ['tabs', 'tests:\n\t- name: one', /^2: Tabs are not allowed/],
  ['text lost to a comment', file('customer: Order #12', 'agent: Echo'), /^4: "#12" is read as a comment/],
  ['a yes among values', file('customer: Hi', 'values: { ok: yes }'), /^5: yes could be text or a flag/],
  ['a bad pattern', file('customer: Hi', 'reply: { matches: "(" }'), /^5: .*regular expression/],
])('refuses %s', async (_, yaml, fault) => {
  const { faults, results } = await tested(ECHO, yaml);
  expect(faults).toContainEqual(expect.stringMatching(fault));
  expect(results).toEqual([]);
});
