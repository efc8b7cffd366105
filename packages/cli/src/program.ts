import { fail } from '@stafett/runtime/failure';
import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };

export const VERSION = manifest.version;

export type AddCommand = (program: Command) => void;

/** Runs the command line. Whatever goes wrong, no library's message is printed: they quote URLs and passwords. */
export async function runProgram(commands: readonly AddCommand[], args: readonly string[]): Promise<void> {
  process.on('uncaughtException', (error) => fail(error));
  // The reader of a pipe, such as `head`, has seen enough. A lost log, though, is no reason to stop delivering.
  process.stdout.on('error', (error) => (error.code === 'EPIPE' ? process.exit() : fail(error)));
  process.stderr.on('error', () => {});

  const program = new Command('stafett')
    .description(manifest.description)
    .version(VERSION)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(text.replace(/(unknown option '[^=']*)=.*'/, "$1'")) });
  for (const add of commands) add(program);
  await program.parseAsync(args, { from: 'user' }).catch((error) => fail(error));
}
