import { z } from 'zod';
import type { Units } from '../policy/units.ts';

export const autoscaleSchema = (_units: Units) => z.strictObject({});
export type Autoscale = z.output<ReturnType<typeof autoscaleSchema>>;
