import type { Command } from 'commander';

export function addWorkCommand(_program: Command): void {}
