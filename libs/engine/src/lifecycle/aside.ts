import type { Action } from '@handback/language';
import type { Steps } from '../effect';
import { runActions, type Ran } from '../flow/actions';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';

/** Runs the actions of a hook or of `ON_START`. They cannot wait for the customer, and leave a pending confirmation alone. */
export function* runAside(turn: Turn, frame: Frame, actions: Action[], utterance?: Utterance): Steps<Ran> {
  const { held } = frame;
  const wasAside = turn.aside;
  frame.held = undefined;
  turn.aside = true;
  try {
    return yield* runActions(turn, frame, actions, { utterance });
  } finally {
    frame.held = held;
    turn.aside = wasAside;
  }
}
