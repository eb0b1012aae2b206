import { writeFileSync } from 'node:fs';
import { generateDtsBundle } from 'dts-bundle-generator';
import { build } from 'esbuild';

const ENTRY = 'libs/client/src/index.ts';

await build({
  entryPoints: [ENTRY],
  outfile: 'dist/client/index.js',
  bundle: true,
  packages: 'external',
  platform: 'neutral',
  target: 'es2022',
  tsconfig: 'tsconfig.base.json',
  logLevel: 'warning',
});

// One file, since users cannot resolve the workspace's own module names.
const [types] = generateDtsBundle(
  [{ filePath: ENTRY, output: { noBanner: true, exportReferencedTypes: false } }],
  {
    preferredConfigPath: 'tsconfig.base.json',
  },
);
// A schema shares its type's name, and only the type is exported.
writeFileSync('dist/client/index.d.ts', types.replaceAll('export declare const', 'declare const'));
