// Builds the command into dist, and each role alone into dist/roles, for its image.
import { rm } from 'node:fs/promises';
import { build } from 'esbuild';
import { buildDashboard } from './build-dashboard.ts';
import { writeLicenses } from './write-licenses.ts';

async function bundle(entryPoints: Record<string, string>, outdir: string): Promise<void> {
  const { metafile } = await build({
    entryPoints,
    outdir,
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
    metafile: true,
    logLevel: 'warning',
  });
  await writeLicenses(metafile, outdir);
}

await rm('dist', { recursive: true, force: true });

await Promise.all([
  bundle({ stafett: 'packages/cli/src/main.ts' }, 'dist'),
  ...['enqueue', 'deliver'].map((role) => bundle({ main: `packages/cli/src/images/${role}.ts` }, `dist/roles/${role}`)),
  buildDashboard('dist/ui'),
  buildDashboard('dist/roles/enqueue/ui'),
]);
