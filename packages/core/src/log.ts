/** Never a payload, URL, host, header, response, token, secret or a library's error message. */
export type LogFields = Record<string, string | number | boolean | undefined>;

export interface Log {
  debug(event: string, fields?: LogFields): void;
  info(event: string, fields?: LogFields): void;
  warn(event: string, fields?: LogFields): void;
  error(event: string, fields?: LogFields): void;
}

/** An error's code or class: all of it that is safe to log, since library messages quote hosts and values. */
export function errorType(error: unknown): string {
  if (!(error instanceof Error)) return typeof error;
  return 'code' in error && typeof error.code === 'string' ? error.code : error.name;
}

/** A fault that the operator must mend. Its message gives cause and remedy, holds no secret, and is shown as it is. */
export class OperatorError extends Error {
  override readonly name = 'OperatorError';
}
