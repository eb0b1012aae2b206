import { holds, isEmpty, optionalPathsOf, type Access } from '@handback/language';
import { scopeOf } from '../memory/scope';
import type { Frame } from '../session';
import type { Turn } from '../turn';

/** Whether a route or a delegate entry may be used now. A flag that never arrived switches it off, even under `OR`. */
export function isEnabled(turn: Turn, frame: Frame, { enabledWhen }: Access): boolean {
  if (!enabledWhen) return true;
  const scope = scopeOf(turn, frame);
  const optional = optionalPathsOf(enabledWhen);
  const isKnown = (path: string): boolean => optional.includes(path) || !isEmpty(scope.read(path.split('.')));
  return enabledWhen.reads.every(isKnown) && holds(enabledWhen, scope);
}
