import type { Name, Report } from '../diagnostic';
import type { Field } from '../sections/gather';
import type { Intent } from '../sections/intents';
import { Keys } from '../source/keys';
import { below, type Node } from '../source/outline';
import { itemsOf, readName, readNames } from '../source/scalars';
import { flatten, type Action } from './actions';
import { readDigressions, type Digression } from './digression';
import { readStep, type Step } from './step';

export interface Flow {
  entry: Name;
  /** The names under `steps`. They only declare an order. */
  listed: Name[];
  steps: Map<string, Step>;
  digressions: Digression[];
}

const arrowList = ({ text, range }: Node): Name[] =>
  text.split('->').map((name) => ({ text: name.trim(), range }));

export function readFlow(sections: Node[], bases: Field[], report: Report): Flow | undefined {
  const [section] = sections;
  if (!section) return undefined;
  const keys = new Keys(sections.flatMap(below), report, 'FLOW');
  const entry = keys.read(readName, 'entry_point');
  const listed = keys.gather(readNames, 'steps');
  const digressions = readDigressions(keys.gather(itemsOf, 'global_digressions'), report);
  const steps = new Map<string, Step>();
  for (const node of keys.rest()) {
    if (!node.key && node.text.includes('->')) listed.push(...arrowList(node));
    else if (!node.key || node.value)
      report.error(
        'W217',
        node.range,
        `"${node.text}" is not a step's header.`,
        'Write the name and a colon, with its keys on deeper lines.',
      );
    else if (steps.has(node.key))
      report.error(
        'DUPLICATE_STEP',
        node.range,
        `The step ${node.key} is defined twice.`,
        'Rename one of them.',
      );
    else steps.set(node.key, readStep(node, bases, report));
  }
  const first = entry ?? listed[0] ?? [...steps.values()][0]?.name;
  if (!first)
    report.error(
      'EMPTY_FLOW',
      section.range,
      'This FLOW has no steps.',
      'Add a step, or remove the section.',
    );
  return first && { entry: first, listed, steps, digressions };
}

/** Every action of a step, its targets and digressions included. */
export function actionsOfStep(step: Step): Action[] {
  const { enter, call, deferred, onSuccess, onFail, onResult, onInput, attempts, then } = step;
  const singles = [call, attempts?.onExhausted, then].filter((action) => action !== undefined);
  return flatten([
    ...enter,
    ...deferred,
    ...onSuccess,
    ...onFail,
    ...onResult,
    ...onInput,
    ...singles,
    ...[...step.digressions, ...step.subIntents].flatMap(({ actions }) => actions),
  ]);
}

export const stepsOf = (flow?: Flow): Step[] => [...(flow?.steps.values() ?? [])];

export const actionsOfFlow = (flow?: Flow): Action[] => [
  ...stepsOf(flow).flatMap(actionsOfStep),
  ...flatten(flow?.digressions.flatMap(({ actions }) => actions) ?? []),
];

/** The agent's intents, with those that its digressions listen for. */
export function withDigressionIntents(declared: Intent[], flow?: Flow): Intent[] {
  const intents = new Map(declared.map((intent) => [intent.name.text, intent]));
  for (const { intent: name, keywords } of [
    ...stepsOf(flow).flatMap((step) => [...step.digressions, ...step.subIntents]),
    ...(flow?.digressions ?? []),
  ]) {
    const known = intents.get(name.text) ?? { name, keywords: [] };
    intents.set(name.text, { ...known, keywords: [...known.keywords, ...keywords] });
  }
  return [...intents.values()];
}
