import { checkProject } from '../index';

function check(section, settings = 'escalation: { post_agent: end }') {
  const source = `AGENT: A\nGOAL: "g"\nGATHER:\n  pin:\n    prompt: "PIN?"\n    sensitive: true\nESCALATE:\n${section.replace(/^/gm, '  ')}`;
  const { program, diagnostics } = checkProject({ 'agents/a.agent.abl': source, 'handback.yaml': settings });
  return {
    escalation: program.agents.get('A').escalation,
    // Each section here is a fragment, with a trigger or a route but seldom both.
    codes: diagnostics
      .map(({ code }) => code)
      .filter((code) => !['NOT_RUN', 'ESCALATION_REACHES_NOBODY'].includes(code)),
  };
}
const trigger = (line, when = 'WHEN: pin IS SET') =>
  `triggers:\n  - ${when}\n    REASON: "A reason"\n    ${line}`;
const route = (lines) => `routing:\n  connection: desk\n  ${lines}`;

it.each([
  ['W351', trigger('PRIORITY: urgent')],
  ['W355', trigger('', 'when: pin IS SET')],
  ['W357', 'context_for_human:\n  - channel: "Where"'],
  ['MISSING_KEY', 'triggers:\n  - WHEN: pin IS SET'],
  ['INVALID_ESCALATION_REASON', 'triggers:\n  - WHEN: pin IS SET\n    REASON: "no"'],
  ['UNKNOWN_VARIABLE', 'context_for_human: [pim]'],
  ['ESCALATE_ROUTING_WHEN_PROMPT_ONLY', 'routing:\n  - when: "the customer is upset"\n    connection: desk'],
  ['ESCALATE_ROUTING_DEFAULT_NOT_LAST', 'routing:\n  - connection: a\n  - when: always\n    connection: b'],
  ['ESCALATE_ROUTING_DIGITAL_ENTRY_NEEDS_CONNECTION', 'routing:\n  - queue: a'],
  ['ESCALATE_ROUTING_USER_INFO_NOT_MAP', route('user_info: text')],
  ['ESCALATE_ROUTING_USER_INFO_NON_SCALAR', route('user_info:\n    a: [1]')],
  ['ESCALATE_ROUTING_USER_INFO_COPY_WITHOUT_USER_INFO', route('user_info_in_custom_data: true')],
  ['ESCALATE_ROUTING_USER_INFO_SENSITIVE_REFERENCE', route('user_info:\n    a: "{{pin}}"')],
  ['INVALID_VALUE', route('post_agent: retrun')],
  ['ON_HUMAN_COMPLETE_NEVER_MATCHES', 'on_human_complete:\n  - IF human.resolved == true: COMPLETE'],
  ['INVALID_ON_HUMAN_COMPLETE', 'on_human_complete:\n  - IF decision == "a": PAY'],
  ['INVALID_HANDOFF_TARGET', 'on_human_complete:\n  - IF decision == "a": HANDOFF to Nobody'],
  ['CONNECTOR_ACTION_NOT_BOUND', 'CONNECTOR_ACTION: open_ticket'],
])('reports %s', (code, section) => expect(check(section).codes).toEqual([code]));

it('refuses an unknown connection only once the project configures some', () => {
  expect(check(route('post_agent: end'), '').codes).toEqual([]);
  expect(check(route('post_agent: end'), 'connections: { other: { type: builtin } }').codes).toEqual([
    'UNKNOWN_CONNECTION',
  ]);
});

it('warns that a route with no post_agent ends the conversation', () => {
  expect(check(route(''), '').codes).toEqual(['POST_AGENT_UNSET']);
  for (const section of ['routing:\n  queue: a', trigger('')])
    expect(check(section, 'escalation: { connection: desk }').codes).toEqual(['POST_AGENT_UNSET']);
});

it.each([
  ['-1', 'critical'],
  ['1', 'high'],
  ['2', 'medium'],
  ['7', 'low'],
  ['HIGH', 'high'],
])('reads the priority %s as %s', (written, priority) =>
  expect(check(trigger(`PRIORITY: ${written}`)).escalation.triggers[0].priority).toBe(priority),
);

it('reads on_human_complete entries however they are laid out', () => {
  const { escalation, codes } = check(
    `on_human_complete:\n  - if decision == 'a: b': complete\n  - IF: decision != "c"\n    THEN: HANDOFF to A\n  - IF *:\n      CONTINUE`,
  );
  expect(codes).toEqual([]);
  expect(escalation.onHumanComplete).toMatchObject([
    { decision: 'a: b', action: 'complete' },
    { decision: 'c', negated: true, target: { text: 'A' } },
    { action: 'continue' },
  ]);
});

it("keeps a desk's own keys as written", () => {
  const { escalation } = check(
    route('namedAgents: [a, b]\n  provider_config:\n    retries: 2\n    lane: { fast: true }'),
  );
  expect(escalation.routes[0].options).toEqual({
    named_agents: ['a', 'b'],
    provider_config: { retries: 2, lane: { fast: true } },
  });
});
