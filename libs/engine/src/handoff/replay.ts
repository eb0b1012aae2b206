import type { ResumeSource } from '@handback/language';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';

/** Replays in one turn. A flow child's return may climb through several parents. */
const MAX_REPLAYS = { reasoning: 1, flow: 4 };

/** The message that a return sends back through the parent's routes, if there is one that may be. */
export function messageToReplay(
  turn: Turn,
  parent: Frame,
  child: Frame,
  resumeWith?: ResumeSource,
  forwarded?: Utterance,
): Utterance | undefined {
  const resumeMessageSource =
    resumeWith ?? (forwarded ? 'forwarded_return_message' : 'original_handoff_utterance');
  const utterance = {
    original_handoff_utterance: child.origin?.utterance,
    latest_child_user_utterance: child.latest,
    latest_session_user_utterance: turn.utterance ?? child.latest,
    forwarded_return_message: forwarded,
  }[resumeMessageSource];

  if (!utterance || utterance.sensitive) {
    turn.trace(parent, 'resume_intent_skipped', {
      resumeMessageSource,
      reason: utterance ? 'sensitive_answer' : 'no_message',
    });
    return undefined;
  }
  const limit = MAX_REPLAYS[turn.agentOf(child).flow ? 'flow' : 'reasoning'];
  if (turn.replays >= limit) {
    turn.trace(parent, 'resume_intent_depth_limit', {
      resumeMessageSource,
      limit,
      reasonCode: 'resume_intent_depth_limit',
    });
    return undefined;
  }
  turn.replays++;
  turn.trace(parent, 'resume_intent', { resumeMessage: utterance.text, resumeMessageSource });
  return utterance;
}
