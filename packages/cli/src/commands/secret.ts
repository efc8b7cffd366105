import type { Command } from 'commander';
import { newSigningSecret } from '../dev/signing-secret.ts';

export function addSecretCommand(program: Command): void {
  program
    .command('secret')
    .description('Print a new signing secret')
    .action(() => console.log(newSigningSecret()));
}
