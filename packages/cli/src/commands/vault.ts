import type { Command } from 'commander';

export function addVaultCommand(_program: Command): void {}
