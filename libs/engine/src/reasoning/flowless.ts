import type { Field } from '@handback/language';
import type { Cause } from '../agent-turn';
import { complete, completionOf } from '../complete';
import { runDueDelegates } from '../delegate/due';
import type { Steps } from '../effect';
import { ask, promptOf } from '../gather/ask';
import type { Collected } from '../gather/collect';
import { missingFields } from '../gather/fields';
import { takeRoute } from '../handoff/routes';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import { reason } from './loop';
import type { Task } from './task';

/** The agent's own rules, tried again on what the model's tools have changed. */
const settling = (turn: Turn, frame: Frame, task: Task): Task => ({
  ...task,
  *settle() {
    const { utterance } = task;
    if (utterance && (yield* takeRoute(turn, frame, utterance))) return true;
    if (yield* runDueDelegates(turn, frame, utterance)) return true;
    const completion = completionOf(turn, frame, 'post_turn_eval', utterance);
    if (completion) yield* complete(turn, frame, completion);
    return completion !== undefined;
  },
});

/** Asks for a missing field as its author wrote it. A customer who met the question with one of their own is answered first. */
export function* askAfterAside(
  turn: Turn,
  frame: Frame,
  missing: Field[],
  task: Task,
  collected?: Collected,
): Steps {
  const { unanswered, answered, rejection, understanding } = collected ?? {};
  const isAside =
    unanswered &&
    !answered &&
    !rejection &&
    (understanding?.act === 'request' || understanding?.act === 'unsure');
  const [next] = missing;
  if (!next || !(isAside || task.confirmed) || task.utterance?.sensitive)
    return ask(turn, frame, missing, collected);
  const reasoned = yield* reason(
    turn,
    frame,
    settling(turn, frame, { ...task, question: promptOf(turn, frame, next) }),
  );
  if (reasoned !== 'over')
    ask(turn, frame, missingFields(turn, frame, missing), reasoned === 'replied' ? undefined : collected);
}

/** Lets the model take a turn that no rule has. Gives false when the customer is still owed an answer. */
export function* answerByModel(turn: Turn, frame: Frame, cause: Cause, task: Task): Steps<boolean> {
  const { supervisor, identity } = turn.agentOf(frame);
  // Its child has answered, and one that only routes has nothing to add.
  if (cause === 'resume' && turn.hasReplied && (supervisor || identity.role === 'router')) return false;
  const reasoned = yield* reason(turn, frame, settling(turn, frame, task));
  return reasoned === 'replied' || reasoned === 'over';
}
