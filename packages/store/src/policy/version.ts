import type { Queryable } from '../database.ts';

/** Makes every process reload its catalog, once the caller's transaction commits. */
export async function touchPolicy(queryable: Queryable): Promise<void> {
  await queryable.query('UPDATE stafett.policy_version SET version = version + 1');
}

export async function readPolicyVersion(queryable: Queryable): Promise<string | undefined> {
  const [row] = await queryable.query<{ version: string }>('SELECT version FROM stafett.policy_version');
  return row?.version;
}
