import jobs from './migrations/001_jobs.sql';
import claims from './migrations/002_claims.sql';
import policy from './migrations/003_policy.sql';
import access from './migrations/004_access.sql';
import operations from './migrations/005_operations.sql';
import alerts from './migrations/006_alerts.sql';
import workers from './migrations/007_workers.sql';
import autoscale from './migrations/008_autoscale.sql';
import tenants from './migrations/009_tenants.sql';
import events from './migrations/010_events.sql';
import lookups from './migrations/011_lookups.sql';

export interface Migration {
  name: string;
  sql: string;
}

/** A migration's version is its place here, from 1. Once released, it is never edited, moved or removed. */
export const MIGRATIONS: readonly Migration[] = [
  { name: 'jobs', sql: jobs },
  { name: 'claims', sql: claims },
  { name: 'policy', sql: policy },
  { name: 'access', sql: access },
  { name: 'operations', sql: operations },
  { name: 'alerts', sql: alerts },
  { name: 'workers', sql: workers },
  { name: 'autoscale', sql: autoscale },
  { name: 'tenants', sql: tenants },
  { name: 'events', sql: events },
  { name: 'lookups', sql: lookups },
];
