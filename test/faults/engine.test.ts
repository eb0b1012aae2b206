import {
  decide,
  DELEGATE_TIMEOUT,
  isOpen,
  nextDeadline,
  openSession,
  runErrand,
  threadsOf,
} from '@handback/engine';
import { checkProject, readProgram, Report } from '@handback/language';
import { understandByWords } from '@handback/understanding';
import * as fc from 'fast-check';
import { runAlone } from './oracle';

const SEED = Number(process.env.HANDBACK_SEED ?? 1);
const RUNS = Number(process.env.HANDBACK_RUNS ?? 150);
const AGENTS = 4;
const MAX_EFFECTS = 2000;

// Every agent uses the same names, so a value that crossed by name alone would be seen.
const NAMES = ['red', 'blue', 'answer'];
const WORDS = ['north', 'south', 'east'];

const name = fc.constantFrom(...NAMES);
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const pairs = fc.dictionary(name, name, { maxKeys: 2, noNullPrototype: true });
const condition = fc.oneof(
  fc.constantFrom(...WORDS).map((word) => `input == "${word}"`),
  name.map((each) => `${each} IS SET`),
  fc.constantFrom('answer IS NOT SET', 'true'),
);
/** Counted on from the agent itself, so that cycles are common. */
const target = fc.integer({ min: 1, max: AGENTS - 1 });

const agent = fc.record({
  gathers: fc.boolean(),
  routes: fc.array(
    fc.record({
      target,
      when: condition,
      pass: fc.uniqueArray(name, { maxLength: 2 }),
      back: maybe(
        fc.record({
          action: fc.constantFrom('continue', 'resume_intent'),
          map: maybe(pairs),
          timeout: fc.boolean(),
        }),
      ),
    }),
    { maxLength: 3 },
  ),
  delegate: fc.option(
    fc.record({
      target,
      when: condition,
      input: pairs,
      returns: pairs,
      onFailure: fc.constantFrom('CONTINUE', 'ESCALATE', 'RESPOND "Failed."'),
    }),
    { nil: undefined, freq: 2 },
  ),
  escalate: fc.option(
    fc.record({
      when: condition,
      desk: maybe(fc.constantFrom('return', 'end')),
      review: maybe(fc.constantFrom('CONTINUE', 'COMPLETE')),
    }),
    {
      nil: undefined,
      freq: 2,
    },
  ),
  complete: maybe(fc.record({ when: condition, responds: fc.boolean() })),
});

const targetOf = (from, { target }) => `A${(from + target) % AGENTS}`;
const when = (holds, ...lines) => (holds ? lines.flat() : []);
const block = (key, entries, indent) =>
  Object.keys(entries).length
    ? [`${indent}${key}:`, ...Object.entries(entries).map(([a, b]) => `${indent}  ${a}: ${b}`)]
    : [];

function sourceOf({ gathers, routes, delegate, escalate, complete }, at) {
  return [
    `AGENT: A${at}`,
    'GOAL: "Pass things round"',
    'MEMORY:',
    '  session:',
    '    - red',
    `      INITIAL: "own-A${at}-red"`,
    '    - blue',
    ...(gathers ? ['GATHER:', '  answer:', `    prompt: "Answer for A${at}?"`] : ['    - answer']),
    ...when(routes.length, 'HANDOFF:'),
    ...routes.flatMap(({ back, ...route }) => [
      `  - TO: ${targetOf(at, route)}`,
      `    WHEN: ${route.when}`,
      ...when(route.pass.length, `    PASS: [${route.pass}]`),
      ...when(back?.timeout, '    RETURN_TIMEOUT: 10m'),
      ...when(back, '    EXPECT_RETURN: true', '    ON_RETURN:', `      action: ${back?.action}`),
      ...when(
        back?.map,
        Object.keys(back?.map ?? {}).length ? block('map', back.map, '      ') : '      map: {}',
      ),
    ]),
    ...(delegate
      ? [
          'DELEGATE:',
          `  - TO: ${targetOf(at, delegate)}`,
          `    WHEN: ${delegate.when}`,
          ...block('INPUT', delegate.input, '    '),
          ...block('RETURNS', delegate.returns, '    '),
          `    ON_FAILURE: ${delegate.onFailure}`,
        ]
      : []),
    ...when(
      escalate,
      'ESCALATE:',
      '  triggers:',
      `    - WHEN: ${escalate?.when}`,
      '      REASON: "A person is needed"',
    ),
    ...when(escalate?.desk, '  routing:', '    connection: desk', `    post_agent: ${escalate?.desk}`),
    ...when(escalate?.review, '  on_human_complete:', `    - IF always: ${escalate?.review}`),
    ...when(complete, 'COMPLETE:', `  - WHEN: ${complete?.when}`),
    ...when(complete?.responds, `    RESPOND: "A${at} is done."`),
  ].join('\n');
}

/** Where each variable's value may go next, by the source alone. */
function crossingsOf(agents) {
  return agents.flatMap(({ routes, delegate }, at) => {
    const own = `A${at}`;
    const from = (child, entries) =>
      Object.entries(entries).map(([a, b]) => [`${child}-${a}`, `${own}-${b}`]);
    const child = delegate && targetOf(at, delegate);
    return [
      ...routes.flatMap(({ pass, back, ...route }) => [
        ...pass.map((each) => [`${own}-${each}`, `${targetOf(at, route)}-${each}`]),
        ...when(back, from(targetOf(at, route), back?.map ?? { answer: 'answer' })),
      ]),
      ...from(child, delegate?.input ?? {}).map((pair) => pair.reverse()),
      ...from(child, delegate?.returns ?? {}),
    ];
  });
}

function reachOf(origin, crossings) {
  const reached = new Set([origin]);
  for (const place of reached) for (const [from, to] of crossings) if (from === place) reached.add(to);
  return reached;
}

const message = (text) => ({ type: 'message', text });
const input = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom(...WORDS).map(message) },
  { weight: 5, arbitrary: fc.constant({ type: 'answer' }) },
  {
    weight: 2,
    arbitrary: fc
      .constantFrom('yes', 'no', 'thanks', 'never mind', "I don't know", 'hello', 'I want a person')
      .map(message),
  },
  { weight: 1, arbitrary: fc.string({ unit: 'grapheme', minLength: 1 }).map(message) },
  {
    weight: 3,
    arbitrary: fc
      .constantFrom(
        { type: 'joined' },
        { type: 'said', text: 'Hello.' },
        { type: 'finished' },
        { type: 'refused', message: 'No.' },
      )
      .map((event) => ({ type: 'desk', event })),
  },
  {
    weight: 2,
    arbitrary: fc
      .oneof(
        fc.constant({ type: 'cancel' }),
        fc.boolean().map((apply) => ({
          type: 'resolve',
          apply,
          source: 'api',
          resolution: { decision: 'approved', respondedBy: 'reviewer' },
        })),
      )
      .map((command) => ({ type: 'task', command })),
  },
  { weight: 1, arbitrary: fc.constantFrom({ type: 'timer' }, { type: 'reset' }) },
);

const hasPerson = ({ tasks }) => tasks?.at(-1).transfer?.status === 'active';

it('keeps one owner, ends every turn, lets no unmapped value cross and answers every message, in any project', async () => {
  const seen = new Set();
  const agents = fc.array(agent, { minLength: AGENTS, maxLength: AGENTS });
  const inputs = fc.array(fc.tuple(input, fc.boolean()), { minLength: 1, maxLength: 25, size: 'max' });
  const property = fc.property(agents, inputs, fc.context(), (agents, inputs, context) => {
    const sources = {
      'agents/all.agent.abl': agents.map(sourceOf).join('\n\n'),
      'handback.yaml': 'entry: A0',
    };
    context.log(sources['agents/all.agent.abl']);
    fc.pre(!checkProject(sources).diagnostics.some(({ severity }) => severity === 'error'));
    const program = readProgram(sources, new Report());
    const crossings = crossingsOf(agents);
    const host = { now: 0, random: () => 0 };
    let session = openSession(program, { id: 's-1', projectId: 'p' }, host);

    function expectNoStrayValue({ stack, paused = [] }) {
      for (const { agent, values } of [...stack, ...paused])
        for (const each of NAMES) {
          const origin = /own-(A\d-\w+)/.exec(values[each])?.[1];
          if (!origin) continue;
          if (!origin.startsWith(agent)) seen.add('crossing');
          expect([...reachOf(origin, crossings)]).toContain(`${agent}-${each}`);
        }
    }

    for (const [turn, [given, timesOut]] of inputs.entries()) {
      const asker = session.stack.at(-1);
      const input =
        given.type === 'answer' ? message(asker.asked ? `own-${asker.agent}-answer-${turn}` : 'west') : given;
      if (input.type === 'timer') host.now = nextDeadline(program, session)?.at ?? host.now;
      let effects = 0;
      const resultOf = ({ kind, request }) => {
        expect(++effects).toBeLessThan(MAX_EFFECTS);
        if (kind === 'understand') return understandByWords(request);
        expect(kind).toBe('delegate');
        if (timesOut) return DELEGATE_TIMEOUT;
        const errand = structuredClone(request);
        const result = runAlone(runErrand(program, errand, host), resultOf);
        expectNoStrayValue(errand.session);
        return result;
      };
      const hadPerson = hasPerson(session);
      const { said, traced, outbox } = runAlone(decide(program, session, input, host), resultOf);
      session = JSON.parse(JSON.stringify(session));
      context.log(`${JSON.stringify(input)} -> ${JSON.stringify(said)}`);
      for (const { type } of traced) seen.add(type);

      const replied = said.some(({ role }) => role === 'assistant');
      const active = threadsOf(session).filter(({ status }) => status === 'active');
      expect(active).toHaveLength(session.endedAt === undefined ? 1 : 0);
      expect(new Set(session.stack.map(({ agent }) => agent)).size).toBe(session.stack.length);
      expect(session.tasks?.filter(isOpen).length ?? 0).toBeLessThan(2);
      if (hadPerson && hasPerson(session)) expect(replied).toBe(false);
      expectNoStrayValue(session);
      if (input.type === 'message') expect(replied || outbox.some(({ to }) => to === 'desk')).toBe(true);
      // Every wait ends, and nothing overdue is left to wake the session again at once.
      if (session.endedAt === undefined) expect(nextDeadline(program, session)?.at).toBeGreaterThan(host.now);
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS, includeErrorInReport: true });

  const reached = [
    'crossing',
    'thread_return',
    'resume_intent',
    'delegate_return_mapping',
    'agent_transfer_joined',
    'escalation_resolved',
    'handoff_return_timeout',
  ];
  expect([...seen]).toEqual(expect.arrayContaining(reached));
}, 600_000);
