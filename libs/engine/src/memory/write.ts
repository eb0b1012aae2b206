import {
  fieldsOf,
  isWithin,
  persistentAt,
  sourcesOf,
  textOf,
  unwritable,
  type Assignment,
  type Expression,
  type Masking,
  type Value,
} from '@handback/language';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import { maskAt, withWrite, type FactWrite } from './facts';
import { grantAt, isGranted, ownPath, sharedPath } from './holders';
import { keepSecret } from './masking';
import { withValueAt } from './paths';
import { readVariable, scopeOf, type ScopeOptions } from './scope';
import { warnOfType } from './types';

/** A value on its way from one variable to another. It takes its sensitivity along. */
export interface Carried {
  value: Value | undefined;
  masking?: Masking;
}

export function declaredMasking(turn: Turn, frame: Frame, path: string): Masking | undefined {
  const agent = turn.agentOf(frame);
  const covers = ({ name, masking }: { name: { text: string }; masking?: Masking }): boolean =>
    masking !== undefined && isWithin(path, name.text);
  return (fieldsOf(agent).find(covers) ?? agent.memory.session.find(covers) ?? persistentAt(agent, path))
    ?.masking;
}

/** Set when the variable, a part of it, or something that it is part of is sensitive. */
export function maskingOf(turn: Turn, frame: Frame, path: string): Masking | undefined {
  if ((path === 'input' || path === 'turn_input') && turn.utterance?.sensitive) return { display: 'redact' };
  const shared = sharedPath(turn, frame, path);
  const { memory } = turn.session;
  if (shared === undefined) return maskAt(frame, ownPath(path));
  return (memory && maskAt(memory, shared)) ?? maskAt(frame, ownPath(path));
}

export const carry = (turn: Turn, frame: Frame, path: string): Carried => ({
  value: readVariable(turn, frame, path),
  masking: maskingOf(turn, frame, path),
});

/** A result is sensitive when it is made from a sensitive value, and not when it only tests one. */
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
    (path) =>
      maskingOf(turn, frame, path) &&
      (sourcesOf(expression).includes(path) || bare(value).includes(bare(scope.read(path.split('.'))))),
  );
  return { value, masking: source === undefined ? undefined : maskingOf(turn, frame, source) };
}

function storeOwn(frame: Frame, write: FactWrite): void {
  const { values, masks } = withWrite(frame, write);
  frame.values = values;
  if (masks || frame.masks) frame.masks = masks;
}

/** Writes a variable with no question asked. `undefined` makes it unset. */
export function store(
  turn: Turn,
  frame: Frame,
  path: string,
  { value, masking = declaredMasking(turn, frame, path) }: Carried,
): void {
  const { session } = turn;
  const shared = sharedPath(turn, frame, path);
  const write = { path: shared ?? ownPath(path), value, masking: value == null ? undefined : masking };
  if (write.masking) keepSecret(session, value, write.masking);
  if (value != null) warnOfType(turn, frame, path, value);
  if (shared !== undefined) {
    session.memory = withWrite(session.memory ?? { values: {} }, write);
    if (isGranted(path)) storeOwn(frame, { ...write, path: ownPath(path) });
  } else if (path.startsWith('_metadata.') && !write.masking) {
    // Every agent sees the same `_metadata`.
    session.metadata = withValueAt(session.metadata ?? {}, path.split('.').slice(1), value);
  } else storeOwn(frame, write);
}

/** Why this agent may not have `path` written, if it may not. */
export const refusalOf = (turn: Turn, frame: Frame, path: string): string | undefined =>
  isGranted(path) && grantAt(frame, path) !== 'readwrite'
    ? 'granted_memory_read_only'
    : unwritable(turn.agentOf(frame), path);

/** Traces a refusal. The checker warns about a name that the runtime also uses; writing it is allowed. */
export function isWritable(turn: Turn, frame: Frame, path: string): boolean {
  const reason = refusalOf(turn, frame, path);
  const refused = reason !== undefined && reason !== 'runtime';
  if (refused) turn.trace(frame, 'memory_error', { field: path, reason });
  return !refused;
}

/** An authored write. It is refused, and traced, where the name is not the author's. */
export function write(turn: Turn, frame: Frame, path: string, carried: Carried): boolean {
  const writable = isWritable(turn, frame, path);
  if (writable) store(turn, frame, path, carried);
  return writable;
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

/** Gives the variables with this `RESET` their initial values again. */
export function resetVariables(turn: Turn, frame: Frame, when: 'per_activation' | 'per_step'): void {
  for (const { name, initial, reset } of turn.agentOf(frame).memory.session) {
    if (reset === when)
      store(turn, frame, name.text, { value: initial?.evaluate(scopeOf(turn, frame)) ?? undefined });
  }
}
