import type { Feature } from '../api.ts';

export const dashboardFeature: Feature = () => undefined;
