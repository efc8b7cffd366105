import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

// Two of the peers need a newer Node than Stafett does, and everyone must run on the same one: that of the images.
const MAJOR = 24;

function installNode(): string {
  const prefix = join(homedir(), '.cache', 'stafett-test', `nodejs=${MAJOR}`);
  const node = join(prefix, 'bin', 'node');
  if (existsSync(node)) return node;
  spawnSync('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', `nodejs=${MAJOR}`], {
    stdio: 'inherit',
  });
  if (existsSync(node)) return node;
  console.error(`Run the benchmark on Node ${MAJOR} or later, or install micromamba so that it can fetch one.`);
  process.exit(1);
}

const node = Number.parseInt(process.versions.node, 10) >= MAJOR ? process.execPath : installNode();
const command = fileURLToPath(new URL('command.ts', import.meta.url));
process.exitCode = spawnSync(node, [command, ...process.argv.slice(2)], { stdio: 'inherit' }).status ?? 1;
