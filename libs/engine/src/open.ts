import { reservationOf, type Program } from '@handback/language';
import type { Opening } from './inputs';
import { awaitStart } from './lifecycle/start';
import { forgetSessionMemory } from './memory/persistent';
import { initialize, store } from './memory/write';
import { activeFrame, type Session } from './session';
import { Turn, type Host } from './turn';

export const DEFAULT_CHANNEL = 'digital';

/** A session in which nothing has happened yet. */
export function openSession(program: Program, opening: Opening, host: Host): Session {
  const {
    id,
    projectId,
    caller,
    metadata,
    agentId = program.entry,
    locale = program.settings.locale,
  } = opening;
  const session: Session = {
    id,
    projectId,
    status: 'active',
    createdAt: host.now,
    activeAt: host.now,
    locale,
    timeZone: caller?.timezone ?? program.settings.time_zone,
    channel: caller?.channel ?? DEFAULT_CHANNEL,
    caller,
    metadata,
    stack: [{ agent: agentId, values: {}, historyFrom: 0 }],
    counts: { turns: 0, messages: 0, events: 0, handoffs: 0, errors: 0, tokens: 0 },
  };
  const turn = new Turn(program, session, host);
  for (const [name, value] of Object.entries(opening.variables ?? {})) {
    if (!['identity', 'unsafe'].includes(reservationOf(name) ?? ''))
      store(turn, activeFrame(session), name, { value });
  }
  initialize(turn, activeFrame(session));
  awaitStart(turn);
  return session;
}

/** Starts the conversation again with the entry agent. The transcript stays, and no agent is shown it. */
export function resetSession(turn: Turn): void {
  const { session } = turn;
  const frame = {
    agent: session.stack[0]?.agent ?? turn.program.entry,
    values: {},
    historyFrom: session.counts.messages,
  };
  Object.assign(session, { status: 'active', stack: [frame], activeAt: turn.now } satisfies Partial<Session>);
  session.disposition =
    session.endedAt =
    session.paused =
    session.recent =
    session.failures =
    session.deadEnds =
    session.flagged =
      undefined;
  forgetSessionMemory(turn);
  initialize(turn, frame);
  awaitStart(turn);
  turn.trace(frame, 'session_reset');
}
