import type { Reads } from '@handback/contracts';
import { fieldsOf, holds, REDACT, rootOf, type Agent, type Expression, type Field } from '@handback/language';
import type { Steps } from '../effect';
import { fieldsInReach } from '../flow/flow';
import { isEnabled } from '../handoff/availability';
import { keepSecret, scrub } from '../memory/masking';
import { scopeOf } from '../memory/scope';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';
import { proseOf, understandEffect, type Question, type Understanding } from '../understand';
import { historyOf } from './history';
import { account, canAskModel, hasFailed, type Attempt, type ModelMessage } from './model';
import { mayHoldSecret } from './privacy';
import { isGuarded } from './variables';

const MAX_AGENTS_AHEAD = 8;
const RECENT_MESSAGES = 6;

/** One agent's share of a model's reading. */
export interface Share {
  question: Question;
  /** The fields that the model is told of. The rest are left to the built-in understanding. */
  fields: Field[];
}

/** Comes with a question that a model may be asked. */
export interface Consultation {
  /** The message, with known secrets masked. */
  text: string;
  recent: ModelMessage[];
  /** The asking agent's share, then those of the agents that the message may reach next. */
  shares: [Share, ...Share[]];
}

/** What a project with a model learns beside the asking agent's understanding. */
export interface Consulted {
  ahead?: Record<string, Understanding>;
  attempts?: Attempt[];
  /** What the model answered, for the trace. */
  reads?: Reads;
}

function shareOf({ program }: Turn, question: Question): Share {
  const { agent, open, filled } = question;
  // A step may give a field rules of its own.
  const inPlay = (field: Field): Field =>
    (!field.masking && [...open, ...filled].find(({ name }) => name.text === field.name.text)) || field;
  const fields = fieldsOf(agent)
    .map(inPlay)
    .filter(
      ({ name, masking, strategy, extraction }) =>
        !masking &&
        strategy !== 'pattern' &&
        strategy !== 'ml' &&
        !extraction?.everywhere &&
        !isGuarded(program, agent, name.text),
    );
  return { question, fields };
}

function hasWork({ question: { agent, prose, open, filled }, fields }: Share): boolean {
  const isInPlay = ({ name }: Field): boolean =>
    [...open, ...filled].some((field) => field.name.text === name.text);
  return agent.intents.categories.length > 0 || prose.length > 0 || fields.some(isInPlay);
}

/** Whether a route fires whatever the message says. */
function isRoutedByState(turn: Turn, frame: Frame, { agent, open, prose }: Question): boolean {
  if (
    agent.flow ||
    open.length ||
    prose.some((text) => !agent.routes.some(({ when }) => when?.prose === text))
  )
    return false;
  const readsIntent = ({ reads }: Expression): boolean => reads.some((path) => rootOf(path) === 'intent');
  if (agent.escalation?.triggers.some(({ when }) => when.test && readsIntent(when.test))) return false;
  for (const route of agent.routes) {
    const { when, to } = route;
    if (!when || turn.handedBack.includes(to.text) || !isEnabled(turn, frame, route)) continue;
    if (!when.test || readsIntent(when.test)) return false;
    if (holds(when.test, scopeOf(turn, frame))) return !when.prose;
  }
  return false;
}

/** The fields that an agent would look for if the message reached it now. */
function fieldsAhead({ session }: Turn, agent: Agent): Field[] {
  if (!agent.flow) return agent.fields;
  const thread = [...session.stack, ...(session.paused ?? [])].find(
    (frame) => frame.agent === agent.name.text,
  );
  return fieldsInReach(agent, agent.flow, thread ?? { agent: agent.name.text, values: {}, historyFrom: 0 });
}

/**
 * The waiting parents and the targets of routes, nearest first, that have not read the message yet.
 * One with input guardrails reads only what they leave of it, so it is not read for ahead.
 */
function sharesAhead(turn: Turn, utterance: Utterance, question: Question): Share[] {
  const reached = new Set<Agent>([question.agent, ...question.parents]);
  for (const { routes } of reached)
    for (const { to } of routes) {
      const target = turn.program.agents.get(to.text);
      if (target) reached.add(target);
    }
  return [...reached]
    .slice(1)
    .filter(({ guardrails }) => !guardrails.some(({ kinds }) => kinds.includes('input')))
    .filter(
      ({ name }) =>
        !Object.hasOwn(utterance.understood, name.text) || utterance.understood[name.text]?.deferred,
    )
    .map((agent) =>
      shareOf(turn, {
        ...question,
        agent,
        open: fieldsAhead(turn, agent),
        filled: [],
        asked: undefined,
        parents: [],
        prose: proseOf(agent),
      }),
    )
    .filter(hasWork)
    .slice(0, MAX_AGENTS_AHEAD);
}

/** Has a message read: by the project's model where that can change anything, and else by the built-in understanding. */
export function* consult(
  turn: Turn,
  frame: Frame,
  utterance: Utterance,
  question: Question,
): Steps<Understanding> {
  const { program, session } = turn;
  if (!program.settings.model) return yield* understandEffect.perform(frame.agent, question);

  if (!utterance.sensitive && (utterance.volunteers || mayHoldSecret(program, utterance.text))) {
    utterance.withheld = true;
    // The whole text is a secret too, since a route may copy it into a variable.
    keepSecret(session, utterance.text, REDACT);
  }
  const own = shareOf(turn, question);
  const isPrivate = utterance.sensitive || utterance.withheld || question.asked?.masking;
  const isWanted = !isPrivate && canAskModel(turn, frame, 'extraction') && hasWork(own);
  const deferred = isWanted && isRoutedByState(turn, frame, question);
  const consultation: Consultation | undefined =
    isWanted && !deferred
      ? {
          text: scrub(session, utterance.text),
          recent: yield* historyOf(turn, frame, RECENT_MESSAGES),
          shares: [own, ...sharesAhead(turn, utterance, question)],
        }
      : undefined;
  const { ahead, attempts, reads, ...understanding } = yield* understandEffect.perform(frame.agent, {
    ...question,
    consultation,
  });
  account(turn, frame, 'extraction', attempts);
  if (reads) turn.trace(frame, 'llm_reading', reads);
  Object.assign(utterance.understood, ahead);
  if (hasFailed(turn, 'extraction') && question.agent.intents.lexicalFallback === 'never')
    understanding.intent = undefined;
  return deferred ? { ...understanding, deferred } : understanding;
}
