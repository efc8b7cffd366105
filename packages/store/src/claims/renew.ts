import type { Queryable } from '../database.ts';

export interface Renewal {
  id: string;
  claim: string;
  leaseMs: number;
}

/** Returns the ids whose leases now last `leaseMs` more. Any other claim is lost, or its result is being recorded. */
export async function renew(database: Queryable, renewals: readonly Renewal[]): Promise<Set<string>> {
  const rows = await database.query<{ id: string }>('SELECT id FROM stafett.renew($1::text::json) id', [
    JSON.stringify(renewals.map(({ id, claim, leaseMs }) => ({ id, claim, lease_ms: leaseMs }))),
  ]);
  return new Set(rows.map(({ id }) => id));
}
