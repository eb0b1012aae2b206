import { TRANSFER, transferRunId, type DeskCommand, type DeskMessage } from '@handback/contracts';
import type { Outgoing } from '@handback/engine';
import type { Program } from '@handback/language';
import { send } from '@handback/runner';
import type { Operation } from '@handback/store';
import type { Runtime } from '../runtime';
import { startConnectorAction } from '../tasks/connector-run';
import { refOf, type StoredSession, type TurnRecord } from './stored';
import { messagesOf } from './views';

const MAX_HISTORY = 200;

/** The turn that is being committed. */
export interface Sender {
  runtime: Runtime;
  runId: string;
  program: Program;
  stored: StoredSession;
  record: TurnRecord;
}

/** What was said since the session started or was last reset. */
async function historyOf({ runtime, runId, stored: { session }, record }: Sender): Promise<DeskMessage[]> {
  const earlier = await runtime.archive.records(refOf(runId), Math.max(1, record.seq - MAX_HISTORY));
  const count = Math.min(MAX_HISTORY, session.counts.messages - (session.stack[0]?.historyFrom ?? 0));
  const messages = [...earlier, record].flatMap(messagesOf);
  return messages.slice(Math.max(0, messages.length - count)).map(({ id, ...message }) => message);
}

async function operationsFor(outgoing: Outgoing, sender: Sender): Promise<Operation[]> {
  const { runtime, runId, stored } = sender;
  if (outgoing.to === 'connector')
    return [startConnectorAction(runtime, runId, { ...stored, task: outgoing.task })];
  if (outgoing.to !== 'desk') return [];
  const command: DeskCommand =
    outgoing.command.type === 'open'
      ? { ...outgoing.command, version: stored.version, history: await historyOf(sender) }
      : outgoing.command;
  return [send(runtime, { kind: TRANSFER, id: transferRunId(runId, outgoing.transferId) }, command)];
}

/** Turns what a turn sends out into operations of its own commit, so that each is sent exactly once. */
export async function dispatch(outbox: Outgoing[], sender: Sender): Promise<Operation[]> {
  return (await Promise.all(outbox.map((outgoing) => operationsFor(outgoing, sender)))).flat();
}
