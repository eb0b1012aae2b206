import { holds, type Condition, type Route } from '@handback/language';
import { complete, completionOf } from '../complete';
import type { Steps } from '../effect';
import { missingFields } from '../gather/fields';
import { isEnabled } from '../handoff/availability';
import { returnEarly } from '../handoff/return';
import { handOff } from '../handoff/transfer';
import { scopeOf } from '../memory/scope';
import { schemaOfVariables, setFromModel, writableIn } from './set-context';
import { objectOf, refusal, type Called, type Offer, type Situation } from './task';

/** Code outranks the model: its call vouches for the prose in a condition, and never for the expression. */
export const isAllowed = ({ turn, frame, utterance }: Situation, when?: Condition): boolean =>
  !when?.test || holds(when.test, scopeOf(turn, frame, { utterance }));

/** The entries for each target, in the order written. */
export function byTarget<Entry extends { to: { text: string } }>(entries: Entry[]): [string, Entry[]][] {
  const targets = new Set(entries.map(({ to }) => to.text));
  return [...targets].map((target) => [target, entries.filter(({ to }) => to.text === target)]);
}

export const describeWhen = (entries: { when?: Condition }[]): string =>
  entries.every(({ when }) => when)
    ? ` Only when: ${entries.map(({ when }) => when?.source).join('; or: ')}`
    : '';

function* takeChosenRoute(situation: Situation, target: string, routes: Route[]): Steps<Called> {
  const { turn, frame, utterance } = situation;
  const hasSentItBack =
    turn.handedBack.includes(target) ||
    turn.session.paused?.some(({ agent, latest }) => agent === target && latest === utterance);
  if (hasSentItBack) return refusal('HANDOFF_REFUSED', `${target} has just sent this message back.`);
  const route = routes.find(({ when }) => isAllowed(situation, when));
  turn.trace(frame, 'handoff_condition_check', {
    target,
    condition: (route ?? routes[0])?.when?.source,
    result: route !== undefined,
    reasonCode: route ? undefined : 'handoff_condition_blocked',
    chosenBy: 'model',
  });
  if (!route) return refusal('HANDOFF_CONDITION_BLOCKED', `The condition for ${target} does not hold.`);
  const finished = route.when !== undefined && !route.when.prose;
  return (yield* handOff(turn, frame, route, utterance, { finished }))
    ? 'over'
    : refusal('HANDOFF_REFUSED', `${target} cannot take the conversation now.`);
}

/** An agent that goes on after a child has no message to route. */
export function routeOffers(situation: Situation): Offer[] {
  const { turn, frame, utterance } = situation;
  const enabled = utterance
    ? turn.agentOf(frame).routes.filter((route) => isEnabled(turn, frame, route))
    : [];
  return byTarget(enabled).map(([target, routes]) => {
    const { description, goal = '' } = turn.program.agents.get(target)?.identity ?? {};
    return {
      name: `handoff_to_${target}`,
      description: `Pass the conversation to ${target}: ${JSON.stringify(description ?? goal)}.${describeWhen(routes)}`,
      parameters: objectOf(),
      run: () => takeChosenRoute(situation, target, routes),
    };
  });
}

/** Finishing applies the return's effects, so the agent's own rules have the last word on it. */
const completeOffer = (situation: Situation): Offer => ({
  name: '__complete__',
  description:
    'End your part once your goal is met, with its outcome. Write your last words to the customer in the same reply.',
  parameters: schemaOfVariables(writableIn(situation)),
  *run(input, text) {
    const { turn, frame, utterance } = situation;
    const { fields, completions } = turn.agentOf(frame);
    setFromModel(situation, input);
    const completion = completionOf(turn, frame, 'post_turn_eval', utterance);
    if (completions.length && !completion)
      return refusal(
        'NOT_COMPLETE',
        `You are done only when: ${completions.map(({ when }) => when.source).join('; or: ')}`,
      );
    const [missing] = missingFields(turn, frame, fields);
    if (!completion && missing) return refusal('GATHER_INCOMPLETE', `${missing.name.text} is missing.`);
    if (!completion?.respond) turn.say(frame, text);
    yield* complete(turn, frame, completion);
    return 'over';
  },
});

export function returnOffers(situation: Situation): Offer[] {
  const { turn, frame, utterance, step } = situation;
  if (!frame.origin?.returns) return [];
  const early: Offer = {
    name: '__return_to_parent__',
    description:
      "Hand back when the customer's message is outside your goal. It is passed on, and you keep what you have gathered.",
    parameters: objectOf(),
    *run() {
      yield* returnEarly(turn, frame, utterance);
      return 'over';
    },
  };
  // A flow ends by its own steps.
  return turn.agentOf(frame).tools.size && !step ? [early, completeOffer(situation)] : [early];
}
