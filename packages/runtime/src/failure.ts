import { errorType, type Log, OperatorError } from '@stafett/core/log';
import { printable } from './log.ts';

const FRAMES_SHOWN = 5;

/** What may be said of an error: an `OperatorError`'s message, and of any other only its type and where it arose. */
export function describeFailure(error: unknown): string {
  if (error instanceof OperatorError) return error.message;
  return [`Unexpected error: ${errorType(error)}`, ...frames(error)].join('\n');
}

function frames(error: unknown): string[] {
  if (!(error instanceof Error) || !error.stack?.includes(error.message)) return [];
  const afterMessage = error.stack.slice(error.stack.indexOf(error.message) + error.message.length);
  return afterMessage.match(/^ {4}at .*:\d+:\d+\)?$/gm)?.slice(0, FRAMES_SHOWN) ?? [];
}

/** Ends the process on an error, through the log when its lines must all be JSON. */
export function fail(error: unknown, log?: Log): never {
  const reason = describeFailure(error);
  if (log) log.error('failed', { reason });
  else process.stderr.write(`${reason.split('\n').map(printable).join('\n')}\n`);
  process.exit(1);
}
