import { OperatorError } from '@stafett/core/log';
import type { Pause, PolicyState } from '@stafett/core/policy/state';
import type { Queryable } from '../database.ts';
import { type Entry, fromEntries } from './entries.ts';

export interface StoredPolicy {
  version: string;
  state: PolicyState;
  pauses: Pause[];
}

/** One statement, so that the version and what it stands for come from one snapshot. */
export async function readPolicy(queryable: Queryable): Promise<StoredPolicy> {
  const [row] = await queryable.query<{ version: string; entries: Entry[]; pauses: Pause[] }>(`
    SELECT version,
      (SELECT coalesce(json_agg(e ORDER BY e.name COLLATE "C"), '[]')
       FROM (SELECT scope, name, body FROM stafett.policy_entries) e) AS entries,
      (SELECT coalesce(json_agg(p ORDER BY p."subQueue"), '[]')
       FROM (SELECT queue, nullif(sub_queue, '') AS "subQueue" FROM stafett.pauses) p) AS pauses
    FROM stafett.policy_version`);
  if (!row) throw new OperatorError('stafett.policy_version is empty. Insert one row: (true, 1).');
  return { version: row.version, state: fromEntries(row.entries), pauses: row.pauses };
}
