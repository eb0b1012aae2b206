import type { DeskEvent } from '@handback/contracts';
import type { Program } from '@handback/language';
import type { Steps } from '../effect';
import type { Input } from '../inputs';
import { scrub } from '../memory/masking';
import { activeFrame } from '../session';
import type { Answer, Turn } from '../turn';
import { endTransfer, giveUpTransfer } from './close';
import { claim, passTo, resolve, type Refused } from './inbox';
import { closeSurvey, finish } from './post-agent';
import { isLive, isOpen, type Transfer, type Transferred } from './task';
import { isBuiltIn, transferView } from './views';

const REMEMBERED_EVENTS = 100;

type DeskInput = Extract<Input, { type: 'desk' }>;

function refusalOf(program: Program, transfer: Transfer, { event, direct }: DeskInput): Refused | undefined {
  if (event.type === 'survey')
    return transfer.status === 'post_agent'
      ? undefined
      : { refusal: 'SURVEY_CLOSED', message: 'No survey is open.' };
  // A desk's callbacks can overtake one another, and a wrap-up is not to be lost to that.
  if (event.type === 'wrap_up')
    return direct && isLive(transfer)
      ? { refusal: 'TRANSFER_NOT_ENDED', message: 'A wrap-up comes after the disconnect.' }
      : undefined;
  if (!isLive(transfer)) return { refusal: 'TRANSFER_ENDED', message: 'This transfer has ended.' };
  if (!direct || event.type === 'finished') return undefined;
  if (!isBuiltIn(program, transfer))
    return { refusal: 'TRANSFER_TAKEN', message: `This conversation is at the desk ${transfer.connection}.` };
  if (event.type === 'joined' && transfer.status === 'active' && event.name !== transfer.person)
    return { refusal: 'TRANSFER_TAKEN', message: `${transfer.person ?? 'Someone'} has this conversation.` };
  return undefined;
}

function join(turn: Turn, task: Transferred, name?: string): void {
  const { transfer } = task;
  transfer.person = name ?? transfer.person;
  if (transfer.status === 'active') return;
  Object.assign(transfer, {
    status: 'active',
    joinedAt: turn.now,
    unansweredSince: turn.now,
    deferred: undefined,
  });
  turn.trace(activeFrame(turn.session), 'agent_transfer_joined', { transferId: transfer.id, name });
  claim(turn, task, name);
}

/** The task goes with the chat to whoever takes that over, unless a third person holds it. */
function relieve(turn: Turn, task: Transferred, name?: string): void {
  const { person } = task.transfer;
  if (name && person && name !== person && isOpen(task) && task.claimedBy === person)
    passTo(turn, task, name);
}

function* apply(turn: Turn, task: Transferred, event: DeskEvent, direct?: boolean): Steps {
  const { session, now } = turn;
  const { transfer } = task;
  switch (event.type) {
    case 'accepted':
      transfer.externalId = event.externalId;
      if (transfer.status === 'pending') transfer.status = 'queued';
      return;
    case 'refused':
      transfer.endDetail = scrub(session, event.message);
      return yield* giveUpTransfer(turn, task, 'refused');
    case 'joined':
      return join(turn, task, event.name);
    case 'said':
      if (direct) relieve(turn, task, event.name);
      join(turn, task, event.name);
      transfer.unansweredSince = undefined;
      transfer.spokeAt = session.activeAt = now;
      turn.said.push({ role: 'human', name: transfer.person, content: event.text });
      return;
    case 'finished': {
      join(turn, task, event.name);
      // An operator may end a transfer to another desk, which then has to be told.
      const end = direct && !isBuiltIn(turn.program, transfer) ? 'task_closed' : 'finished';
      const { decision, fields } = event;
      const isSettled = !isOpen(task) && task.status !== 'expired';
      if (!event.apply || !decision || isSettled) return finish(turn, task, event, end);
      endTransfer(turn, transfer, end);
      const resolution = { decision, fields, respondedBy: transfer.person ?? 'desk' };
      return yield* resolve(turn, task, { type: 'resolve', resolution, apply: true, source: 'desk' });
    }
    case 'wrap_up': {
      const { code, notes, fields } = event;
      transfer.wrapUp = scrub(session, { code, notes, fields });
      return turn.trace(activeFrame(session), 'agent_transfer_wrap_up', { transferId: transfer.id, code });
    }
    case 'survey':
      return closeSurvey(turn, task, now, { ...event, isFromDesk: !direct });
  }
}

export function* takeDeskEvent(turn: Turn, input: DeskInput): Steps<Answer> {
  const { transferId, event, direct } = input;
  const task = turn.session.tasks?.findLast(
    (each): each is Transferred =>
      each.transfer !== undefined && (transferId ?? each.transfer.id) === each.transfer.id,
  );
  if (!task) return { refusal: 'NOT_FOUND', message: 'This session has no such transfer.' };
  const { transfer } = task;
  if (!event.id || !transfer.seen?.includes(event.id)) {
    const refusal = refusalOf(turn.program, transfer, input);
    if (refusal) return refusal;
    if (event.id) transfer.seen = [...(transfer.seen ?? []), event.id].slice(-REMEMBERED_EVENTS);
    yield* apply(turn, task, event, direct);
  }
  return { data: direct ? transferView(turn.program, task) : null };
}
