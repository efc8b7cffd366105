import type { Command } from 'commander';

export function addQueueCommand(_program: Command): void {}
