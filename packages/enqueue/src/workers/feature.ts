import type { Feature } from '../api.ts';

export const workersFeature: Feature = () => undefined;
