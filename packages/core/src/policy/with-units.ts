import type { z } from 'zod';
import { check } from './faults.ts';
import { DURATION_RULE, formatDuration, formatSize, SIZE_RULE } from './units.ts';

/** Rewrites the JSON form as YAML spells it. The YAML schema shows which numbers are quantities, by refusing them. */
export function withUnits(json: unknown, yamlSchema: z.ZodType): unknown {
  const copy = structuredClone(json);
  for (const { path, message } of check(yamlSchema, json).faults ?? []) {
    const format = { [DURATION_RULE]: formatDuration, [SIZE_RULE]: formatSize }[message];
    const key = path.at(-1);
    if (!format || key === undefined) continue;
    const block = path.slice(0, -1).reduce((at, step) => (at as Block)[step], copy) as Block;
    block[key] = format(block[key] as number);
  }
  return copy;
}

type Block = Record<PropertyKey, unknown>;
