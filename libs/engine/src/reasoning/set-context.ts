import { isMap, type SessionVariable, type Value, type Values } from '@handback/language';
import { maskingOf, write } from '../memory/write';
import { objectOf, type Offer, type Situation } from './task';
import { writableByModel } from './variables';

const JSON_TYPES: Record<string, string | undefined> = {
  string: 'string',
  date: 'string',
  datetime: 'string',
  number: 'number',
  boolean: 'boolean',
  array: 'array',
  object: 'object',
};

const jsonTypeOf = ({ type = '' }: SessionVariable): string | undefined => JSON_TYPES[type.toLowerCase()];

const typeOf = (value: Value): string =>
  Array.isArray(value) ? 'array' : isMap(value) ? 'object' : typeof value;

export const writableIn = ({ turn, frame, step }: Situation): SessionVariable[] =>
  writableByModel(turn.program, turn.agentOf(frame), step?.contextUpdates);

export const schemaOfVariables = (variables: SessionVariable[]): object =>
  objectOf(
    Object.fromEntries(
      variables.map((variable) => {
        const type = jsonTypeOf(variable);
        return [
          variable.name.text,
          { type, items: type === 'array' ? {} : undefined, description: variable.description },
        ];
      }),
    ),
  );

/** Writes what the model may write. Gives the reason for each name that it may not. */
export function setFromModel(situation: Situation, input: Values): Values {
  const { turn, frame } = situation;
  const writable = writableIn(situation);
  const refused = new Map<string, string>();
  const fields: string[] = [];
  for (const [name, value] of Object.entries(input)) {
    // Models send null for what they have nothing to say about.
    if (value === null) continue;
    const variable = writable.find((each) => each.name.text === name);
    const type = variable && jsonTypeOf(variable);
    if (!variable || maskingOf(turn, frame, name)) refused.set(name, 'not yours to set');
    else if (type && type !== typeOf(value)) refused.set(name, `must be of type ${type}`);
    else if (write(turn, frame, name, { value })) fields.push(name);
  }
  if (fields.length) turn.trace(frame, 'dsl_set', { fields, source: 'model' });
  if (refused.size)
    turn.trace(frame, 'decision', {
      decisionKind: 'model_supplied_readonly_context_dropped',
      fields: [...refused.keys()],
    });
  return Object.fromEntries(refused);
}

export function contextOffers(situation: Situation): Offer[] {
  const writable = writableIn(situation);
  if (!writable.length) return [];
  return [
    {
      name: '__set_context__',
      description: 'Record what you have learned or decided. Give only the variables that change.',
      parameters: schemaOfVariables(writable),
      *run(input) {
        yield* [];
        const refused = setFromModel(situation, input);
        return { result: { success: !Object.keys(refused).length, refused } };
      },
    },
  ];
}
