import { checkProject } from '@handback/language';
import { given, sourcesOf } from '@handback/testing';

const desk = (first, second = '') => `
  SUPERVISOR: Desk
  GOAL: "Route"
  HANDOFF:
    - TO: Pilot
      WHEN: true
      ${first}
    - TO: Usual
      WHEN: true
      ${second}
  ${['Pilot', 'Usual'].map((name) => `AGENT: ${name}\n  GOAL: "Help"\n  COMPLETE:\n    - WHEN: true\n      RESPOND: "${name}"`).join('\n  ')}
`;
const codesOf = (agents) => checkProject(sourcesOf(agents)).diagnostics.map(({ code }) => code);

it.each([
  ['_metadata.on == true', { on: true }, 'Pilot'],
  ['_metadata.on == true', { on: false }, 'Usual'],
  ['_metadata.on == true OR _metadata.tier != "tin"', { on: true }, 'Usual'],
  ['_metadata.tier != "tin"', { tier: '' }, 'Usual'],
  ['_metadata.on != false', {}, 'Pilot'],
  ['_metadata.tier IS NOT SET OR _metadata.tier == "gold"', {}, 'Pilot'],
])('under ENABLED_WHEN %s and %j, routes to %s', async (condition, metadata, agent) => {
  const chat = await given(desk(`ENABLED_WHEN: ${condition}`), { opening: { metadata } });
  expect(await chat.say('hi')).toEqual([agent]);
});

it.each([
  ['ENABLED_WHEN:', '', 'ENABLED_WHEN_EMPTY'],
  ['ENABLED_WHEN: input == "a"', '', 'ENABLED_WHEN_SEMANTIC_REFERENCE'],
  ['ENABLED_WHEN: "the caller is nice"', '', 'ENABLED_WHEN_SEMANTIC_REFERENCE'],
  ['ENABLED_WHEN: caller.a', 'ENABLED_WHEN: caller.b', 'ENABLED_WHEN_ALL_DISABLED_RISK'],
  ['', 'PRIORITY: 1', 'HANDOFF_PRIORITY_REORDERS'],
])('reports "%s" with "%s"', (first, second, code) => expect(codesOf(desk(first, second))).toContain(code));

it('tries the lowest PRIORITY first, and traces its EXPERIENCE_MODE', async () => {
  const chat = await given(desk('PRIORITY: 2', 'PRIORITY: 1\n      EXPERIENCE_MODE: visible_handoff'));
  expect(await chat.say('hi')).toEqual(['Usual']);
  expect(chat.events('handoff')).toMatchObject([{ experienceMode: 'visible_handoff' }]);
});
