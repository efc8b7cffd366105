import type { Queryable } from '../database.ts';

const IDS = 'ARRAY(SELECT json_array_elements_text($1::text::json)::uuid)';

/** Cancels those of the jobs that are pending, and says how many they were. */
export function cancelJobs(queryable: Queryable, ids: readonly string[]): Promise<number> {
  return countOf(queryable, `stafett.finish_unclaimed(${IDS}, 'cancelled', NULL)`, ids);
}

/** Deletes those of the jobs that are finished, and says how many they were. */
export function deleteJobs(queryable: Queryable, ids: readonly string[]): Promise<number> {
  return countOf(queryable, `stafett.delete_finished(${IDS})`, ids);
}

/** Deletes those of the jobs that are dead, and says how many they were. */
export function purgeJobs(queryable: Queryable, ids: readonly string[]): Promise<number> {
  return countOf(queryable, `stafett.delete_finished(${IDS}, 'dead')`, ids);
}

async function countOf(queryable: Queryable, call: string, ids: readonly string[]): Promise<number> {
  const [row] = await queryable.query<{ count: number }>(`SELECT count(*)::int AS count FROM ${call}`, [
    JSON.stringify(ids),
  ]);
  return row?.count ?? 0;
}
