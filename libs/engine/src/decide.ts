import { fieldsOf, type Program } from '@handback/language';
import { runAgent } from './agent-turn';
import { fireDeadlines } from './deadlines';
import type { Steps } from './effect';
import { abandonEscalation } from './escalation/close';
import { takeConnectorResult } from './escalation/connector';
import { takeDeskEvent } from './escalation/desk';
import { takeTaskCommand } from './escalation/inbox';
import { interceptMessage } from './escalation/waiting';
import type { Input } from './inputs';
import { afterAgents } from './lifecycle/around';
import { guardReplies } from './lifecycle/guarded';
import { start } from './lifecycle/start';
import { sayLine } from './lines/lines';
import { closeMemory } from './memory/close';
import { loadMemory } from './memory/persistent';
import { maskVolunteered } from './memory/volunteered';
import { resetSession } from './open';
import { outcomeOf, type Outcome } from './outcome';
import { withholdIfSecret } from './reasoning/privacy';
import { withholdAnswer } from './reasoning/secret-questions';
import { cancelIfDropped, remoteChildOf, takeCallback } from './remote/handoff';
import { activeFrame, hasEnded, type Session, type Utterance } from './session';
import { Aborted, Turn, type Answer, type Host } from './turn';

function awaitsSensitiveAnswer(turn: Turn): boolean {
  if (turn.session.sensitiveQuestionWithdrawn) return true;
  const frame = activeFrame(turn.session);
  return fieldsOf(turn.agentOf(frame)).some(({ name, masking }) => masking && name.text === frame.asked);
}

function hear(turn: Turn, text: string, sensitive: boolean): Utterance {
  turn.said.push({ role: 'user', content: text });
  turn.session.sensitiveQuestionWithdrawn = undefined;
  if (!hasEnded(turn.session)) turn.session.activeAt = turn.now;
  turn.utterance = { text, sensitive: sensitive || undefined, understood: {} };
  if (turn.session.secretAsked) withholdAnswer(turn, turn.utterance);
  turn.session.secretAsked = undefined;
  return turn.utterance;
}

function* takeMessage(turn: Turn, utterance: Utterance): Steps {
  const { session } = turn;
  if (!utterance.sensitive) yield* maskVolunteered(turn, utterance);
  yield* start(turn, { welcomes: false });
  const frame = activeFrame(session);
  if (hasEnded(session)) return sayLine(turn, frame, 'conversation_complete');
  if (session.tasks && (yield* interceptMessage(turn, utterance))) return;
  yield* runAgent(turn, frame, 'message', utterance);
}

function* take(turn: Turn, input: Input): Steps {
  // The question on the customer's screen is the one from before any deadline fired.
  const sensitive = awaitsSensitiveAnswer(turn);
  yield* fireDeadlines(turn);
  if (sensitive && !awaitsSensitiveAnswer(turn)) turn.session.sensitiveQuestionWithdrawn = true;
  switch (input.type) {
    case 'message':
      turn.messageMetadata = input.metadata;
      return yield* takeMessage(turn, hear(turn, input.text, sensitive));
    case 'desk':
      turn.answer = yield* takeDeskEvent(turn, input);
      return;
    case 'task':
      turn.answer = yield* takeTaskCommand(turn, input.command, input.taskId);
      return;
    case 'connector_result':
      return takeConnectorResult(turn, input);
    case 'remote_callback':
      return yield* takeCallback(turn, input.ticket);
    case 'reset':
      abandonEscalation(turn);
      resetSession(turn);
      return yield* start(turn, { welcomes: true });
    case 'open':
      return yield* start(turn, { welcomes: true });
    case 'timer':
      return;
  }
}

/** Works out one turn. It changes `session` in place, and is a pure function of its arguments and its effects' results. */
export function* decide(program: Program, session: Session, input: Input, host: Host): Steps<Outcome> {
  const turn = new Turn(program, session, host);
  const before = activeFrame(session).agent;
  const remoteChild = remoteChildOf(turn);
  session.counts.turns++;
  yield* loadMemory(turn);
  try {
    yield* take(turn, input);
    yield* afterAgents(turn);
  } catch (error) {
    if (!(error instanceof Aborted)) throw error;
    turn.trace(activeFrame(session), 'error', { code: error.message });
    sayLine(turn, activeFrame(session), error.line);
  }
  yield* guardReplies(turn);
  yield* closeMemory(turn);
  if (hasEnded(session)) abandonEscalation(turn);
  if (remoteChild) yield* cancelIfDropped(turn, remoteChild);
  return outcomeOf(turn, before);
}

/** The outcome of an input that is turned away unread. */
export function refuse(program: Program, session: Session, host: Host, answer: Answer): Outcome {
  const turn = new Turn(program, session, host);
  session.counts.turns++;
  turn.answer = answer;
  return outcomeOf(turn, activeFrame(session).agent);
}

/** The outcome of an input that could not be worked out. Nothing changes, and whoever sent it is told. */
export function setAside(
  program: Program,
  session: Session,
  input: Input,
  host: Host,
  reason: string,
): Outcome {
  const turn = new Turn(program, session, host);
  const frame = activeFrame(session);
  session.counts.turns++;
  turn.trace(frame, 'error', { code: 'input_set_aside', reason });
  if (input.type === 'message') {
    withholdIfSecret(turn, hear(turn, input.text, awaitsSensitiveAnswer(turn)));
    sayLine(turn, frame, 'error_default');
  } else
    turn.answer = {
      refusal: 'INTERNAL_ERROR',
      message: 'This could not be carried out, and nothing has changed.',
    };
  return outcomeOf(turn, frame.agent);
}
