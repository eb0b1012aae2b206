import { TRANSFER, type Connection, type DeskEvent } from '@handback/contracts';
import { send, type Result, type RunKind, type Work } from '@handback/runner';
import type { Operation } from '@handback/store';
import { nextAttemptAt } from '../delivery/backlog';
import type { Runtime } from '../runtime';
import { refOf, runIdOf, SESSION, type Envelope } from '../sessions/stored';
import { builtinDesk, type Adapter } from './adapter';
import type { StoredTransfer, TransferInput } from './stored';
import { Transfer } from './transfer';

type TransferWork = Work<StoredTransfer, TransferInput>;

export type DeskAdapters = Partial<Record<Connection['type'], Adapter>>;

function stateOf({ state, input }: TransferWork): StoredTransfer | undefined {
  if (state || input?.type !== 'open') return state;
  const { version, connection } = input;
  return {
    format: 1,
    version,
    connection,
    phase: 'opening',
    backlog: { items: [] },
    inbound: { held: [], seen: [] },
  };
}

const tell = (runtime: Runtime, runId: string, events: DeskEvent[]): Operation[] =>
  events.map((event) =>
    send(runtime, { kind: SESSION, id: runIdOf(refOf(runId)) }, {
      input: { type: 'desk', transferId: runId.split('/').at(-1), event },
    } satisfies Envelope),
  );

async function handle(
  runtime: Runtime,
  adapters: DeskAdapters,
  work: TransferWork,
): Promise<Result<StoredTransfer>> {
  const { runId, input, at } = work;
  const state = stateOf(work);
  if (!state) return { operations: [] };

  const { settings } = await runtime.projects.program(refOf(runId).projectId, state.version);
  const named = settings.connections[state.connection ?? ''];
  const adapter = named && adapters[named.type];
  const transfer = adapter
    ? new Transfer(runtime, work, state, named, adapter)
    : new Transfer(runtime, work, state, { type: 'builtin' }, builtinDesk);
  if (input?.type === 'erase') {
    await transfer.withdraw();
    return { operations: [] };
  }
  if (input) transfer.take(input);
  await transfer.deliver();
  await transfer.listen();

  const operations = tell(runtime, runId, transfer.events);
  // The built-in desk's late events go straight to the session.
  if (!adapter && state.phase === 'over') return { operations };
  const readAt = state.phase === 'opening' ? undefined : state.inbound.readAt;
  const wakeAt = Math.min(nextAttemptAt(state.backlog, at) ?? Infinity, readAt ?? Infinity);
  return { state, operations, wakeAt: wakeAt === Infinity ? undefined : wakeAt };
}

/**
 * A transfer's traffic as a run, both ways. The built-in desk stands in for any desk that has no adapter here,
 * so that `chat` and `test` open no real ticket.
 */
export const transferRun = (
  runtime: Runtime,
  adapters: DeskAdapters = {},
): RunKind<StoredTransfer, TransferInput> => ({
  kind: TRANSFER,
  handle: (work) => handle(runtime, adapters, work),
  setAside: async (work, message) => {
    const state = work.input?.type === 'erase' ? undefined : stateOf(work);
    return {
      state: state && { ...state, phase: 'over', backlog: { items: [] }, inbound: { held: [], seen: [] } },
      operations: tell(
        runtime,
        work.runId,
        state && state.phase !== 'over' ? [{ type: 'refused', message }] : [],
      ),
    };
  },
});
