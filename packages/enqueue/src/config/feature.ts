import type { Feature } from '../api.ts';

export const configFeature: Feature = () => undefined;
