import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';

export interface Source {
  /** Debian's package or packages. */
  apt?: string | string[];
  /** conda-forge's package or packages. */
  conda?: string | string[];
  /** Where the program may be, besides PATH. */
  folders?: () => string[];
}

const CACHE = join(homedir(), '.cache', 'stafett-test');

const KNOWN: Record<string, Source> = {
  initdb: { apt: 'postgresql', conda: 'postgresql', folders: postgresFolders },
  pgbouncer: { apt: 'pgbouncer', conda: 'pgbouncer' },
  openssl: { apt: 'openssl', conda: 'openssl' },
  chromium: { apt: 'chromium' },
  promtool: { apt: 'prometheus', conda: 'prometheus' },
  tinyproxy: { apt: 'tinyproxy-bin' },
  helm: { conda: 'kubernetes-helm' },
  kubectl: { conda: 'kubernetes-client' },
  'kube-apiserver': { conda: 'kubernetes-server' },
  etcd: { conda: 'etcd' },
  'docker-compose': { conda: 'docker-compose' },
};

/** The full path of a program. If it is missing, installs it with apt (as root) or micromamba, or says what to install. */
export async function ensureProgram(name: string, source: Source = KNOWN[name] ?? { apt: name }): Promise<string> {
  const apt = [source.apt ?? []].flat();
  const conda = [source.conda ?? []].flat();
  const prefix = join(CACHE, conda.join('+'));
  // Left by a finished install only, so that no caller takes a program from one that is under way.
  const installed = join(prefix, '.installed');
  const find = () => locate(name, [...(source.folders?.() ?? []), ...(existsSync(installed) ? [`${prefix}/bin`] : [])]);

  let cause: unknown;
  const install = (script: string, args: string[]) =>
    runAlone(script, args).catch((error) => {
      cause = error;
    });
  if (!find() && apt.length > 0 && process.getuid?.() === 0 && locate('apt-get')) {
    await install(
      'apt-get -qq update; apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "$@"',
      apt,
    );
  }
  if (!find() && conda.length > 0 && locate('micromamba')) {
    await install(
      'p=$1; shift; [ -e "$p/.installed" ] || { micromamba create -qy -p "$p" -c conda-forge "$@" && touch "$p/.installed"; }',
      [prefix, ...conda],
    );
  }
  const path = find();
  if (path) return path;
  const choices = [
    apt.length > 0 && `Debian's ${apt.join(' ')}`,
    conda.length > 0 && `conda-forge's ${conda.join(' ')}`,
  ];
  throw new Error(`The tests need ${name} on PATH: install ${choices.filter(Boolean).join(', or ')}.`, { cause });
}

/** One of Postgres's own programs, such as psql or pg_dump, from beside the server where it is there. */
export async function postgresProgram(name: string): Promise<string> {
  const beside = join(await ensureProgram('initdb'), '..', name);
  return existsSync(beside) ? beside : ensureProgram(name, { apt: 'postgresql-client', conda: 'postgresql' });
}

function locate(name: string, folders: string[] = []): string | undefined {
  return [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', ...folders]
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

/** Debian keeps the server off PATH, in a folder for each version. */
function postgresFolders(): string[] {
  const root = '/usr/lib/postgresql';
  const versions = existsSync(root) ? readdirSync(root) : [];
  return versions.sort((a, b) => Number(b) - Number(a)).map((version) => join(root, version, 'bin'));
}

/** Installs take turns across processes, wherever there is flock. */
async function runAlone(script: string, args: string[]): Promise<void> {
  mkdirSync(CACHE, { recursive: true });
  const lock = locate('flock') ? ['flock', '--close', join(CACHE, 'install.lock')] : [];
  await promisify(execFile)('env', ['DEBIAN_FRONTEND=noninteractive', ...lock, 'sh', '-c', script, 'sh', ...args], {
    maxBuffer: 64 * 1024 * 1024,
  });
}
