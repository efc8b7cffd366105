import type { Feature } from '../api.ts';

export const operationsFeature: Feature = () => undefined;
