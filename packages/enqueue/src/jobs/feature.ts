import type { Feature } from '../api.ts';

export const jobsFeature: Feature = () => undefined;
