import { holds, type Completion } from '@handback/language';
import type { Steps } from './effect';
import { eraseTransient } from './gather/fields';
import { returnFinished } from './handoff/return';
import { reopen, staysOpen, storeSnapshot } from './lifecycle/completion';
import { enforce } from './lifecycle/constraints';
import { runHook } from './lifecycle/hooks';
import { render, sayLine } from './lines/lines';
import { scopeOf } from './memory/scope';
import { assign } from './memory/write';
import { endSession, type Frame, type Utterance } from './session';
import type { Turn } from './turn';

/** The first `COMPLETE` entry that holds. */
export function completionOf(
  turn: Turn,
  frame: Frame,
  source: 'post_turn_eval' | 'flow_transition' | 'terminal_step',
  utterance?: Utterance,
): Completion | undefined {
  const scope = scopeOf(turn, frame, { utterance });
  const completion = turn.agentOf(frame).completions.find(({ when }) => holds(when, scope));
  if (completion)
    turn.trace(frame, 'completion_check', { condition: completion.when.source, result: true, source });
  return completion;
}

/** Finishes the active agent. A returnable child returns; any other agent ends the session. */
export function* complete(turn: Turn, frame: Frame, completion?: Completion): Steps {
  if (yield* enforce(turn, frame, 'completion')) return;
  const returns = frame.origin?.returns;
  const stays = completion !== undefined && staysOpen(turn, frame, completion);
  assign(turn, frame, completion?.set ?? []);
  if (completion?.store) storeSnapshot(turn, frame, completion.store);
  const modelContext = completion?.modelContext && render(turn, frame, completion.modelContext);
  if (completion?.respond) turn.say(frame, render(turn, frame, completion.respond), modelContext);
  if (stays) return reopen(turn, frame, completion);
  // A flow that has just said its last words needs no stock line after them.
  const owesLastWords = (completion && !completion.respond) || !turn.hasReplied;
  if (!returns && !turn.session.delegation && owesLastWords) sayLine(turn, frame, 'conversation_complete');
  eraseTransient(turn, frame);
  if (returns) return yield* returnFinished(turn, frame);
  yield* runHook(turn, frame, 'after_agent');
  turn.trace(frame, 'decision', { decisionKind: 'completion', decision: 'complete' });
  endSession(turn.session, turn.now, 'completed');
}
