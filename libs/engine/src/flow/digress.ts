import { holds, type Digression, type Step } from '@handback/language';
import type { Steps } from '../effect';
import { scopeOf } from '../memory/scope';
import { runActions } from './actions';
import { rest, type FlowTurn, type Move } from './flow-turn';

const wordsOf = (text: string): string =>
  ` ${text
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu)
    ?.join(' ')} `;

function matchOf({ turn, frame, utterance, collected }: FlowTurn, offered: Digression[]): number {
  if (!utterance || utterance.sensitive || !collected || !offered.length) return -1;
  const scope = scopeOf(turn, frame, { utterance });
  const allowed = ({ condition }: Digression): boolean => !condition || holds(condition, scope);
  const classified = offered.findIndex(
    (each) => each.intent.text === collected.understanding.intent?.category && allowed(each),
  );
  if (classified >= 0) return classified;
  const said = wordsOf(utterance.text);
  // An answer may well hold an intent's name, as in a reason to cancel, without asking for it.
  const cues = ({ keywords, intent }: Digression): string[] =>
    collected.answered ? keywords : [...keywords, intent.text];
  return offered.findIndex((each) => cues(each).some((cue) => said.includes(wordsOf(cue))) && allowed(each));
}

/** Runs the digression that the message raises, or goes on with one that paused. Gives nothing when the step is to go on. */
export function* digress(run: FlowTurn, step: Step): Steps<Move> {
  const { turn, frame, flow, cursor, utterance } = run;
  const offered = [...step.subIntents, ...step.digressions, ...flow.digressions];
  const { aside } = cursor;
  const index = aside?.index ?? matchOf(run, offered);
  const digression = offered[index];
  if (!digression) return undefined;
  if (!aside) turn.trace(frame, 'digression', { intent: digression.intent.text, step: step.name.text });

  const { exit, path = [] } = yield* runActions(turn, frame, digression.actions, { utterance }, aside?.path);
  cursor.aside = exit?.type === 'held' ? { index, path } : undefined;
  // The question is still open, and the message was no attempt at it.
  frame.asked = run.collected?.unanswered?.name.text;
  run.input = run.collected = undefined;
  if (exit?.type === 'resume' || (!exit && step.subIntents.includes(digression))) return undefined;
  return !exit || exit.type === 'stop' ? yield* rest(run) : exit;
}
