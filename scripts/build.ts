import { rm } from 'node:fs/promises';
import { build } from 'esbuild';
import { buildDashboard } from './build-dashboard.ts';

await rm('dist', { recursive: true, force: true });

await Promise.all([
  build({
    entryPoints: { stafett: 'packages/cli/src/main.ts' },
    outdir: 'dist',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    loader: { '.sql': 'text' },
    // It loads its WebAssembly from beside itself.
    external: ['@electric-sql/pglite'],
    // The bundled CommonJS libraries require Node's own modules.
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
    logLevel: 'warning',
  }),
  buildDashboard('dist/ui'),
]);
