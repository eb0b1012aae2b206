import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

for (const dir of ['dist/chunks', 'dist/bench']) rmSync(dir, { recursive: true, force: true });

const zod = fileURLToPath(import.meta.resolve('zod'));

// Splitting keeps Nest and the SDKs out of the commands that do not need them.
const options = {
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node26',
  tsconfig: 'tsconfig.base.json',
  logLevel: 'warning',
};

await build({
  ...options,
  entryPoints: { handback: 'apps/cli/src/main.ts', schemas: 'apps/cli/src/schemas.ts' },
  chunkNames: 'chunks/[name]-[hash]',
  // Loading zod's hundred files one by one took a third of a check's time.
  alias: { zod },
});
copyFileSync(join(zod, '../LICENSE'), 'dist/chunks/zod.LICENSE');

// Built apart, so that the package holds none of their code.
await build({
  ...options,
  entryPoints: {
    'bench/main': 'bench/main.ts',
    'faults/main': 'test/faults/main.ts',
    'faults/mutants': 'test/faults/try-mutants.ts',
  },
  chunkNames: 'bench/[name]-[hash]',
});

const { schemaFiles } = await import('../dist/schemas.js');
mkdirSync('dist/schemas', { recursive: true });
for (const [name, json] of Object.entries(schemaFiles())) writeFileSync(`dist/schemas/${name}`, json);
