import { addSetupCommand } from '../commands/setup.ts';
import { type AddCommand, runProgram } from '../program.ts';

/** An image is its role: it runs that unless it is given a command, and `setup` is the only other one. */
export function runImage(role: string, addRoleCommand: AddCommand): Promise<void> {
  const args = process.argv.slice(2);
  const namesCommand = args[0] !== undefined && !args[0].startsWith('-');
  return runProgram([addRoleCommand, addSetupCommand], namesCommand ? args : [role, ...args]);
}
