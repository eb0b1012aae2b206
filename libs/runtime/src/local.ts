import { randomUUID } from 'node:crypto';
import { Environment, RunsDue } from '@handback/contracts';
import { dueQueue, type RunKind } from '@handback/runner';
import { openEmbedded } from '@handback/store';
import { delegateRun } from './delegates/delegate-run';
import { memoryRun } from './memory/memory-run';
import { Runtime, type RuntimeOptions } from './runtime';
import { sessionRun } from './sessions/session-run';
import { connectorRun } from './tasks/connector-run';
import { transferRun } from './transfers/transfer-run';

/** The kinds of run that a conversation needs wherever it is held. */
const KINDS: ((runtime: Runtime) => RunKind<unknown, unknown>)[] = [
  sessionRun,
  delegateRun,
  memoryRun,
  transferRun,
  connectorRun,
];

/** A whole runtime in memory, with no server: what `chat` and `test` run on. */
export async function openLocal(
  options: Pick<RuntimeOptions, 'log' | 'now' | 'performers'> & { secret?: string },
): Promise<Runtime> {
  const adapters = await openEmbedded(':memory:', (err, source) => options.log.error({ err }, source));
  const { HANDBACK_DELEGATE_TIMEOUT } = process.env;
  const runtime = new Runtime({
    ...options,
    adapters,
    environment: {
      ...Environment.parse({ HANDBACK_DELEGATE_TIMEOUT }),
      HANDBACK_SECRET: options.secret ?? randomUUID(),
    },
  });
  for (const kindOf of KINDS) {
    const runner = runtime.drive(kindOf(runtime));
    await runtime.bus.consume(dueQueue(runner.kind.kind), (message) =>
      runner.claim(RunsDue.parse(message).runIds),
    );
  }
  return runtime;
}

/** Waits until nothing is due or being worked on. */
export async function settle({ runners, now }: Runtime): Promise<void> {
  for (let busy = true; busy;) {
    await new Promise(setImmediate);
    const swept = await Promise.all(runners.map((runner) => runner.sweep(now())));
    busy = swept.some(Boolean) || runners.some(({ load }) => load > 0);
  }
}
