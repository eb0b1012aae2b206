import { actionsOfFlow, derived, type Agent, type Field, type Value } from '@handback/language';
import { effectKind, type Steps } from './effect';
import type { LineKey } from './lines/lines';
import { consult, type Consultation, type Consulted } from './reasoning/consult';
import { parentOf, type Frame, type Utterance } from './session';
import type { Turn } from './turn';

/** The fields that a message may speak of. */
export interface Form {
  open: Field[];
  /** These change only through a correction. */
  filled: Field[];
  /** The question that the message follows. */
  asked?: Field;
}

export interface Question extends Form {
  text: string;
  agent: Agent;
  /** The waiting parents. A message that matches one of their intents may be a change of topic. */
  parents: Agent[];
  /** The conditions in plain words that the agent's next decisions depend on. */
  prose: string[];
  /** The message came here in this turn, after matching an intent of the agent that sent it. */
  routedByIntent?: boolean;
  /** The customer has asked for a person in an earlier turn. */
  askedForPerson?: boolean;
  locale: string;
  timeZone: string;
  now: number;
  consultation?: Consultation;
}

/** A value that has passed its field's type and rules, or the line that says why not. */
export type Reading =
  | { value: Value; /** How sure, from 0 to 1, when the customer only implied it. */ inferred?: number }
  | { rejected: LineKey; /** What was offered, so that it can be masked. */ text?: string };

export interface Understanding {
  /** `request` is a question or a change of topic; `decline` is "never mind"; `unsure` is "I don't know". */
  act: 'statement' | 'request' | 'greeting' | 'sign_off' | 'decline' | 'unsure';
  intent?: { category: string; confidence: number };
  /** The whole message is a yes, an "ok", or a no or a goodbye. */
  remark?: 'yes' | 'okay' | 'done';
  /** By open field. */
  answers?: Record<string, Reading>;
  correction?: { field: string; value: Value };
  /** Set when the message is a yes or a no. */
  yes?: boolean;
  wantsPerson?: boolean;
  /** The prose conditions that hold. */
  holds?: string[];
  /** Nothing depended on it yet, so the model was not asked. A replay asks. */
  deferred?: boolean;
}

export const understandEffect = effectKind<Question, Understanding & Consulted>('understand');

export const proseOf = derived((agent: Agent): string[] =>
  [
    ...(agent.escalation?.triggers ?? []),
    ...agent.routes,
    ...actionsOfFlow(agent.flow).flatMap((action) => (action.type === 'branch' ? action.branches : [])),
  ].flatMap(({ when }) => when?.prose ?? []),
);

/** What this agent makes of a message. Each agent reads each message once. */
export function* understand(
  turn: Turn,
  frame: Frame,
  utterance: Utterance,
  form: Form,
): Steps<Understanding> {
  const known = utterance.understood[frame.agent];
  if (known && !known.deferred && Object.hasOwn(utterance.understood, frame.agent)) return known;
  const { session, now } = turn;
  const agent = turn.agentOf(frame);
  const parents = session.stack
    .filter((_, at) => session.stack[at + 1]?.origin?.returns)
    .map((parent) => turn.agentOf(parent));
  const { locale, timeZone } = session;
  const question = {
    open: form.open,
    filled: form.filled,
    asked: form.asked,
    text: utterance.text,
    agent,
    parents,
    prose: proseOf(agent),
    routedByIntent:
      frame.origin?.turn === session.counts.turns &&
      utterance.understood[parentOf(session, frame)?.agent ?? '']?.intent !== undefined,
    askedForPerson: (session.askedForPerson ?? Infinity) < session.counts.turns,
    locale,
    timeZone,
    now,
  };
  const understanding = yield* consult(turn, frame, utterance, question);
  if (understanding.wantsPerson) session.askedForPerson ??= session.counts.turns;
  if (agent.intents.categories.length && !form.asked)
    turn.trace(frame, 'pipeline_classify', { ...understanding.intent });
  return (utterance.understood[frame.agent] = understanding);
}
