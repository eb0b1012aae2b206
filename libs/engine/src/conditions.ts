import { holds, type Condition, type Values } from '@handback/language';
import { scopeOf } from './memory/scope';
import type { Frame, Utterance } from './session';
import type { Turn } from './turn';

/** Code outranks the model: the expression part must hold, whatever was made of the prose. */
export function conditionHolds(
  turn: Turn,
  frame: Frame,
  { test, prose }: Condition,
  utterance?: Utterance,
  locals?: Values,
): boolean {
  if (test && !holds(test, scopeOf(turn, frame, { utterance, locals }))) return false;
  return !prose || (utterance?.understood[frame.agent]?.holds?.includes(prose) ?? false);
}
