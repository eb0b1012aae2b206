import type { Delegate } from '@handback/language';
import { runDelegate } from '../delegate/delegate';
import { DELEGATE_TIMEOUT } from '../delegate/effect';
import type { Steps } from '../effect';
import { isEnabled } from '../handoff/availability';
import { sayLine } from '../lines/lines';
import { byTarget, describeWhen, isAllowed } from './control';
import { objectOf, refusal, type Called, type Offer, type Situation } from './task';

const isTimeout = ({ error }: { error: string }): boolean =>
  !DELEGATE_TIMEOUT.ok && error === DELEGATE_TIMEOUT.error;

function* callChosen(
  situation: Situation,
  target: string,
  entries: Delegate[],
  instruction?: string,
): Steps<Called> {
  const { turn, frame } = situation;
  const entry = entries.find(({ when }) => isAllowed(situation, when));
  if (!entry) {
    turn.trace(frame, 'constraint_check', { target, condition: entries[0]?.when?.source, result: false });
    return refusal('DELEGATE_CONDITION_BLOCKED', `The condition for ${target} does not hold.`);
  }
  const delegated = yield* runDelegate(turn, frame, entry, { instruction });
  if (delegated.ok) return { result: delegated.result };
  // The author's words for a failure stand, and the model adds none.
  if (delegated.stopped || entry.onFailure?.action === 'respond') return 'over';
  if (!isTimeout(delegated)) return refusal('DELEGATE_FAILED', delegated.error);
  // The customer has waited long enough.
  sayLine(turn, frame, 'failure_default');
  return 'over';
}

export function delegateOffers(situation: Situation): Offer[] {
  const { turn, frame } = situation;
  return byTarget(turn.agentOf(frame).delegates.filter((entry) => isEnabled(turn, frame, entry))).map(
    ([target, entries]) => {
      const purposes =
        entries.flatMap(({ purpose }) => purpose ?? []).join('; or: ') ||
        turn.program.agents.get(target)?.identity.goal;
      const inputs = [...new Set(entries.flatMap(({ input }) => input.map(({ right }) => right.text)))];
      return {
        name: `delegate_to_${target}`,
        description: `Have ${target} do this, unseen by the customer: ${JSON.stringify(purposes)}.${inputs.length ? ` It is given: ${inputs.join(', ')}.` : ''}${describeWhen(entries)}`,
        parameters: objectOf({
          instruction: {
            type: 'string',
            description: 'What it is to do. It sees nothing of the conversation.',
          },
        }),
        run: ({ instruction }) =>
          callChosen(situation, target, entries, typeof instruction === 'string' ? instruction : undefined),
      };
    },
  );
}
