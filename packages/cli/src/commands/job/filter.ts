import type { JobFilter } from '@stafett/client/types';
import type { Command } from 'commander';
import { pastTime } from '../../remote/time.ts';

export interface FilterOptions {
  destination?: string;
  errorType?: string;
  from?: string;
  to?: string;
}

export function addFilterFlags(command: Command): Command {
  return command
    .option('--destination <host>', 'Only jobs for this host or origin, such as api.example.com.')
    .option('--error-type <type>', 'Only jobs whose last attempt failed so, such as TIMEOUT or HTTP_503.')
    .option('--from <time>', 'Only jobs created since: a time ago (2h), or RFC 3339.', pastTime)
    .option('--to <time>', 'Only jobs created before this time.', pastTime);
}

export function filterOf({ destination, errorType, from, to }: FilterOptions): JobFilter {
  return { destination, error_type: errorType, from, to };
}
