import type { Feature } from '../api.ts';

export const accessFeature: Feature = () => undefined;
