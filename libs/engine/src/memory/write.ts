import {
  fieldsOf,
  isWithin,
  persistentAt,
  storedPath,
  textOf,
  unwritable,
  type Assignment,
  type Expression,
  type Masking,
  type Value,
} from '@handback/language';
import type { Frame, Variables } from '../session';
import type { Turn } from '../turn';
import { keepSecret } from './masking';
import { withValueAt } from './paths';
import { readVariable, scopeOf, type ScopeOptions } from './scope';

/** A value on its way from one variable to another. It takes its sensitivity along. */
export interface Carried {
  value: Value | undefined;
  masking?: Masking;
}

function holderOf(turn: Turn, frame: Frame, path: string): [Variables, string] {
  if (!persistentAt(turn.agentOf(frame), path)) return [frame, path];
  return [(turn.session.memory ??= { values: {} }), storedPath(path)];
}

function declaredMasking(turn: Turn, frame: Frame, path: string): Masking | undefined {
  const agent = turn.agentOf(frame);
  const covers = ({ name, masking }: { name: { text: string }; masking?: Masking }): boolean =>
    masking !== undefined && isWithin(path, name.text);
  return (fieldsOf(agent).find(covers) ?? agent.memory.session.find(covers) ?? persistentAt(agent, path))
    ?.masking;
}

/** Set when the variable, a part of it, or something that it is part of is sensitive. */
export function maskingOf(turn: Turn, frame: Frame, path: string): Masking | undefined {
  if ((path === 'input' || path === 'turn_input') && turn.utterance?.sensitive) return { display: 'redact' };
  const [{ masks }, name] = holderOf(turn, frame, path);
  return (
    masks && Object.entries(masks).find(([masked]) => isWithin(name, masked) || isWithin(masked, name))?.[1]
  );
}

export const carry = (turn: Turn, frame: Frame, path: string): Carried => ({
  value: readVariable(turn, frame, path),
  masking: maskingOf(turn, frame, path),
});

/** A result is sensitive when it still holds a sensitive value that it was made from. */
export function evaluate(
  turn: Turn,
  frame: Frame,
  expression: Expression,
  options: ScopeOptions = {},
): Carried {
  const scope = scopeOf(turn, frame, options);
  const value = expression.evaluate(scope);
  const bare = (part: Value | undefined): string =>
    textOf(part)
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, '');
  const source = expression.reads.find(
    (path) => maskingOf(turn, frame, path) && bare(value).includes(bare(scope.read(path.split('.')))),
  );
  return { value, masking: source === undefined ? undefined : maskingOf(turn, frame, source) };
}

/** Writes a variable with no question asked. `undefined` makes it unset. */
export function store(
  turn: Turn,
  frame: Frame,
  path: string,
  { value, masking = declaredMasking(turn, frame, path) }: Carried,
): void {
  const [holder, name] = holderOf(turn, frame, path);
  holder.values = withValueAt(holder.values, name.split('.'), value);
  if (masking && value != null) {
    holder.masks = { ...holder.masks, [name]: masking };
    keepSecret(turn.session, value, masking);
  } else if (holder.masks) delete holder.masks[name];
}

/** An authored write. It is refused, and traced, where the name is not the author's. */
export function write(turn: Turn, frame: Frame, path: string, carried: Carried): boolean {
  const reason = unwritable(turn.agentOf(frame), path);
  // The checker warns about a name that the runtime also uses; writing it is allowed.
  const refused = reason !== undefined && reason !== 'runtime';
  if (refused) turn.trace(frame, 'memory_error', { field: path, reason });
  else store(turn, frame, path, carried);
  return !refused;
}

/** Runs `SET` lines from top to bottom. One with no value leaves its variable as it was. */
export function assign(turn: Turn, frame: Frame, assignments: Assignment[], options?: ScopeOptions): void {
  const fields: string[] = [];
  for (const { target, value } of assignments) {
    const carried = evaluate(turn, frame, value, options);
    if (carried.value !== undefined && write(turn, frame, target.text, carried)) fields.push(target.text);
  }
  if (fields.length) turn.trace(frame, 'dsl_set', { fields });
}

/** Gives each declared variable that is unset its `INITIAL` value. */
export function initialize(turn: Turn, frame: Frame): void {
  for (const { name, initial } of turn.agentOf(frame).memory.session) {
    if (initial && readVariable(turn, frame, name.text) === undefined)
      store(turn, frame, name.text, { value: initial.evaluate(scopeOf(turn, frame)) ?? undefined });
  }
}
