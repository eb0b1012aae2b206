import type { OnFailure } from '@handback/language';
import type { Steps } from './effect';
import { flag } from './escalation/flag';
import { handleError, type Fault } from './lifecycle/errors';
import { respond, sayLine } from './lines/lines';
import type { Frame } from './session';
import type { Turn } from './turn';

/** Runs a route's or a delegate's `ON_FAILURE`, or else the agent's `ON_ERROR`. Gives true when the agent must not carry on. */
export function* runOnFailure(
  turn: Turn,
  frame: Frame,
  onFailure: OnFailure | undefined,
  reason: string,
  { type, subtype }: Omit<Fault, 'message'> = { type: 'routing_error' },
): Steps<boolean> {
  if (!onFailure) return handleError(turn, frame, { type, subtype, message: reason }) === 'stopped';
  if (onFailure.action === 'escalate') yield* flag(turn, frame, reason);
  if (onFailure.action === 'respond') {
    if (onFailure.text) respond(turn, frame, onFailure.text);
    else sayLine(turn, frame, 'failure_default');
  }
  return onFailure.action === 'escalate';
}
