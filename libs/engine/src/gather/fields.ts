import { holds, isEmpty, memberOf, type Field } from '@handback/language';
import { readVariable, scopeOf } from '../memory/scope';
import { store } from '../memory/write';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import type { Form } from '../understand';

export const isFilled = (frame: Frame, { name }: Field): boolean =>
  !isEmpty(memberOf(frame.values, name.text));

const isActive = (turn: Turn, frame: Frame, { dependsOn = [], activeWhen }: Field): boolean =>
  dependsOn.every(({ text }) => !isEmpty(readVariable(turn, frame, text))) &&
  (!activeWhen || holds(activeWhen, scopeOf(turn, frame)));

const openFields = (turn: Turn, frame: Frame, fields: Field[]): Field[] =>
  fields.filter((field) => !isFilled(frame, field) && isActive(turn, frame, field));

export const missingFields = (turn: Turn, frame: Frame, fields: Field[]): Field[] =>
  openFields(turn, frame, fields).filter((field) => field.required && !field.default);

export function formOf(turn: Turn, frame: Frame, fields: Field[]): Form {
  const unfilled = openFields(turn, frame, fields);
  // A value that has broken a rule is asked for again, though it is still stored.
  const open = fields.filter(
    (field) => unfilled.includes(field) || frame.reopened?.includes(field.name.text),
  );
  return {
    open,
    // In the order given. What a parent or a tool supplied is not the customer's to correct.
    filled: (frame.given ?? [])
      .map((given) =>
        fields.find((field) => field.name.text === given && isFilled(frame, field) && !open.includes(field)),
      )
      .filter((field) => field !== undefined),
    asked: open.find(({ name }) => name.text === frame.asked),
  };
}

/** The fields whose answers rest on this one, however indirectly. */
export function dependantsOf(field: Field, fields: Field[]): Field[] {
  const reached = new Set([field]);
  for (const { name } of reached)
    for (const other of fields)
      if (
        other.dependsOn?.some(({ text }) => text === name.text) ||
        other.activeWhen?.reads.includes(name.text)
      )
        reached.add(other);
  return [...reached].slice(1);
}

export function eraseTransient(turn: Turn, frame: Frame): void {
  for (const { name, transient } of turn.agentOf(frame).fields)
    if (transient) store(turn, frame, name.text, { value: undefined });
}
