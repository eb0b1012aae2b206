import { isEmpty, memberOf, type Field } from '@handback/language';
import { store } from '../memory/write';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import type { Form } from '../understand';

const isFilled = (frame: Frame, { name }: Field): boolean => !isEmpty(memberOf(frame.values, name.text));

export const missingFields = (frame: Frame, fields: Field[]): Field[] =>
  fields.filter((field) => field.required && !field.default && !isFilled(frame, field));

export function formOf(frame: Frame, fields: Field[]): Form {
  const open = fields.filter((field) => !isFilled(frame, field));
  return {
    open,
    // What a parent or a tool supplied is not the customer's to correct.
    filled: fields.filter((field) => isFilled(frame, field) && frame.given?.includes(field.name.text)),
    asked: open.find(({ name }) => name.text === frame.asked),
  };
}

export function eraseTransient(turn: Turn, frame: Frame): void {
  for (const { name, transient } of turn.agentOf(frame).fields)
    if (transient) store(turn, frame, name.text, { value: undefined });
}
