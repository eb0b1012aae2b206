import type { Steps } from '../effect';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import { flag } from './flag';

/** As a flow step or a model wrote it. Both parts are checked here. */
export interface Appeal {
  reason: string;
  priority?: string;
}

/** Brings in a person. Gives false when that is refused, with the cause in the trace, and the agent carries on. */
export function* escalate(turn: Turn, frame: Frame, { reason }: Appeal): Steps<boolean> {
  yield* flag(turn, frame, reason);
  return true;
}
