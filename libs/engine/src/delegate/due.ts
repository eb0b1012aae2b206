import type { Delegate } from '@handback/language';
import { complete, completionOf } from '../complete';
import { conditionHolds } from '../conditions';
import { PASSED, type Steps } from '../effect';
import { checkTriggers } from '../escalation/triggers';
import { scriptedTargets } from '../flow/flow-turn';
import { isEnabled } from '../handoff/availability';
import { takeRoute } from '../handoff/routes';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';
import { inputOf, runDelegate } from './delegate';

/** A true entry fires once in a turn, and after a success only when its `INPUT` has changed. */
function dueDelegate(turn: Turn, frame: Frame, utterance?: Utterance): Delegate | undefined {
  const agent = turn.agentOf(frame);
  return agent.delegates.find(
    (entry, at) =>
      entry.when &&
      isEnabled(turn, frame, entry) &&
      !turn.delegated.includes(entry) &&
      !scriptedTargets(agent).has(entry.to.text) &&
      conditionHolds(turn, frame, entry.when, utterance) &&
      frame.delegated?.[at] !== JSON.stringify(inputOf(turn, frame, entry)),
  );
}

/** Runs the entries that fire by themselves, from the top. Gives true when what came back has ended the agent's turn. */
export const runDueDelegates = (turn: Turn, frame: Frame, utterance?: Utterance): Steps<boolean> =>
  turn.agentOf(frame).delegates.length ? runEachDue(turn, frame, utterance) : PASSED;

function* runEachDue(turn: Turn, frame: Frame, utterance?: Utterance): Steps<boolean> {
  for (let entry; (entry = dueDelegate(turn, frame, utterance));) {
    if ((yield* runDelegate(turn, frame, entry)).stopped) return true;
    if (yield* checkTriggers(turn, frame)) return true;
    // A flow finds its own way on.
    if (turn.agentOf(frame).flow) continue;
    if (yield* takeRoute(turn, frame, utterance)) return true;
    const completion = completionOf(turn, frame, 'post_turn_eval', utterance);
    if (completion) {
      yield* complete(turn, frame, completion);
      return true;
    }
  }
  return false;
}
