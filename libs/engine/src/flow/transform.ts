import { holds, textOf, valueAt, type Scope, type Transform, type Value } from '@handback/language';
import { scopeOf } from '../memory/scope';
import { evaluate, write } from '../memory/write';
import type { Frame } from '../session';
import type { Turn } from '../turn';

function compare(a: Value | undefined, b: Value | undefined): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  return textOf(a) < textOf(b) ? -1 : Number(textOf(a) > textOf(b));
}

/** Filters, maps, sorts and limits a list, in that order. What is not a list counts as an empty one. */
export function applyTransform(
  turn: Turn,
  frame: Frame,
  { source, item, into, filter, map, sort, limit }: Transform,
): void {
  const { value, masking } = evaluate(turn, frame, source);
  const scopeFor = (member: Value): Scope => scopeOf(turn, frame, { locals: { [item]: member } });
  const members = (Array.isArray(value) ? value : [])
    .filter((member) => !filter || holds(filter, scopeFor(member)))
    .map((member) => (map ? (map.evaluate(scopeFor(member)) ?? null) : member));
  if (sort)
    members.sort(
      (a, b) => compare(valueAt(a, sort.path), valueAt(b, sort.path)) * (sort.descending ? -1 : 1),
    );
  write(turn, frame, into.text, { value: members.slice(0, limit), masking });
}
