import { isUtf8 } from 'node:buffer';
import { JsonError, type RawPath, scanJson } from './scan-json.ts';

/**
 * Parses JSON from bytes, within the limits of `scanJson`. The members at `rawPath` are checked but not parsed: each
 * comes back as a Buffer over its own bytes, so that its digits, key order and spacing are kept. As in `JSON.parse`,
 * the last of two equal keys wins.
 */
export function parseJson(input: Buffer, rawPath: RawPath = []): unknown {
  if (!isUtf8(input)) throw new JsonError('is not valid UTF-8');
  const bytes = input[0] === 0xef && input[1] === 0xbb && input[2] === 0xbf ? input.subarray(3) : input;

  // Each raw member gives way to its index, so that `JSON.parse` builds everything else.
  const members: Buffer[] = [];
  let text = '';
  let from = 0;
  for (const { start, end } of scanJson(bytes, rawPath)) {
    text += bytes.toString('utf8', from, start) + members.length;
    members.push(bytes.subarray(start, end));
    from = end;
  }
  const value: unknown = JSON.parse(text + bytes.toString('utf8', from));
  return members.length === 0 ? value : restore(value, rawPath, 0, members);
}

function restore(value: unknown, path: RawPath, level: number, members: Buffer[]): unknown {
  const step = path[level];
  if (step === undefined) return members[value as number];
  if (Array.isArray(value)) return step === '*' ? value.map((item) => restore(item, path, level + 1, members)) : value;
  if (step !== '*' && typeof value === 'object' && value !== null && Object.hasOwn(value, step)) {
    const record = value as Record<string, unknown>;
    record[step] = restore(record[step], path, level + 1, members);
  }
  return value;
}
