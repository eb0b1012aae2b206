import { Command, InvalidArgumentError, Option } from 'commander';
import { KINDS } from './faults';
import { run, type Result } from './run';
import type { Options } from './world';

function whole(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

const { json, limit, ...options } = new Command('faults')
  .description('Holds conversations on a private cluster while breaking it, and checks every one.')
  .option('--seed <n>', 'decides the conversations and the faults', whole, 1)
  .option('--conversations <n>', 'at least this many', whole, 10_000)
  .option('--faults <n>', 'this many', whole, 200)
  .option('--seconds <n>', 'spread them over this long', whole, 240)
  .option('--patience <seconds>', 'after which a conversation is stuck', whole, 120)
  .option('--takeover <seconds>', "within which a dead executor's sessions must move", whole, 5)
  .option('--limit <seconds>', 'after which the run is given up', whole, 1800)
  .addOption(new Option('--only <kinds...>', 'only these faults').choices(Object.keys(KINDS)))
  .option('--json', 'print the result as JSON')
  .parse()
  .opts<Options & { json?: boolean; limit: number }>();

function print({
  seconds,
  conversations,
  faults,
  figures,
  repeatedDeliveries,
  takeovers,
  findings,
}: Result): void {
  console.log(
    `Seed ${options.seed}: ${conversations} conversations and ${options.faults} faults in ${seconds} s.`,
  );
  console.table(faults);
  console.table({ ...figures, repeatedDeliveries });
  if (takeovers.length) {
    const sessions = takeovers.reduce((sum, each) => sum + each.sessions, 0);
    const slowest = Math.max(...takeovers.map(({ ms }) => ms));
    console.log(
      `${takeovers.length} killed executors held ${sessions} sessions. All moved again within ${slowest} ms.`,
    );
  }
  for (const [check, { count, examples }] of Object.entries(findings))
    console.log(`\nFAILED ${check}, ${count} times:\n  ${examples.join('\n  ')}`);
  if (!Object.keys(findings).length) console.log('Nothing was lost, doubled, reordered or stuck.');
}

const interrupted = new Promise<never>((_, reject) => {
  setTimeout(() => reject(new Error(`The run was given up after ${limit} s.`)), limit * 1000);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => reject(new Error(signal)));
});
// It is awaited only once the servers are up.
interrupted.catch(() => undefined);

const result = await run(options, interrupted);
if (json) console.log(JSON.stringify(result));
else print(result);
process.exit(Object.keys(result.findings).length ? 1 : 0);
