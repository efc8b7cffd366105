import type { Feature } from '../api.ts';
import { addAdminRoutes } from './admin-routes.ts';

export const workersFeature: Feature = (api, dependencies) => {
  addAdminRoutes(api, dependencies);
  return undefined;
};
