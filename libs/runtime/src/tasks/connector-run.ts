import {
  numberOfTask,
  runConnectorAction,
  type ConnectorResult,
  type Session,
  type Task,
} from '@handback/engine';
import { send, type Ground, type Result, type RunKind, type Work } from '@handback/runner';
import type { Operation } from '@handback/store';
import { hostOf, perform } from '../effects/perform';
import type { Runtime } from '../runtime';
import { refOf, runIdOf, SESSION, type Envelope, type StoredSession } from '../sessions/stored';

export const CONNECTOR_ACTION = 'connector-action';

/** The session as the escalating turn left it. */
type Request = StoredSession & { task: Task };
type ConnectorWork = Work<never, Request>;

/** One for each task, since a tool's idempotency key is made from it. */
const connectorRunId = (runId: string, task: Task): string => `${runId}/connector.${numberOfTask(task)}`;

export const startConnectorAction = (ground: Ground, runId: string, request: Request): Operation =>
  send(ground, { kind: CONNECTOR_ACTION, id: connectorRunId(runId, request.task) }, request);

export const eraseConnectorActions = (runId: string, { tasks = [] }: Session): Operation[] =>
  tasks.map((task) => ['erase', CONNECTOR_ACTION, connectorRunId(runId, task)]);

function report(
  runtime: Runtime,
  { runId, input }: ConnectorWork,
  result: Omit<ConnectorResult, 'taskId'>,
): Result<never> {
  if (!input) return { operations: [] };
  const envelope: Envelope = { input: { type: 'connector_result', taskId: input.task.id, ...result } };
  return { operations: [send(runtime, { kind: SESSION, id: runIdOf(refOf(runId)) }, envelope)] };
}

/** A task's `CONNECTOR_ACTION` as a run, beside its session's turns. */
export const connectorRun = (runtime: Runtime): RunKind<never, Request> => ({
  kind: CONNECTOR_ACTION,
  async handle(work) {
    if (!work.input) return { operations: [] };
    const { session, version, task } = work.input;
    const program = await runtime.projects.program(session.projectId, version);
    const steps = runConnectorAction(program, session, task, hostOf(runtime, work));
    return report(runtime, work, await perform(steps, { runtime, work, program, version, session }));
  },
  setAside: async (work) => report(runtime, work, { error: 'input_set_aside', traced: [] }),
});
