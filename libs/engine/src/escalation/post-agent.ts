import {
  DAY,
  MINUTE,
  SECOND,
  type DeskEvent,
  type SessionStatus,
  type TransferEnd,
} from '@handback/contracts';
import type { Steps } from '../effect';
import { sayLine } from '../lines/lines';
import { scrub } from '../memory/masking';
import { activeFrame, endSession, type Utterance } from '../session';
import type { Turn } from '../turn';
import { understand } from '../understand';
import { closeTask, endTransfer, release } from './close';
import { actionFor } from './inbox';
import type { Transfer, Transferred } from './task';

const SIGN_OFF_WINDOW = 5 * MINUTE;
const SURVEY_WINDOW = { usual: 5 * MINUTE, least: 30 * SECOND, most: DAY };
const ABANDONED = new Set(['abandoned', 'user_left', 'user_exit', 'agent_hangup', 'failed', 'error']);

type Finished = Omit<Extract<DeskEvent, { type: 'finished' }>, 'type'>;

const statusAfter = (reason = ''): SessionStatus =>
  reason === 'transferred' ? 'escalated' : ABANDONED.has(reason) ? 'abandoned' : 'completed';

export function endConversation(turn: Turn, at: number, status: SessionStatus, disposition: string): void {
  sayLine(turn, activeFrame(turn.session), 'conversation_complete');
  endSession(turn.session, at, status, disposition);
}

function applyPostAgent(turn: Turn, task: Transferred, at: number, isOwedAnswer = false): void {
  const { session } = turn;
  const { id: transferId, postAgent, endDetail, endedAt = at } = task.transfer;
  turn.trace(activeFrame(session), 'post_agent', { transferId, action: postAgent });
  const isReleased = release(turn, task, at);
  if (postAgent === 'end') return endConversation(turn, at, statusAfter(endDetail), 'post_agent');
  if (!isReleased) return;
  session.signOffUntil = endedAt + SIGN_OFF_WINDOW;
  if (isOwedAnswer) sayLine(turn, activeFrame(session), 'escalation_left');
}

export function askForScore(turn: Turn, { survey }: Transfer): void {
  const frame = activeFrame(turn.session);
  if (survey?.question) turn.say(frame, survey.question);
  else sayLine(turn, frame, 'survey_question');
}

/** The person has left. */
export function finish(
  turn: Turn,
  task: Transferred,
  event: Finished,
  end: TransferEnd,
  at = turn.now,
): void {
  const { transfer } = task;
  const { decision, fields, reason } = event;
  const isOwedAnswer = event.crossed || transfer.unansweredSince !== undefined;
  transfer.endDetail = reason;
  endTransfer(turn, transfer, end, at);
  // A reviewer's decision is still awaited, unless the person has made it.
  if (decision) {
    const answer = { decision, respondedBy: transfer.person ?? 'desk', fields: scrub(turn.session, fields) };
    const action = actionFor(turn, task, decision);
    closeTask(turn, task, 'returned', at, { ...answer, ...action, source: 'desk', applied: false });
  } else if (!task.pauses) closeTask(turn, task, 'returned', at);

  const usual = turn.program.settings.escalation.survey;
  if (!event.survey && (!usual || statusAfter(reason) !== 'completed'))
    return applyPostAgent(turn, task, at, isOwedAnswer);
  const window = event.survey?.expiresAfter ?? usual?.expires_after ?? SURVEY_WINDOW.usual;
  transfer.status = 'post_agent';
  transfer.survey = {
    until: at + Math.min(Math.max(window, SURVEY_WINDOW.least), SURVEY_WINDOW.most),
    question: event.survey?.question ?? usual?.question,
  };
  askForScore(turn, transfer);
}

/** The survey is answered, passed over or has lapsed. */
export function closeSurvey(
  turn: Turn,
  task: Transferred,
  at: number,
  answer?: { score: number; comment?: string; isFromDesk?: boolean },
): void {
  const { session } = turn;
  const { transfer } = task;
  const { score, comment } = answer ?? {};
  transfer.status = 'ended';
  Object.assign(transfer.survey ?? {}, { score, comment: scrub(session, comment) });
  turn.trace(activeFrame(session), 'agent_transfer_survey', { transferId: transfer.id, score });
  if (answer) {
    const command = { type: 'survey', score: answer.score, comment: transfer.survey?.comment } as const;
    if (!answer.isFromDesk) turn.outbox.push({ to: 'desk', transferId: transfer.id, command });
    sayLine(turn, activeFrame(session), 'survey_thanks');
  }
  applyPostAgent(turn, task, at);
}

const bare = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

export function* isSignOff(turn: Turn, { text }: Utterance): Steps<boolean> {
  const listed = turn.program.settings.escalation.sign_offs;
  if (listed) return listed.some((signOff) => bare(signOff) === bare(text));
  // A copy is read, so that the agent still reads the message against its own fields.
  const copy = { text, understood: {} };
  return (
    (yield* understand(turn, activeFrame(turn.session), copy, { open: [], filled: [] })).act === 'sign_off'
  );
}
