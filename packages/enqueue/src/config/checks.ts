import { check, type Fault, formatPath } from '@stafett/core/policy/faults';
import { invalid } from '@stafett/http/input';
import type { z } from 'zod';

const MOST_ERRORS = 20;

export function parsePolicy<Value>(schema: z.ZodType<Value>, body: unknown): Value {
  const { value, faults = [] } = check(schema, body);
  refuseFaults(faults);
  return value as Value;
}

export function refuseFaults(faults: readonly Fault[]): void {
  if (faults.length === 0) return;
  const errors = faults.slice(0, MOST_ERRORS).map(({ path, message }) => ({ path: formatPath(path), message }));
  throw invalid('INVALID_CONFIG', errors);
}
