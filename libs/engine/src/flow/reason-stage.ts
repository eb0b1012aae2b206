import { holds, type Step } from '@handback/language';
import type { Steps } from '../effect';
import { sayLine } from '../lines/lines';
import { scopeOf } from '../memory/scope';
import { takeConfirmation } from '../reasoning/confirmation';
import { reason } from '../reasoning/loop';
import { hasFailed } from '../reasoning/model';
import { spendAttempt, type FlowTurn, type Move } from './flow-turn';

/** The part of a step that a model carries out. With no model, the step goes on if it may, and else says so. */
export function* reasonStage(run: FlowTurn, step: Step): Steps<Move> {
  const { turn, frame, input, utterance } = run;
  if (!step.reasoning) return undefined;
  const { exitWhen } = step.reasoning;
  const exitHolds = (): boolean => exitWhen !== undefined && holds(exitWhen, scopeOf(turn, frame));
  const confirmed = yield* takeConfirmation(turn, frame, input);
  if (!confirmed && exitHolds()) return undefined;

  const traced = { step: step.name.text };
  turn.trace(frame, 'reasoning_zone_enter', traced);
  const outcome = yield* reason(turn, frame, { utterance, step: step.reasoning, confirmed });
  turn.trace(frame, 'reasoning_zone_exit', { ...traced, outcome });
  if (outcome === 'over') return 'wait';
  if (outcome === 'unavailable') turn.trace(frame, 'fallback_response', { reason: 'no_model', ...traced });
  if (!exitWhen || exitHolds()) return undefined;
  const exhausted = input && spendAttempt(run, step);
  if (!exhausted && outcome !== 'replied')
    sayLine(turn, frame, hasFailed(turn, 'reasoning') ? 'error_default' : 'not_understood');
  return exhausted ?? 'wait';
}
