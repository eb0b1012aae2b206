import type { ResumeSource } from '@handback/language';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';

const MAX_REPLAYS = 1;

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
  if (turn.replays >= MAX_REPLAYS) {
    turn.trace(parent, 'resume_intent_depth_limit', {
      resumeMessageSource,
      limit: MAX_REPLAYS,
      reasonCode: 'resume_intent_depth_limit',
    });
    return undefined;
  }
  turn.replays++;
  turn.trace(parent, 'resume_intent', { resumeMessage: utterance.text, resumeMessageSource });
  return utterance;
}
