import { isBlock, type Outline } from './outline.ts';

/** The keys that two versions of a layer set differently, such as `retry.jitter`. A list counts as one key. */
export function changedKeys(before: unknown, after: unknown, path: string[] = []): string[] {
  const [was, now] = [before ?? {}, after ?? {}];
  const names = isBlock(was) && isBlock(now) ? Object.keys({ ...was, ...now }) : [];
  if (names.length === 0)
    return path.length > 0 && JSON.stringify(before) !== JSON.stringify(after) ? [path.join('.')] : [];
  const at = (block: object, name: string) => Object.getOwnPropertyDescriptor(block, name)?.value;
  return names.flatMap((name) => changedKeys(at(was, name), at(now, name), [...path, name]));
}

/**
 * Applies a JSON merge patch (RFC 7396): blocks merge, `null` removes a key, and any other value replaces it.
 * A `null` for a key that the outline lacks is kept, so that the schema refuses the misspelling.
 */
export function mergePatch(target: unknown, patch: unknown, outline?: Outline): unknown {
  if (!isBlock(patch)) return patch;
  const merged = new Map(isBlock(target) ? Object.entries(target) : []);
  for (const [key, value] of Object.entries(patch)) {
    const inner = outline?.keys.get(key);
    if (value === null && (inner || !outline?.keys.size)) merged.delete(key);
    else merged.set(key, mergePatch(merged.get(key), value, inner));
  }
  return Object.fromEntries(merged);
}
