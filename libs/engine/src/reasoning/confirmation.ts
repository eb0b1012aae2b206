import { SKIPPED, type Steps } from '../effect';
import type { Frame, Utterance } from '../session';
import { answerConfirmation } from '../tools/call';
import type { Turn } from '../turn';
import type { Task } from './task';

/** Settles a call of the model's that waits for the customer's yes. Code runs it, with the arguments that were shown. */
export function takeConfirmation(turn: Turn, frame: Frame, utterance?: Utterance): Steps<Task['confirmed']> {
  const tool = frame.held?.tool;
  return tool && utterance && utterance === turn.utterance ? settle(turn, frame, utterance, tool) : SKIPPED;
}

function* settle(turn: Turn, frame: Frame, utterance: Utterance, tool: string): Steps<Task['confirmed']> {
  const { ok, result } = yield* answerConfirmation(turn, frame, utterance);
  return { tool, ok, result };
}
