import react from '@vitejs/plugin-react';
import { build } from 'vite';

const shared = {
  configFile: false,
  root: 'apps/console',
  logLevel: 'warn',
  resolve: { tsconfigPaths: true },
};
const outDir = '../../dist/console';

await build({
  ...shared,
  // Relative, so that the console also works under a proxy's path prefix.
  base: './',
  plugins: [react()],
  // The content security policy allows no data: URL.
  build: { outDir, emptyOutDir: true, assetsInlineLimit: 0, license: { fileName: 'licenses.md' } },
});

await build({
  ...shared,
  build: {
    outDir,
    emptyOutDir: false,
    lib: {
      entry: 'src/widget/main.ts',
      formats: ['iife'],
      name: 'HandbackWidget',
      fileName: () => 'widget.js',
    },
  },
});
