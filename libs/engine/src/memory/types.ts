import { isMap, persistentAt, type SessionVariable, type Value } from '@handback/language';
import type { Frame } from '../session';
import type { Turn } from '../turn';

const spelt =
  (pattern: RegExp) =>
  (value: Value): boolean =>
    typeof value === 'string' && pattern.test(value);

const TYPES = new Map<SessionVariable['type'], (value: Value) => boolean>([
  ['string', (value) => typeof value === 'string'],
  ['number', (value) => typeof value === 'number'],
  ['boolean', (value) => typeof value === 'boolean'],
  ['date', spelt(/^\d{4}-\d\d-\d\d/)],
  ['datetime', spelt(/^\d{4}-\d\d-\d\dT\d\d:\d\d/)],
  ['array', Array.isArray],
  ['object', isMap],
]);

/** A value of the wrong `TYPE` is stored as it is, and traced. */
export function warnOfType(turn: Turn, frame: Frame, field: string, value: Value): void {
  const agent = turn.agentOf(frame);
  const declared = agent.memory.session.find(({ name }) => name.text === field) ?? persistentAt(agent, field);
  if (declared?.name.text !== field || (TYPES.get(declared.type?.toLowerCase())?.(value) ?? true)) return;
  turn.trace(frame, 'memory_type_mismatch', {
    field,
    expected: declared.type,
    actual: Array.isArray(value) ? 'array' : typeof value,
  });
}
