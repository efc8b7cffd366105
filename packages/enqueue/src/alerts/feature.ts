import type { Feature } from '../api.ts';

export const alertsFeature: Feature = () => undefined;
