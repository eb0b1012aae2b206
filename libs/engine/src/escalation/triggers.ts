import type { Trigger } from '@handback/language';
import { conditionHolds } from '../conditions';
import type { Steps } from '../effect';
import { assign } from '../memory/write';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';
import { bringPerson, escalate } from './escalate';
import { isMuted, readsMessage } from './muting';
import { latestTask } from './task';

function outcomeOf(turn: Turn, frame: Frame, trigger: Trigger, utterance?: Utterance): string {
  const { when } = trigger;
  if (isMuted(turn, frame, trigger))
    return latestTask(turn.session)?.outcome === 'refused' ? 'suppressed_after_failed_transfer' : 'settled';
  if (utterance?.escalated && readsMessage(trigger)) return 'settled';
  if (conditionHolds(turn, frame, when, utterance)) return 'match';
  return when.test ? 'skip' : 'prompt_only';
}

/** Escalates on the first trigger that holds, or because the customer wants a person. Gives true when that ends the turn. */
export function* checkTriggers(turn: Turn, frame: Frame, utterance?: Utterance): Steps<boolean> {
  const { session, program } = turn;
  const understanding = utterance?.escalated ? undefined : utterance?.understood[frame.agent];
  const isNew = understanding && utterance === turn.utterance;
  const acceptsOffer = isNew && session.offeredPerson && (understanding.yes || understanding.wantsPerson);
  if (isNew) session.offeredPerson = undefined;

  for (const [index, trigger] of turn.agentOf(frame).escalation?.triggers.entries() ?? []) {
    const outcome = outcomeOf(turn, frame, trigger, utterance);
    const condition = trigger.when.source;
    turn.trace(frame, 'escalation_trigger_check', { decisionKind: 'escalation', condition, outcome });
    if (outcome !== 'match') continue;
    assign(turn, frame, trigger.set, { utterance });
    return yield* escalate(turn, frame, { ...trigger, trigger: index });
  }
  if (acceptsOffer) return yield* bringPerson(turn, frame, 'The agent could not help');
  if (!understanding?.wantsPerson || !program.settings.escalation.on_request) return false;
  return yield* bringPerson(turn, frame, 'The customer asked for a person');
}

/** With `escalation_recheck_after_tools`, runs the triggers again if a tool has answered since the trace had `since` events. */
export function* recheckAfterTools(turn: Turn, frame: Frame, since: number): Steps<boolean> {
  if (!turn.agentOf(frame).execution.escalationRecheckAfterTools) return false;
  return (
    turn.traced.slice(since).some(({ type }) => type === 'tool_call') && (yield* checkTriggers(turn, frame))
  );
}
