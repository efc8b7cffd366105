import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Child, type Env, startChild } from '../support/child.ts';
import { ensureProgram } from '../support/programs.ts';
import { output, ROOT, USER_ENV } from './command.ts';

export interface Mount {
  source: string;
  target: string;
  readOnly?: boolean;
}

export interface RunOptions {
  entrypoint?: string[];
  command?: string[];
  env?: Env;
  user?: string;
  mounts?: Mount[];
}

export interface Container extends Child {
  /** Sends SIGTERM to the container's process 1, and waits for its exit code. */
  terminate(): Promise<number | null>;
}

export interface Image {
  /** Its files. */
  root: string;
  healthcheck?: string[];
  /** On the host's network. */
  run(options?: RunOptions): Container;
}

export interface Builder {
  build(source: { context: string; dockerfile: string; target: string }): Promise<Image>;
  /** Leaves only the base and the newest images in the cache. */
  clean(): Promise<void>;
}

const CACHE = join(homedir(), '.cache/stafett-test/images');
const BASE_SCRIPT = join(ROOT, 'test/deploy/base-image.sh');

/** Builds with buildah, in a store of its own. It needs neither an engine nor an image registry. */
export async function createBuilder(): Promise<Builder> {
  if (process.getuid?.() !== 0) throw new Error('The image tests need root on Linux, for debootstrap and chroot.');
  const buildahProgram = await ensureProgram('buildah');
  mkdirSync(CACHE, { recursive: true });
  const storage = join(CACHE, 'storage.conf');
  writeFileSync(storage, `[storage]\ndriver = "overlay"\ngraphroot = "${CACHE}/graph"\nrunroot = "${CACHE}/run"\n`);
  const env = { ...USER_ENV, CONTAINERS_STORAGE_CONF: storage };
  const buildah = async (...args: string[]) => (await output('nice', [buildahProgram, ...args], { env })).trim();

  const version = createHash('sha256').update(readFileSync(BASE_SCRIPT)).digest('hex').slice(0, 12);
  const base = `localhost/stafett-base:${version}`;
  if (!(await buildah('images', '--format', '{{.Name}}:{{.Tag}}')).includes(base)) {
    await ensureProgram('debootstrap');
    await ensureProgram('micromamba', { conda: 'micromamba' });
    await output('nice', ['sh', BASE_SCRIPT, base], { env });
  }

  return {
    async build({ context, dockerfile, target }) {
      const tag = `localhost/stafett-${target}`;
      // Only Docker's format keeps a HEALTHCHECK.
      const flags = '--layers --isolation chroot --pull-never --format docker'.split(' ');
      const source = ['--file', join(context, dockerfile), '--target', target, '--build-arg', `BASE=${base}`];
      await buildah('build', ...flags, ...source, '--tag', tag, context);
      const { config } = JSON.parse(await buildah('inspect', '--type', 'image', tag)).Docker;
      const root = await buildah('mount', await buildah('from', '--pull-never', tag));
      const imageEnv = Object.fromEntries(config.Env.map((entry: string) => entry.split(/=(.*)/s)));
      return {
        root,
        healthcheck: config.Healthcheck?.Test.slice(1),
        run: ({ entrypoint = config.Entrypoint, command = [], user = config.User, env, mounts = [] } = {}) =>
          enter([root, user, config.WorkingDir], mounts, [...entrypoint, ...command], { ...imageEnv, ...env }),
      };
    },
    async clean() {
      await buildah('rm', '--all');
      await buildah('rmi', '--prune');
    },
  };
}

function enter(place: string[], mounts: Mount[], command: string[], env: Env): Container {
  const volumes = mounts.flatMap(({ source, target, readOnly }) => [source, target, readOnly ? 'ro' : 'rw']);
  const script = ['sh', join(ROOT, 'test/deploy/enter.sh'), ...place, ...volumes, '--', ...command];
  const child = startChild('unshare', ['--mount', '--pid', '--fork', '--kill-child', ...script], {
    env: { HOME: '/', TMPDIR: undefined, ...env },
  });
  return {
    ...child,
    terminate() {
      process.kill(Number.parseInt(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8'), 10));
      return child.exited;
    },
  };
}
