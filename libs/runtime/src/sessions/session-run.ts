import {
  decide,
  nextDeadline,
  openSession,
  refuse,
  setAside,
  type Host,
  type Input,
  type Outcome,
  type Session,
} from '@handback/engine';
import type { Program } from '@handback/language';
import type { Result, RunKind, Work } from '@handback/runner';
import type { Operation } from '@handback/store';
import { hostOf, perform, type TurnContext } from '../effects/perform';
import type { CommittedTurn } from '../news';
import type { Runtime } from '../runtime';
import { moveSlaJob, recount, slaMarkOf, slaOperations } from '../sla/commit';
import { eraseNotifications } from '../sla/notifications';
import { eraseConnectorActions } from '../tasks/connector-run';
import { eraseTransfers } from '../transfers/stored';
import { givenVariables, sealCause } from './cause';
import { listedOf, relist, UNLISTED } from './listings';
import { dispatch } from './outbox';
import { writeRecord } from './records';
import {
  eventsChannel,
  MAX_LOGGED,
  SESSION,
  SESSION_FULL,
  SESSION_TIMEOUTS,
  turnsKey,
  type Envelope,
  type StoredSession,
  type TurnRecord,
} from './stored';

type SessionWork = Work<StoredSession, Envelope>;
type Decide = (context: TurnContext, input: Input, host: Host) => Outcome | Promise<Outcome>;

const erasedAt = (program: Program, { endedAt }: Session): number | undefined =>
  endedAt === undefined ? undefined : endedAt + program.settings.retention;

/** The project and the version that a session runs on. */
const startOf = ({ state, input }: SessionWork): { projectId: string; version: string } | undefined =>
  state ? { projectId: state.session.projectId, version: state.version } : input?.opening;

function erase({ runId, input }: SessionWork, dependents: Operation[] = []): Result<StoredSession> {
  const operations: Operation[] = [
    ...dependents,
    ['delete', turnsKey(runId)],
    ['announce', eventsChannel(runId), ''],
  ];
  if (input?.replyTo) operations.push(['announce', input.replyTo.channel, `${input.replyTo.tag}\n`]);
  return { operations };
}

function report({ news, log }: Runtime, turn: CommittedTurn): void {
  try {
    news.emit('turn', turn);
  } catch (error) {
    log.error({ err: error, runId: turn.runId }, 'A turn was not counted');
  }
}

async function takeInput(
  runtime: Runtime,
  work: SessionWork,
  outcomeOf: Decide,
): Promise<Result<StoredSession>> {
  const { runId, seq, at, state } = work;
  const { input, opening, replyTo }: Envelope = work.input ?? { input: { type: 'timer' } };
  const start = startOf(work);
  // A run of the session's sent this after the session was erased.
  if (!start) return erase(work);

  const program = await runtime.projects.program(start.projectId, start.version);
  const host = hostOf(runtime, work);
  const listed = state ? listedOf(state.session) : UNLISTED;
  const session = state?.session ?? openSession(program, opening as NonNullable<typeof opening>, host);
  const before = slaMarkOf(session);
  const { tasks } = session;
  if (input.type === 'erase' || (erasedAt(program, session) ?? Infinity) <= at)
    return {
      ...erase(work, [
        ...relist(session, listed, UNLISTED),
        ...eraseTransfers(runtime, runId, tasks),
        ...eraseConnectorActions(runId, session),
        ...eraseNotifications(runId, program.settings, session),
        ...recount(session.projectId, before.open),
      ]),
      afterCommit: () => moveSlaJob(runtime, runId, before.nextStepAt),
    };

  const variables = state ? undefined : opening?.variables && givenVariables(session, opening.variables);
  const logged = state?.logged ?? 0;
  const isRefused = logged >= MAX_LOGGED && input.type === 'message';
  const {
    said,
    traced,
    action,
    state: shown,
    answer,
    outbox,
  } = isRefused
    ? refuse(program, session, host, SESSION_FULL)
    : await outcomeOf({ runtime, work, program, version: start.version, session }, input, host);
  const cause = isRefused ? undefined : sealCause(runtime, session, input, variables);
  const record: TurnRecord = { format: 1, seq, at, said, traced, action, state: shown, answer, cause };
  const json = writeRecord(record);
  const stored: StoredSession = { format: 1, version: start.version, session, logged: logged + json.length };
  const sender = { runtime, runId, program, stored, record };
  const after = slaMarkOf(session);
  const waiter = runtime.sessions.replies.waiterFor(replyTo);
  const [channel, tag] = replyTo && !waiter ? [replyTo.channel, String(replyTo.tag)] : ['', ''];
  const operations: Operation[] = [
    ['append', turnsKey(runId), json, channel, tag],
    ...relist(session, listed, listedOf(session)),
    ...slaOperations(before, after, outbox, sender),
  ];
  // A session keeps only its latest tasks, and nothing could find an older one's transfer afterwards.
  const dropped = tasks?.slice(
    0,
    Math.max(
      0,
      tasks.findIndex(({ id }) => id === session.tasks?.[0]?.id),
    ),
  );
  if (dropped?.length) operations.push(...eraseTransfers(runtime, runId, dropped));
  if (outbox.length) operations.push(...(await dispatch(outbox, sender)));
  if (record.said.length || record.action === 'complete')
    operations.push(['announce', eventsChannel(runId), String(seq)]);
  return {
    state: stored,
    operations,
    wakeAt: nextDeadline(program, session)?.at ?? erasedAt(program, session),
    afterCommit() {
      waiter?.resolve(record);
      moveSlaJob(runtime, runId, before.nextStepAt, after.nextStepAt);
      const turn = { input: input.type, outbox, ended: after.ended && !before.ended, ...sender };
      // By then the reply is on its way.
      process.nextTick(report, runtime, turn);
    },
  };
}

/** A session as a run: each input is one turn of the engine, and leaves one record. */
export const sessionRun = (runtime: Runtime): RunKind<StoredSession, Envelope> => ({
  kind: SESSION,
  timeouts: SESSION_TIMEOUTS,
  handle: (work) =>
    takeInput(runtime, work, (context, input, host) =>
      perform(decide(context.program, context.session, input, host), context),
    ),
  setAside: (work, reason) =>
    takeInput(runtime, work, ({ program, session }, input, host) =>
      setAside(program, session, input, host, reason),
    ),
});
