import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { type Child, type ChildOptions, type Env, startChild } from './child.ts';
import { freePort } from './ports.ts';

export const STAFETT = fileURLToPath(new URL('../../dist/stafett.js', import.meta.url));

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Server extends Child {
  port: number;
  url: string;
  /** The text of /metrics. */
  metrics(): Promise<string>;
}

interface Options extends Pick<ChildOptions, 'cwd' | 'input'> {
  /** The built command of another release. */
  program?: string;
}

/** Starts the built `stafett` command. If it serves, it does so on a loopback port of the system's choice. */
export function spawnStafett(args: string[], env: Env = {}, options: Options = {}): Child {
  const { program = STAFETT, ...rest } = options;
  return startChild(process.execPath, [program, ...args], {
    cwd: tmpdir(),
    ...rest,
    env: { STAFETT_HOST: '127.0.0.1', STAFETT_PORT: 0, ...env },
  });
}

/** Runs `stafett` to its end. */
export function run(args: string[], env: Env = {}, options: Options = {}): Promise<Finished> {
  return finish(spawnStafett(args, env, options));
}

export async function finish(child: Child): Promise<Finished> {
  return { code: await child.exited, stdout: child.stdout(), stderr: child.stderr() };
}

/** Starts a `stafett` server on a port from `freePort`, and waits until it listens. The log level must show `info`. */
export async function startServer(args: string[], env: Env = {}, options: Options = {}): Promise<Server> {
  const child = spawnStafett(args, { STAFETT_PORT: await freePort(), ...env }, options);
  try {
    const [, port] = await child.waitForLog(/listening.*\bport(?:=|":)(\d+)\D/, 50_000);
    const url = `${env.STAFETT_TLS_CERT ? 'https' : 'http'}://127.0.0.1:${port}`;
    return { ...child, port: Number(port), url, metrics: async () => (await fetch(`${url}/metrics`)).text() };
  } catch (error) {
    await child.kill();
    throw error;
  }
}
