import type { Feature } from '../api.ts';

export const vaultsFeature: Feature = () => undefined;
