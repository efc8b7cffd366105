const NEWLINE = 0x0a;

/**
 * Turns chunks into lines, holding `most` bytes at most. A longer line is passed on, cut and marked so, as soon as it
 * reaches that length, and its rest is dropped. Call it with nothing at the end, for a last line with no newline.
 */
export function splitLines(most: number, onLine: (line: Buffer, cut: boolean) => void): (chunk?: Buffer) => void {
  let parts: Buffer[] = [];
  let size = 0;
  let dropping = false;

  function pass(cut: boolean): void {
    const line = parts.length === 1 && !cut ? (parts[0] as Buffer) : Buffer.concat(parts, Math.min(size, most));
    parts = [];
    size = 0;
    if (line.length > 0) onLine(line, cut);
  }

  return (chunk) => {
    if (!chunk) return pass(false);
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline;
      if (!dropping && end > start) {
        parts.push(chunk.subarray(start, end));
        size += end - start;
        dropping = size > most;
        if (dropping) pass(true);
      }
      if (newline >= 0) {
        if (size > 0) pass(false);
        dropping = false;
      }
      start = end + 1;
    }
  };
}
