import { Priority } from '@handback/contracts';
import { textOf } from '@handback/language';
import { escalate } from '../escalation/escalate';
import { isMuted } from '../escalation/muting';
import { isAllowed } from './control';
import { objectOf, refusal, type Offer, type Situation } from './task';

const MAX_REASON_LENGTH = 500;

/** An agent that goes on after a person has answered does not send the same matter back. */
export function escalateOffers(situation: Situation): Offer[] {
  const { turn, frame, utterance } = situation;
  const triggers = turn.agentOf(frame).escalation?.triggers;
  if (!triggers || !utterance || utterance.escalated || turn.session.delegation) return [];
  const grounds = triggers.map(({ reason, priority }) => `${reason} (priority: ${priority})`).join('; ');
  return [
    {
      name: 'escalate_to_human',
      description: `Bring in a person, after you have tried once to help.${grounds && ` The grounds are: ${grounds}`}`,
      parameters: objectOf(
        {
          reason: { type: 'string', description: 'Why, in 5 to 500 characters.' },
          priority: { type: 'string', enum: Priority.options },
        },
        ['reason'],
      ),
      *run(input) {
        const reason = textOf(input['reason']).slice(0, MAX_REASON_LENGTH);
        const open = triggers.filter(
          (each) => isAllowed(situation, each.when) && !isMuted(turn, frame, each),
        );
        const trigger = open.find((each) => each.reason === reason) ?? open[0];
        if (triggers.length && !trigger) {
          turn.trace(frame, 'escalation_rejected', { reasonCode: 'ESCALATION_TRIGGER_NOT_MATCHED' });
          return refusal('ESCALATION_TRIGGER_NOT_MATCHED', 'None of the grounds holds.');
        }
        const priority = textOf(input['priority']) || trigger?.priority;
        if (
          yield* escalate(turn, frame, {
            reason,
            priority,
            tags: trigger?.tags,
            trigger: trigger && triggers.indexOf(trigger),
          })
        )
          return 'over';
        return refusal(
          'ESCALATION_REFUSED',
          `Give a reason of 5 to 500 characters, and one of: ${Priority.options.join(', ')}.`,
        );
      },
    },
  ];
}
