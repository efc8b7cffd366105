import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from './until.ts';

export type Env = Record<string, string | number | boolean | undefined>;

export interface Child {
  pid: number;
  process: ChildProcess;
  stdout(): string;
  stderr(): string;
  /** Both streams. */
  logs(): string;
  running(): boolean;
  /** The exit code, or null after a signal. */
  exited: Promise<number | null>;
  /** Waits for matching output, and fails with all of the output if the process ends first. */
  waitForLog(pattern: RegExp | string, timeoutMs?: number): Promise<RegExpMatchArray>;
  signal(signal: NodeJS.Signals): void;
  /** Signals, and waits for the exit. */
  stop(signal?: NodeJS.Signals): Promise<number | null>;
  /** SIGKILL. */
  kill(): Promise<number | null>;
}

export interface ChildOptions extends Pick<SpawnOptions, 'cwd' | 'uid' | 'gid'> {
  env?: Env;
  /** Written to standard input, which is then closed. */
  input?: string | Uint8Array;
  /** Sent if this process dies first. */
  orphanSignal?: 'KILL' | 'QUIT';
}

/** Starts a program with a clean environment. It does not outlive this process. */
export function startChild(program: string, args: string[], options: ChildOptions = {}): Child {
  const { env, input, orphanSignal = 'KILL', ...rest } = options;
  const child = spawn(program, args, { ...rest, env: cleanEnv(env) });
  const dismiss = child.pid ? afterOurDeath('kill -s "$1" "$2"', [orphanSignal, String(child.pid)]) : () => {};
  let stdout = '';
  let stderr = '';
  let running = true;
  child.stdout.setEncoding('utf8').on('data', (text) => {
    stdout += text;
  });
  child.stderr.setEncoding('utf8').on('data', (text) => {
    stderr += text;
  });
  child.stdin.on('error', () => {}).end(input);
  child.on('error', (error) => {
    stderr += `${error.message}\n`;
  });
  child.on('exit', dismiss);
  const exited = new Promise<number | null>((resolve) => {
    child.on('close', (code) => {
      running = false;
      resolve(code);
    });
  });
  const logs = () => stdout + stderr;
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    return exited;
  };

  return {
    pid: child.pid as number,
    process: child,
    stdout: () => stdout,
    stderr: () => stderr,
    logs,
    running: () => running,
    exited,
    async waitForLog(pattern, timeoutMs) {
      const find = (): RegExpMatchArray | null =>
        typeof pattern !== 'string' ? logs().match(pattern) : logs().includes(pattern) ? [pattern] : null;
      await until(() => find() || !running, { timeoutMs }).catch(() => {});
      const match = find();
      if (!match) throw new Error(`${[program, ...args].join(' ')} did not print ${pattern}:\n${logs()}`);
      return match;
    },
    signal: (signal) => void child.kill(signal),
    stop,
    kill: () => stop('SIGKILL'),
  };
}

export interface Folder {
  path: string;
  remove(): void;
}

/** A temporary folder, which goes when this process ends if it is not removed before. */
export function createFolder(): Folder {
  const path = mkdtempSync(join(tmpdir(), 'stafett-test-'));
  const dismiss = afterOurDeath('sleep 1; rm -rf "$1"', [path]);
  return {
    path,
    remove() {
      rmSync(path, { recursive: true, force: true });
      dismiss();
    },
  };
}

function cleanEnv(env: Env = {}): Record<string, string> {
  const { PATH, HOME, TMPDIR } = process.env;
  const entries = Object.entries({ PATH, HOME, TMPDIR, ...env });
  return Object.fromEntries(entries.flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])));
}

/** An exit handler would miss SIGKILL, so a shell waits for its pipe from us to break. Returns a way to call it off. */
function afterOurDeath(script: string, args: string[]): () => void {
  const watcher = spawn('sh', ['-c', `read _ || { ${script}; }`, 'sh', ...args], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watcher.unref();
  (watcher.stdin as Socket).on('error', () => {}).unref();
  return () => void watcher.stdin.end('\n');
}
