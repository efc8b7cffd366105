import type { Writable } from 'node:stream';
import { type Log, OperatorError } from '@stafett/core/log';
import type { Env, Redact } from './environment.ts';
import { followOutput } from './output.ts';
import { spawnGroup } from './process-group.ts';

const STEP_MINUTES = 60;

export interface StepContext {
  cwd: string;
  env: Env;
  redact: Redact;
  log: Log;
  signal: AbortSignal;
}

/** Runs one program of a deployment to its end. `secret` is given to it on descriptor 3. */
export async function runStep(
  title: string,
  command: readonly [string, ...string[]],
  { cwd, env, redact, log, signal }: StepContext,
  secret?: string,
): Promise<void> {
  signal.throwIfAborted();
  const group = spawnGroup(command, { cwd, env, extraPipe: secret !== undefined });
  const { stdin, stdout, stderr, stdio } = group.child;
  stdin.end();
  (stdio[3] as Writable | undefined)?.end(secret);
  const output = followOutput([stdout, stderr], redact, () => {});
  log.debug('deployment step', { step: title });

  let late = false;
  const kill = () => group.signal('SIGKILL');
  const timer = setTimeout(() => {
    late = true;
    kill();
  }, STEP_MINUTES * 60_000);
  signal.addEventListener('abort', kill);
  const { succeeded, how } = await group.exited;
  signal.removeEventListener('abort', kill);
  clearTimeout(timer);
  if (!succeeded)
    throw new OperatorError(`${title} ${late ? `took over ${STEP_MINUTES} minutes` : how}.${output.tail()}`);
}
