import { ScenarioFile, type Scenario } from '@handback/contracts';
import {
  didYouMean,
  knownIn,
  mayHold,
  persistentAt,
  readYaml,
  rootOf,
  type Agent,
  type Program,
  type Range,
  type Report,
} from '@handback/language';
import { keepAsTyped } from './scalars';

const CODE = 'INVALID_TEST';

/** A scenario, with all that its file gives it. */
export interface Test extends Scenario {
  file: string;
  placeOf(...path: PropertyKey[]): Range;
}

type Names = Record<'tool' | 'agent' | 'placeholder', Set<string>>;
type Given = Pick<Scenario, 'start' | 'tools' | 'agents'>;
type Mention = [kind: keyof Names, name: string | undefined, ...path: PropertyKey[]];

const keysOf = (kind: keyof Names, key: string, named: object = {}): Mention[] =>
  Object.keys(named).map((name) => [kind, name, key, name]);

const mentionsOf = ({ start, tools, agents }: Given): Mention[] => [
  ['agent', start?.agent, 'start', 'agent'],
  ...keysOf('tool', 'tools', tools),
  ...keysOf('agent', 'agents', agents),
];

const mentionsInSteps = ({ steps }: Scenario): Mention[] =>
  steps.flatMap((step, at) =>
    [
      ...mentionsOf(step),
      ...keysOf('tool', 'called', step.called),
      ...(step.not_called ?? []).map((name): Mention => ['tool', name, 'not_called']),
      ['agent', step.agent, 'agent'] satisfies Mention,
      ['placeholder', Object(step.customer).placeholder, 'customer'] satisfies Mention,
    ].map(([kind, name, ...path]): Mention => [kind, name, 'steps', at, ...path]),
  );

/** A name that `values` could never show would pass as null, whatever the agents did. */
function checkValues(
  { start, steps, placeOf }: Test,
  program: Program,
  agents: Agent[],
  report: Report,
): void {
  for (const [at, { values = {} }] of steps.entries())
    for (const [name, wanted] of Object.entries(values)) {
      const isShown = (agent: Agent): boolean => mayHold(program, agent, name) && !persistentAt(agent, name);
      const refuse = (message: string, hint?: string): void =>
        report.error(CODE, placeOf('steps', at, 'values', name), message, hint);
      if (
        name.startsWith('_') ||
        (agents.some((agent) => persistentAt(agent, name)) && !agents.some(isShown))
      )
        refuse(
          `${name} is not among an agent's own values.`,
          'Expect a reply, a call or a variable that is made from it.',
        );
      else if (
        wanted === null &&
        !Object.hasOwn(start?.variables ?? {}, rootOf(name)) &&
        !agents.some(isShown)
      )
        refuse(
          `No agent has a variable named ${rootOf(name)}.`,
          didYouMean(rootOf(name), new Set(agents.flatMap((agent) => [...knownIn(program, agent)]))),
        );
    }
}

/** Reads test files, by path. A name that the project lacks is an error: `not_called` would pass on any slip. */
export function readTests(files: Record<string, string>, program: Program, report: Report): Test[] {
  const agents = [...program.agents.values()];
  const children = agents.flatMap(({ routes, delegates }) => [...routes, ...delegates]);
  const known = {
    tool: new Set(agents.flatMap(({ tools }) => [...tools.keys()])),
    agent: new Set([...program.agents.keys(), ...children.map(({ to }) => to.text)]),
  };
  const check = (mentions: Mention[], placeOf: Test['placeOf'], placeholders: object = {}): void => {
    const names: Names = { ...known, placeholder: new Set(Object.keys(placeholders)) };
    for (const [kind, name, ...path] of mentions)
      if (name !== undefined && !names[kind].has(name))
        report.error(CODE, placeOf(...path), `No ${kind} is named ${name}.`, didYouMean(name, names[kind]));
  };

  return Object.entries(files).flatMap(([file, source]) => {
    const { value, placeOf } = readYaml(file, source, ScenarioFile, CODE, report, keepAsTyped);
    if (!value) return [];
    check(mentionsOf(value), placeOf);
    const seen = new Set<string>();
    return value.tests.map((scenario, at) => {
      const test: Test = {
        ...scenario,
        start: { ...value.start, ...scenario.start },
        placeholders: { ...value.placeholders, ...scenario.placeholders },
        tools: { ...value.tools, ...scenario.tools },
        agents: { ...value.agents, ...scenario.agents },
        file,
        placeOf: (...path) => placeOf('tests', at, ...path),
      };
      check([...mentionsOf(scenario), ...mentionsInSteps(scenario)], test.placeOf, test.placeholders);
      checkValues(test, program, agents, report);
      if (seen.has(test.name))
        report.error(CODE, test.placeOf('name'), 'An earlier test in this file has this name.');
      seen.add(test.name);
      return test;
    });
  });
}
