import type { Feature } from '../api.ts';

export const autoscaleFeature: Feature = () => undefined;
