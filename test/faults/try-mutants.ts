import { rmSync } from 'node:fs';
import { Argument, Command } from 'commander';
import { launch } from './launch';
import { buildMutant, MUTANTS } from './mutants';

const named = new Command('mutants')
  .description('Takes each safeguard out of a copy of the build, and expects the fault harness to notice.')
  .addArgument(new Argument('[safeguards...]', 'only these').choices(Object.keys(MUTANTS)))
  .parse().args;

for (const [name, mutant] of Object.entries(MUTANTS)) {
  if (named.length && !named.includes(name)) continue;
  const dir = buildMutant(mutant);
  const faults = mutant.faults.includes('redeploy') ? 1 : 4;
  const options = { only: mutant.faults, faults, conversations: 400, seconds: 12, patience: 20, limit: 900 };
  const { findings } = await launch(options, dir).finally(() => rmSync(dir, { recursive: true }));
  const caught = findings[mutant.fails];
  const counts = Object.entries(findings).map(([check, { count }]) => `${check} ${count}`);
  console.log(`${caught ? 'Caught' : 'MISSED'} without ${name}: ${counts.join(', ') || 'no findings'}`);
  if (caught) console.log(`  ${caught.examples[0]?.slice(0, 1000)}`);
  else process.exitCode = 1;
}
