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
  const timeouts = session.stack.map(({ agent }) => program.agents.get(agent)?.execution.idleTimeout);
  return {
    at: session.activeAt + (timeouts.findLast((timeout) => timeout !== undefined) ?? DAY),
    fire(turn) {
      turn.trace(activeFrame(session), 'session_idle_timeout', {
        idleSince: new Date(session.activeAt).toISOString(),
      });
      endSession(session, session.activeAt, 'ended', 'timeout');
      return undefined;
    },
  };
}

const returnDeadlines = ({ stack }: Session): Deadline[] =>
  stack.flatMap((child) =>
    child.origin?.deadline ? { at: child.origin.deadline, fire: (turn) => takeBack(turn, child) } : [],
  );

/** Deadlines are derived from the session and never stored apart from it, so none can be lost or go stale. */
export function nextDeadline(program: Program, session: Session): Deadline | undefined {
  if (hasEnded(session)) return undefined;
  // Time spent waiting for a person is neither the customer's silence nor a child's delay.
  const own = session.flagged
    ? []
    : [remoteDeadline(session) ?? idleDeadline(program, session), ...returnDeadlines(session)];
  return [...[slaDeadline(session) ?? []].flat(), ...escalationDeadlines(program, session), ...own].sort(
    (a, b) => a.at - b.at,
  )[0];
}

/** Fires what is overdue, in order, so that the outcome does not depend on how late the timer was. */
export function* fireDeadlines(turn: Turn): Steps {
  for (let due; (due = nextDeadline(turn.program, turn.session)) && due.at <= turn.now;)
    yield* due.fire(turn) ?? [];
}
