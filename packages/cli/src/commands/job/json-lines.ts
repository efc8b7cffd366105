import { OperatorError } from '@stafett/core/log';

/** The size of a whole request, so no longer line could be stored. */
const LONGEST_LINE = 16 * 1024 * 1024;
const LINE_FEED = 0x0a;

export interface Line {
  /** From 1, as an editor counts. */
  number: number;
  bytes: Buffer;
  /** How many bytes of the file have been read, this line included. */
  offset: number;
}

/** Splits on line feeds alone, and keeps bytes: JSON text may hold U+2028, and a stray byte must not become U+FFFD. */
export async function* readLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Line> {
  let parts: Buffer[] = [];
  let length = 0;
  let number = 1;
  let offset = 0;

  function hold(part: Buffer): void {
    parts.push(part);
    length += part.length;
    if (length > LONGEST_LINE) throw new OperatorError(`Line ${number} is longer than 16 MiB.`);
  }

  function take(): Line {
    const bytes = Buffer.concat(parts);
    offset += length + 1;
    parts = [];
    length = 0;
    return { number: number++, bytes, offset };
  }

  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      hold(chunk.subarray(start, end));
      yield take();
      start = end + 1;
    }
    hold(chunk.subarray(start));
  }
  if (length > 0) yield take();
}
