// Builds `stafett/client` and `stafett/worker` into dist/lib: bundled JavaScript, and declarations that stand alone.
import { execFileSync } from 'node:child_process';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import { build } from 'esbuild';

const outdir = 'dist/lib';
const entryPoints = { client: 'packages/client/src/index.ts', worker: 'packages/worker/src/index.ts' };
const importPattern = /(?<=^(?:import|export|\})[^'"\n]*\bfrom ['"]|^import ['"]|\bimport\(['"])[^'"]+/gm;

/** Where an import leads, as a path under packages/ with no extension; undefined for one of Node's modules. */
function resolveImport(specifier: string, importer: string): string | undefined {
  if (isBuiltin(specifier)) return undefined;
  if (specifier.startsWith('.')) return posix.join(posix.dirname(importer), specifier).replace(/\.[jt]s$/, '');
  if (specifier.startsWith('@stafett/')) return specifier.replace(/^@stafett\/([^/]+)/, '$1/src');
  throw new Error(
    `The package's public types reach "${specifier}" through packages/${importer}.ts, and its users will not have that. ` +
      'Declare the type without it.',
  );
}

/** Copies the declarations that the entry points reach, with workspace imports made relative. */
async function copyDeclarations(emitted: string): Promise<void> {
  const modules = new Set(Object.keys(entryPoints).map((name) => `${name}/src/index`));
  for (const module of modules) {
    const text = await readFile(join(emitted, `${module}.d.ts`), 'utf8');
    const rewritten = text.replace(importPattern, (specifier) => {
      const target = resolveImport(specifier, module);
      if (target === undefined) return specifier;
      modules.add(target);
      return `./${posix.relative(posix.dirname(module), target)}.js`;
    });
    const path = join(outdir, 'types', `${module}.d.ts`);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, rewritten);
  }
}

await build({
  entryPoints,
  outdir,
  bundle: true,
  // Both entry points then share one copy of each error class, so that instanceof works across them.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
});

const emitted = await mkdtemp(join(tmpdir(), 'stafett-types-'));
try {
  const tsc = ['node_modules/typescript/bin/tsc', '--project', 'scripts/build-package.tsconfig.json'];
  execFileSync(process.execPath, [...tsc, '--outDir', emitted], { stdio: 'inherit' });
  await copyDeclarations(emitted);
} finally {
  await rm(emitted, { recursive: true });
}
