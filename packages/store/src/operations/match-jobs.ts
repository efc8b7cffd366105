import type { Queryable } from '../database.ts';
import { IN_RANGE, matches, type Search, searchParameters, tablesOf } from './search.ts';

const matching = (search: Search): string =>
  tablesOf(search)
    .map((table) => `SELECT job_id FROM stafett.${table} WHERE ${IN_RANGE} AND ${matches(table)}`)
    .join(' UNION ALL ');

export async function countJobs(queryable: Queryable, search: Search): Promise<number> {
  const [row] = await queryable.query<{ count: number }>(
    `SELECT count(*)::float8 AS count FROM (${matching(search)}) jobs`,
    searchParameters(search),
  );
  return row?.count ?? 0;
}

/** Those of the ids whose jobs match, oldest first and each once. */
export async function keepMatching(queryable: Queryable, search: Search, ids: readonly string[]): Promise<string[]> {
  const rows = await queryable.query<{ job_id: string }>(
    `SELECT job_id FROM (${matching(search)}) jobs
     WHERE job_id = ANY (ARRAY(SELECT json_array_elements_text($9::text::json)::uuid)) ORDER BY job_id`,
    [...searchParameters(search), JSON.stringify(ids)],
  );
  return rows.map((row) => row.job_id);
}
