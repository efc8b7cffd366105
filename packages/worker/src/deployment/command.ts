import { OperatorError } from '@stafett/core/log';

const WORD = /(?:[^\s"'\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+/gs;
const QUOTED = /\\(.)|"((?:[^"\\]|\\.)*)"|'([^']*)'/gs;
const SHELL_OPERATOR = /^(&&?|\|\|?|;|\d?>>?(&\d)?|<)$/;

/** Splits a command into words by a shell's rules of quoting. Nothing is expanded. */
export function splitCommand(command: string): [string, ...string[]] {
  const joined = command.replaceAll(/\\\r?\n/g, '');
  const words = joined.match(WORD) ?? [];
  if (joined.replace(WORD, '').trim() !== '') throw new OperatorError('startup_cmd has a quote that is never closed.');
  const [program, ...rest] = words;
  if (program === undefined) throw new OperatorError('startup_cmd is empty.');
  const forShell = /^\w+=/.test(program)
    ? `${program.split('=')[0]}=`
    : words.find((word) => SHELL_OPERATOR.test(word));
  if (forShell) {
    throw new OperatorError(
      `startup_cmd runs with no shell, so it cannot use ${forShell}. Write sh -c '…' to have one.`,
    );
  }
  return [unquote(program), ...rest.map(unquote)];
}

function unquote(word: string): string {
  return word.replace(
    QUOTED,
    (_, escaped?: string, double?: string, single?: string) =>
      escaped ?? single ?? (double as string).replace(/\\(["\\$`])/g, '$1'),
  );
}
