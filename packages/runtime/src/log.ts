import type { Log, LogFields } from '@stafett/core/log';
import type { Settings } from './settings.ts';

const LEVELS = ['debug', 'info', 'warn', 'error'] as const;
type Level = (typeof LEVELS)[number];

/** Control characters, line separators, and the marks that reorder text on a screen. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Text that can neither start a line nor steer a terminal. Its escapes are also valid inside a JSON string. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function textLine(level: Level, event: string, fields: LogFields = {}): string {
  let line = `${new Date().toISOString()} ${level.toUpperCase().padEnd(5)} ${event}`;
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    line += ` ${name}=${typeof value === 'string' && !/^[^\s"=\\]+$/.test(value) ? JSON.stringify(value) : value}`;
  }
  return line;
}

function jsonLine(level: Level, event: string, fields?: LogFields): string {
  const own = { time: new Date().toISOString(), level, event };
  // Spread twice, so that these three come first and no field replaces them.
  return JSON.stringify({ ...own, ...fields, ...own });
}

export function createLog(
  { logLevel, logFormat }: Pick<Settings, 'logLevel' | 'logFormat'>,
  write: (line: string) => void = (line) => process.stderr.write(line),
): Log {
  const format = logFormat === 'json' ? jsonLine : textLine;
  const at = (level: Level): Log[Level] =>
    LEVELS.indexOf(level) < LEVELS.indexOf(logLevel)
      ? () => {}
      : (event, fields) => write(`${printable(format(level, event, fields))}\n`);
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
