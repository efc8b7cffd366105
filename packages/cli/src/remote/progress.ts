const BAR_WIDTH = 30;
const REDRAW_MS = 100;
/** A log file gets a line now and then instead of a bar. */
const LOG_LINE_MS = 5000;

export interface Progress {
  /** `fraction` is from 0 to 1, or undefined when the size of the work is not known. */
  update(text: string, fraction?: number): void;
  end(): void;
}

/** Shows progress on stderr, so that stdout stays the result alone. */
export function startProgress(stream: Pick<NodeJS.WriteStream, 'isTTY' | 'write'> = process.stderr): Progress {
  let shownAt = stream.isTTY ? 0 : Date.now();
  return {
    update(text, fraction) {
      if (Date.now() - shownAt < (stream.isTTY ? REDRAW_MS : LOG_LINE_MS)) return;
      shownAt = Date.now();
      const line = fraction === undefined ? text : `${bar(Math.min(fraction, 1))} ${text}`;
      stream.write(stream.isTTY ? `\r\x1b[K${line}` : `${line}\n`);
    },
    end() {
      if (stream.isTTY) stream.write('\r\x1b[K');
    },
  };
}

function bar(fraction: number): string {
  return `[${'#'.repeat(Math.floor(fraction * BAR_WIDTH)).padEnd(BAR_WIDTH, '.')}] ${Math.floor(fraction * 100)}%`;
}
