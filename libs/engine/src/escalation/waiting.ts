import type { Steps } from '../effect';
import { sayLine } from '../lines/lines';
import { shownSaid } from '../outcome';
import { activeFrame, type Utterance } from '../session';
import type { Turn } from '../turn';
import { askForScore, closeSurvey, endConversation, isSignOff } from './post-agent';
import { isLive, latestTask, type Task, type Transfer, type Transferred } from './task';

const MAX_KEPT_MESSAGES = 20;
const MAX_KEPT_LENGTH = 2000;
const SCORE = /^([1-5])(?:\s*(?:\/|out of)\s*5|\s*stars?)?\s*(?:[.!]*$|[.,!:–-]\s+(.+))/is;

function relay(turn: Turn, transfer: Transfer, text: string): void {
  transfer.unansweredSince ??= turn.now;
  const id = String(turn.session.counts.turns);
  turn.outbox.push({ to: 'desk', transferId: transfer.id, command: { type: 'message', id, text } });
}

function keep(turn: Turn, task: Task, text: string): void {
  const message = { content: text.slice(0, MAX_KEPT_LENGTH), at: turn.now };
  task.messages = [...(task.messages ?? []), message].slice(-MAX_KEPT_MESSAGES);
  sayLine(turn, activeFrame(turn.session), task.pauses ? 'escalation_waiting' : 'flagged');
}

/** Gives false when the customer has a new request for the agent, which a survey must not hold up. */
function* answerSurvey(turn: Turn, task: Transferred, utterance: Utterance): Steps<boolean> {
  const [, score, comment] = SCORE.exec(utterance.text.trim()) ?? [];
  if (score)
    closeSurvey(turn, task, turn.now, { score: Number(score), comment: comment?.slice(0, MAX_KEPT_LENGTH) });
  else if (task.transfer.postAgent === 'end' || (yield* isSignOff(turn, utterance)))
    askForScore(turn, task.transfer);
  else {
    closeSurvey(turn, task, turn.now);
    turn.session.signOffUntil = undefined;
    return false;
  }
  return true;
}

/** Takes a message that is not for the agent: people have the conversation, or it signs off after them. */
export function* interceptMessage(turn: Turn, utterance: Utterance): Steps<boolean> {
  const { session, now } = turn;
  const task = latestTask(session);
  if (!task) return false;
  const { transfer } = task;
  if (transfer?.status === 'post_agent' && (yield* answerSurvey(turn, task as Transferred, utterance)))
    return true;
  if (session.flagged) {
    const text = shownSaid(turn, { role: 'user', content: utterance.text }).content;
    if (isLive(transfer)) relay(turn, transfer, text);
    if (!isLive(transfer) || transfer.deferred) keep(turn, task, text);
    return true;
  }
  const { signOffUntil = 0 } = session;
  session.signOffUntil = undefined;
  if (now > signOffUntil || !(yield* isSignOff(turn, utterance))) return false;
  turn.trace(activeFrame(session), 'post_agent_sign_off', { transferId: transfer?.id });
  endConversation(turn, now, 'completed', 'sign_off');
  return true;
}
