import { cpSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Check } from './world';

/** The product with one safeguard taken out. */
export interface Mutant {
  /** Matches the built code in exactly one place. */
  find: RegExp;
  put: string;
  /** The faults that the safeguard is there for. */
  faults: string[];
  /** The check that must fail. */
  fails: Check;
}

export const MUTANTS: Record<string, Mutant> = {
  'lease-fence': {
    find: /run\.token ~= token then return 'lost' end/,
    put: "false then return 'lost' end",
    faults: ['freeze-executor'],
    fails: 'transcript',
  },
  'duplicate-dropping': {
    find: /if earlier then/,
    put: 'if false then',
    faults: ['cut-redis'],
    fails: 'transcript',
  },
  'started-entry': {
    find: /(?<=if \(!started\) \{\s*)this\.record\(startedSlot, \[kind, target\]\);/,
    put: '',
    faults: ['kill-executor'],
    fails: 'repeated',
  },
  sweep: {
    find: /(?<=this\.sweep\()now\(\) -/,
    put: '0 -',
    faults: ['cut-rabbit'],
    fails: 'stuck',
  },
  'version-pinning': {
    find: /(?<=const program = await runtime\.projects\.program\((start\d*)\.projectId, )start\d*\.version/,
    put: 'await runtime.projects.current($1.projectId)',
    faults: ['redeploy'],
    fails: 'transcript',
  },
};

/** The one built file that holds the safeguard. */
export function siteOf({ find }: Mutant): string {
  const files = readdirSync('dist/chunks').map((name) => join('dist/chunks', name));
  const sites = files.flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(new RegExp(find, 'g'))].map(() => file),
  );
  if (sites.length !== 1)
    throw new Error(`${find} matches the build in ${sites.length} places, and not in one.`);
  return sites[0] as string;
}

/** Gives a scratch folder that holds a changed copy of the build. */
export function buildMutant(mutant: Mutant): string {
  const site = siteOf(mutant);
  const dir = mkdtempSync(join(tmpdir(), 'handback-mutant-'));
  for (const path of ['dist', 'package.json']) cpSync(path, join(dir, path), { recursive: true });
  const someLibrary = createRequire(resolve('package.json')).resolve('ioredis/package.json');
  symlinkSync(dirname(dirname(someLibrary)), join(dir, 'node_modules'));
  writeFileSync(join(dir, site), readFileSync(site, 'utf8').replace(mutant.find, mutant.put));
  return dir;
}
