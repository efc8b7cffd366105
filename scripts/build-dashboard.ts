import { build } from 'esbuild';

/** `outdir` must be the folder `ui` beside the bundle that serves it. */
export async function buildDashboard(outdir: string): Promise<void> {
  await build({
    entryPoints: {
      app: 'packages/dashboard/src/main.tsx',
      style: 'packages/dashboard/src/styles/index.css',
      index: 'packages/dashboard/src/index.html',
      icon: 'packages/dashboard/src/icon.svg',
    },
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    loader: { '.html': 'copy', '.svg': 'copy' },
    logLevel: 'warning',
  });
}
