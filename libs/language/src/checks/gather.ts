import type { Agent } from '../agent';
import { didYouMean, type Report } from '../diagnostic';
import { isWithin } from '../names';
import { targetsOf, type Program } from '../program';
import { referencesIn } from '../reads';
import type { Field } from '../sections/gather';
import { declaredIn, derived, fieldsOf } from '../variables';

function waitsForItself(field: Field, fields: Field[]): boolean {
  const reached = new Set(field.dependsOn?.map(({ text }) => text));
  for (const name of reached)
    for (const { text } of fields.find((other) => other.name.text === name)?.dependsOn ?? [])
      reached.add(text);
  return reached.has(field.name.text);
}

function checkDependencies(agent: Agent, field: Field, report: Report): void {
  const declared = declaredIn(agent);
  for (const { text, range } of field.dependsOn ?? [])
    if (!declared.has(text))
      report.warn(
        'UNKNOWN_GATHER_DEPENDENCY',
        range,
        `${field.name.text} waits for "${text}", which this agent does not declare.`,
        didYouMean(text, declared) ?? 'Declare it under GATHER or MEMORY.',
      );
  if (waitsForItself(field, fieldsOf(agent)))
    report.error(
      'GATHER_DEPENDENCY_CYCLE',
      field.name.range,
      `${field.name.text} waits for itself through depends_on, so it is never asked for.`,
      'Remove one of the dependencies.',
    );
}

const childrenIn = derived(
  ({ agents }: Program): Set<string> =>
    new Set([...agents.values()].flatMap(targetsOf).map(({ text }) => text)),
);

export function checkGather(program: Program, agent: Agent, report: Report): void {
  for (const field of fieldsOf(agent)) if (field.dependsOn?.length) checkDependencies(agent, field, report);
  for (const { name, criterion } of program.settings.model ? [] : fieldsOf(agent))
    if (criterion)
      report.warn(
        'VALIDATION_NEEDS_MODEL',
        name.range,
        `Only a model can judge the rule of ${name.text}, so every answer passes it.`,
        'Set a model in handback.yaml, or write the rule as a pattern.',
      );
  agent.fields.forEach(({ name }, at) => {
    if (agent.fields.findIndex((other) => other.name.text === name.text) < at)
      report.error(
        'DUPLICATE_GATHER_FIELD',
        name.range,
        `The field ${name.text} is declared twice.`,
        'Merge the two.',
      );
  });

  // A parent, or a model that talks or calls tools, may use a value that no line of this agent names.
  if (childrenIn(program).has(agent.name.text) || !agent.completions.length || program.settings.model) return;
  for (const { name, required } of agent.fields)
    if (required && !referencesIn(agent).some(({ text }) => isWithin(text, name.text)))
      report.warn(
        'UNUSED_REQUIRED_GATHER_FIELD',
        name.range,
        `${name.text} is required, and nothing reads it.`,
        'Test it under COMPLETE, use it in a reply, or remove it.',
      );
}
