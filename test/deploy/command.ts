import { fileURLToPath } from 'node:url';
import { type ChildOptions, startChild } from '../support/child.ts';
import { finish } from '../support/process.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The user's own environment, with its registry and certificate settings, less what `pnpm run` added. */
export const USER_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_registry)|PNPM_|NODE_(PATH|ENV)$)/.test(name)),
);

/** Runs a program to its end and returns its stdout, or throws with all that it printed. */
export async function output(program: string, args: string[], options: ChildOptions = {}): Promise<string> {
  const { code, stdout, stderr } = await finish(startChild(program, args, { cwd: ROOT, ...options }));
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${code}:\n${stdout}${stderr}`);
  return stdout;
}
