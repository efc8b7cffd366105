import type { Command } from 'commander';

export function addJobCommand(_program: Command): void {}
