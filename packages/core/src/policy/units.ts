import type { z } from 'zod';

/** How one form of the policy spells quantities: YAML with units, JSON as milliseconds and bytes. */
export interface Units {
  duration: z.ZodType<number>;
  size: z.ZodType<number>;
}
