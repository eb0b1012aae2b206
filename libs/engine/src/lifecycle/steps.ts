import type { Step } from '@handback/language';
import type { Steps } from '../effect';
import { SUCCEEDED } from '../flow/actions';
import type { Stage } from '../flow/cursor';
import type { FlowTurn } from '../flow/flow-turn';
import { sayLine } from '../lines/lines';
import { resetVariables } from '../memory/write';
import type { ToolError } from '../tools/effect';
import { enforce } from './constraints';
import { handleToolError } from './errors';

/** Rules are checked on entering a step, and where a message finds the flow. */
export function* beforeStage({ turn, frame, cursor, moved, collected }: FlowTurn): Steps<'wait' | undefined> {
  const enters = cursor.stage === 'enter' && !cursor.path;
  if (enters) resetVariables(turn, frame, 'per_step');
  const isDue = enters || (!moved && !frame.held);
  return isDue && (yield* enforce(turn, frame, enters ? 'step' : 'extraction', collected))
    ? 'wait'
    : undefined;
}

/** What follows a failed call that the step's own branches do not take. With no handler, the next message tries again. */
export function afterFailedCall(
  { turn, frame, cursor }: FlowTurn,
  step: Step,
  error: ToolError,
): Stage | 'wait' | 'stay' {
  const handled = handleToolError(turn, frame, error);
  if (!handled) {
    turn.trace(frame, 'error', {
      code: 'tool_error',
      subtype: error.code,
      message: error.message,
      step: cursor.step,
    });
    sayLine(turn, frame, 'error_default');
  }
  if (handled !== 'continue') return 'wait';
  // The step's own reply speaks of a call that worked, so it is skipped with it.
  if (cursor.stage === 'call') return step.onInput.length ? 'input' : 'then';
  if (cursor.path) cursor.path = [...cursor.path, SUCCEEDED];
  return 'stay';
}
