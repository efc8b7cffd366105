import type { Feature } from '../api.ts';
import { addListRoute } from './list-route.ts';

export const alertsFeature: Feature = (api, dependencies) => {
  addListRoute(api, dependencies);
  return undefined;
};
