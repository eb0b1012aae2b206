import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist/chunks', { recursive: true, force: true });

// Splitting keeps Nest and the SDKs out of the commands that do not need them.
await build({
  entryPoints: {
    handback: 'apps/cli/src/main.ts',
    schemas: 'apps/cli/src/schemas.ts',
    'bench/main': 'bench/main.ts',
    'faults/main': 'test/faults/main.ts',
  },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20',
  tsconfig: 'tsconfig.base.json',
  logLevel: 'warning',
});

const { schemaFiles } = await import('../dist/schemas.js');
mkdirSync('dist/schemas', { recursive: true });
for (const [name, json] of Object.entries(schemaFiles())) writeFileSync(`dist/schemas/${name}`, json);
