import type { Value } from '@handback/language';
import type { Steps } from '../effect';
import { checkTriggers } from '../escalation/triggers';
import { enforce } from '../lifecycle/constraints';
import { askWithRetries, handleFailedCalls, handleModelError, screensReplies } from '../lifecycle/model';
import { sayLine } from '../lines/lines';
import { scrub } from '../memory/masking';
import type { Frame } from '../session';
import { callTools } from '../tools/call';
import type { Turn } from '../turn';
import { historyOf } from './history';
import { account, canAskModel, type ModelReply, type Round } from './model';
import { offersOf } from './offers';
import { bounded, messagesOf, systemPromptOf } from './prompt';
import { asksForSecret } from './secret-questions';
import { refusal, type Offer, type Situation, type Task } from './task';
import { traceReply } from './trace-reply';

const MAX_CALLS_PER_REPLY = 10;

/**
 * `replied`: the customer has the model's words. `over`: something else has taken the turn.
 * `silent`: the model had nothing to say. `unavailable`: there is none to ask, or it failed.
 */
export type Reasoned = 'replied' | 'over' | 'silent' | 'unavailable';

/** Gives each call's result, or nothing once a call has ended the model's part. */
function* runCalls(
  { turn, frame }: Situation,
  offers: Offer[],
  { text, toolCalls = [] }: ModelReply,
): Steps<Value[] | undefined> {
  const own = toolCalls.flatMap(
    ({ name, input }) => offers.find((each) => each.name === name)?.callOf?.(input) ?? [],
  );
  if (own.length)
    frame.calledByModel = [...new Set([...(frame.calledByModel ?? []), ...own.map(({ name }) => name)])];
  if (own.length === toolCalls.length && own.length <= MAX_CALLS_PER_REPLY) {
    const outcomes = yield* callTools(turn, frame, own);
    return outcomes.every((outcome) => outcome !== 'held') ? outcomes.map(({ result }) => result) : undefined;
  }
  const results: Value[] = [];
  for (const { name, input } of toolCalls) {
    const offer = offers.find((each) => each.name === name);
    if (!offer) turn.trace(frame, 'model_call_refused', { tool: name, reason: 'unknown_tool' });
    const called = !offer
      ? refusal(
          'UNKNOWN_TOOL',
          `There is no ${name}. The tools are: ${offers.map((each) => each.name).join(', ') || 'none'}.`,
        )
      : results.length < MAX_CALLS_PER_REPLY
        ? yield* offer.run(input, text)
        : refusal('TOO_MANY_CALLS', `At most ${MAX_CALLS_PER_REPLY} tools are run at a time.`);
    if (called === 'over') return undefined;
    results.push(called.result);
  }
  return results;
}

/** Calls the model, and again with its tools' results, until it replies or control passes on. */
function* converse(turn: Turn, frame: Frame, task: Task): Steps<Reasoned> {
  if (!canAskModel(turn, frame, 'reasoning')) return 'unavailable';
  const situation = { ...task, turn, frame };
  const { identity, execution } = turn.agentOf(frame);
  const offers = offersOf(situation);
  const speaks = identity.role !== 'router';
  if (!speaks && !offers.length) return 'silent';

  const prompt = {
    settings: execution.model,
    system: systemPromptOf(situation),
    messages: messagesOf(situation, yield* historyOf(turn, frame)),
    tools: offers.map(({ name, description, parameters }) => ({ name, description, parameters })),
    streams: speaks && !turn.session.delegation && !screensReplies(turn, frame),
  };
  const rounds: Round[] = [];
  const limit = task.step?.maxTurns ?? execution.model.maxIterations;
  while (rounds.length < limit) {
    if (!canAskModel(turn, frame, 'reasoning')) return 'unavailable';
    const { reply, attempts } = yield* askWithRetries(turn, frame, { ...prompt, rounds: [...rounds] });
    account(turn, frame, 'reasoning', attempts);
    if (!reply) return 'unavailable';
    traceReply(turn, frame, reply);
    if (!reply.toolCalls?.length) {
      // What it wrote beside its last calls was its reply, if it has nothing to add.
      const text = reply.text || rounds.at(-1)?.reply.text;
      if (!text || !speaks) return 'silent';
      if (yield* enforce(turn, frame, 'results')) return 'over';
      turn.say(frame, text);
      turn.session.deadEnds = undefined;
      // An authored question comes after it, and that is the one that the customer answers.
      turn.session.secretAsked =
        (!task.question && asksForSecret(turn.program, text, 'declared')) || undefined;
      return 'replied';
    }
    const results = yield* runCalls(situation, offers, reply);
    if (!results || handleFailedCalls(turn, frame, results)) return 'over';
    if (execution.escalationRecheckAfterTools && (yield* checkTriggers(turn, frame, task.utterance)))
      return 'over';
    if (task.settle && (yield* task.settle())) return 'over';
    rounds.push({ reply, results: results.map((result) => bounded(scrub(turn.session, result))) });
  }
  turn.trace(frame, 'error', { code: 'max_iterations', limit });
  sayLine(turn, frame, 'max_iterations');
  return 'replied';
}

/** Has the model take the agent's turn. Whatever becomes of the model, the customer learns what came of a call that they confirmed. */
export function* reason(turn: Turn, frame: Frame, task: Task): Steps<Reasoned> {
  const ended = yield* converse(turn, frame, task);
  const reasoned = (ended === 'unavailable' && !task.confirmed && handleModelError(turn, frame)) || ended;
  if (reasoned === 'replied' || reasoned === 'over' || !task.confirmed) return reasoned;
  sayLine(turn, frame, task.confirmed.ok ? 'call_done' : 'call_not_done');
  return 'replied';
}
