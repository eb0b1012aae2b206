import { holds, type Step } from '@handback/language';
import { sayLine } from '../lines/lines';
import { scopeOf } from '../memory/scope';
import { spendAttempt, type FlowTurn, type Move } from './flow-turn';

/** The part of a step that a model carries out. With no model, the step goes on if it may, and else says so. */
export function reasonStage(run: FlowTurn, step: Step): Move {
  const { turn, frame, input } = run;
  if (!step.reasoning) return undefined;
  const { exitWhen } = step.reasoning;
  if (exitWhen && holds(exitWhen, scopeOf(turn, frame))) return undefined;
  turn.trace(frame, 'fallback_response', { reason: 'no_model', step: step.name.text });
  if (!exitWhen) return undefined;
  const exhausted = input && spendAttempt(run, step);
  if (!exhausted) sayLine(turn, frame, 'not_understood');
  return exhausted ?? 'wait';
}
