import { parseDuration } from '@stafett/core/policy/units';
import { readTime } from '@stafett/core/submission/time';
import { InvalidArgumentError } from 'commander';

/** Reads a flag such as `2h`, `2h ago` or `2030-01-31T09:00:00Z` into RFC 3339. */
export function pastTime(text: string): string {
  const ago = parseDuration(text.replace(/\s*ago\s*$/i, ''));
  if (ago !== undefined) return new Date(Date.now() - ago).toISOString();
  const read = readTime(text);
  if ('fault' in read) throw new InvalidArgumentError(`It ${read.fault}. A time ago, such as 2h or 1d12h, works too.`);
  return read.time;
}

/** Reads a flag such as `30s` or `1h30m` into milliseconds. */
export function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError('It must be a duration with a unit, such as 30s or 1h30m.');
  return ms;
}
