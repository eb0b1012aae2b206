import { DAY } from '@handback/contracts';
import type { Program } from '@handback/language';
import type { Steps } from './effect';
import { escalationDeadlines } from './escalation/deadlines';
import { takeBack } from './handoff/return';
import { remoteDeadline } from './remote/handoff';
import { activeFrame, endSession, hasEnded, type Session } from './session';
import { slaDeadline } from './sla/deadlines';
import type { Turn } from './turn';

/** Something that happens by itself unless an input comes first. */
export interface Deadline {
  at: number;
  fire(turn: Turn): Steps | undefined;
}

function idleDeadline(program: Program, session: Session): Deadline {
  let timeout = DAY;
  for (const { agent } of session.stack)
    timeout = program.agents.get(agent)?.execution.idleTimeout ?? timeout;
  return {
    at: session.activeAt + timeout,
    fire(turn) {
      turn.trace(activeFrame(session), 'session_idle_timeout', {
        idleSince: new Date(session.activeAt).toISOString(),
      });
      endSession(session, session.activeAt, 'ended', 'timeout');
      return undefined;
    },
  };
}

/** The first of two that fall together stays. */
const earlier = (a?: Deadline, b?: Deadline): Deadline | undefined => (!a || (b && b.at < a.at) ? b : a);

/** Deadlines are derived from the session and never stored apart from it, so none can be lost or go stale. */
export function nextDeadline(program: Program, session: Session): Deadline | undefined {
  if (hasEnded(session)) return undefined;
  let next = slaDeadline(session);
  for (const deadline of escalationDeadlines(program, session)) next = earlier(next, deadline);
  // Time spent waiting for a person is neither the customer's silence nor a child's delay.
  if (session.flagged) return next;
  next = earlier(next, remoteDeadline(session) ?? idleDeadline(program, session));
  for (const child of session.stack)
    if (child.origin?.deadline)
      next = earlier(next, { at: child.origin.deadline, fire: (turn) => takeBack(turn, child) });
  return next;
}

/** Fires what is overdue, in order, so that the outcome does not depend on how late the timer was. */
export function* fireDeadlines(turn: Turn): Steps {
  for (let due; (due = nextDeadline(turn.program, turn.session)) && due.at <= turn.now;)
    yield* due.fire(turn) ?? [];
}
