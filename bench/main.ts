import { availableParallelism, cpus } from 'node:os';
import { Argument, Command, InvalidArgumentError } from 'commander';
import {
  HOW_TO_GET_SERVERS,
  MissingProgram,
  startServers,
  type PrivateServers,
} from '../test/support/private-servers';
import { checkScale } from './check-scale';
import { consolePages } from './console-pages';
import { delegates } from './delegates';
import { deskRelay } from './desk-relay';
import { executors } from './executors';
import { longConversation } from './long-conversation';
import type { Scenario } from './scenario';
import { scenarioScale } from './scenario-scale';
import { sideBySide } from './side-by-side';
import { slowModel } from './slow-model';
import { startUp } from './start-up';
import { steadyLoad } from './steady-load';
import { storedSessions } from './stored-sessions';
import { tasks } from './tasks';

const SCENARIOS: Scenario[] = [
  sideBySide,
  longConversation,
  storedSessions,
  slowModel,
  delegates,
  tasks,
  consolePages,
  deskRelay,
  executors,
  startUp,
  checkScale,
  scenarioScale,
  steadyLoad,
];

/** A rewrite of the append-only file would take a core from whichever setup it fell on. */
const REDIS = ['--appendonly', 'yes', '--appendfsync', 'everysec', '--auto-aof-rewrite-percentage', '0'];

function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('Expected a number above 0.');
  return Number(text);
}

async function run(names: string[], { seconds }: { seconds: number }): Promise<void> {
  console.log(`Node ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}`);
  const started = new Map<string, Promise<PrivateServers>>();
  const servers = (name = ''): Promise<PrivateServers> =>
    started.getOrInsertComputed(name, () => startServers({ redisArgs: REDIS }));
  // No scenario inherits another's data, or a Redis that has grown.
  const stopServers = async (): Promise<void> => {
    await Promise.allSettled(started.values().map(async (each) => (await each).stop()));
    started.clear();
  };
  try {
    for (const scenario of SCENARIOS.filter(({ name }) => !names.length || names.includes(name))) {
      console.log(`\n${scenario.name}: ${scenario.about}`);
      console.table(await scenario.run({ seconds, servers }).finally(stopServers));
    }
  } catch (error) {
    if (!(error instanceof MissingProgram)) throw error;
    console.error(`Not measured: ${error.message} Install it with one of:\n${HOW_TO_GET_SERVERS}`);
    process.exitCode = 1;
  }
}

await new Command('npm run bench --')
  .addArgument(
    new Argument('[scenarios...]', 'what to measure; all of them by default').choices(
      SCENARIOS.map(({ name }) => name),
    ),
  )
  .option('--seconds <n>', 'how long each measurement lasts', positive, 6)
  .action(run)
  .parseAsync();
