import { createInterface } from 'node:readline';
import { OperatorError } from '@stafett/core/log';
import { printable } from '@stafett/runtime/log';

/** Returns if `--yes` was given or the user agrees, and throws otherwise. Silence is never taken for consent. */
export async function confirm(options: { yes?: boolean }, question: string): Promise<void> {
  if (options.yes) return;
  if (!process.stdin.isTTY) {
    throw new OperatorError(`${printable(question)} There is no terminal to ask on: pass --yes to go ahead.`);
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once('close', () => resolve(''));
    terminal.question(`${printable(question)} [y/N] `, resolve);
  });
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new OperatorError('Nothing was changed.');
}
