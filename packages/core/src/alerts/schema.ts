import { z } from 'zod';
import type { Units } from '../policy/units.ts';

export const alertSettingsSchema = (_units: Units) => z.strictObject({});
export type AlertSettings = z.output<ReturnType<typeof alertSettingsSchema>>;

export const alertOverridesSchema = (_units: Units) => z.strictObject({});
export type AlertOverrides = z.output<ReturnType<typeof alertOverridesSchema>>;
