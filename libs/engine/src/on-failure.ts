import type { OnFailure } from '@handback/language';
import type { Steps } from './effect';
import { flag } from './escalation/flag';
import { respond, sayLine } from './lines/lines';
import type { Frame } from './session';
import type { Turn } from './turn';

/** Runs a route's or a delegate's `ON_FAILURE`. Gives true when the agent must not carry on. */
export function* runOnFailure(
  turn: Turn,
  frame: Frame,
  onFailure: OnFailure | undefined,
  reason: string,
): Steps<boolean> {
  if (onFailure?.action === 'escalate') yield* flag(turn, frame, reason);
  if (onFailure?.action === 'respond') {
    if (onFailure.text) respond(turn, frame, onFailure.text);
    else sayLine(turn, frame, 'failure_default');
  }
  return onFailure?.action === 'escalate';
}
