import { matchOf, type Condition } from '@handback/language';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import { scopeOf, type ScopeOptions } from './scope';
import { maskingOf, store } from './write';

/** Keeps the groups that a branch's `matches` found, as `match`. They are as sensitive as what was searched. */
export function keepMatch(
  turn: Turn,
  frame: Frame,
  when: Condition | undefined,
  options: ScopeOptions,
): void {
  const value = when?.test && matchOf(when.test, scopeOf(turn, frame, options));
  if (!value) return;
  const masking = when.test?.reads.map((path) => maskingOf(turn, frame, path)).find(Boolean);
  store(turn, frame, 'match', { value, masking });
}
