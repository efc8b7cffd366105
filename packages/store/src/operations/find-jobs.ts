import type { Database, Queryable } from '../database.ts';
import { withIndexPlans } from './scope.ts';
import {
  ERROR_KEY,
  IN_LANES,
  IN_RANGE,
  IN_STATE,
  type JobTable,
  matches,
  type Search,
  searchParameters,
  tablesOf,
  WANTED_ERROR_KEY,
} from './search.ts';

/** A look at this many rows takes a millisecond or two, and settles any search that one job in ten matches. */
const GLANCE_ROWS = 2000;

export interface Page {
  order: 'ASC' | 'DESC';
  limit: number;
}

/** The ids of the first jobs that match, in the order of their creation. */
export function findJobIds(database: Database, search: Search, page: Page): Promise<string[]> {
  return withIndexPlans(database, async (queryable) => {
    const found = new Set<string>();
    for (const table of tablesOf(search)) {
      for (const id of await findInTable(queryable, table, search, page)) found.add(id);
    }
    const ids = [...found].sort();
    return (page.order === 'DESC' ? ids.reverse() : ids).slice(0, page.limit);
  });
}

async function findInTable(queryable: Queryable, table: JobTable, search: Search, page: Page): Promise<string[]> {
  const { order, limit } = page;
  // The server refuses a parameter that a statement does not mention, and not every statement needs them all.
  const run = <Row>(select: string) =>
    queryable.query<Row>(
      `WITH unused AS (SELECT $1::text, $2::text, $3::text, $4::text, $5::text, $6::text, $7::text, $8::text, $9::int)
       SELECT * FROM (${select}) found`,
      [...searchParameters(search), limit],
    );
  const ids = async (select: string) => (await run<{ job_id: string }>(select)).map((row) => row.job_id);
  const first = (rows: string) =>
    ids(`SELECT job_id FROM (${rows} OFFSET 0) rows ORDER BY job_id ${order} LIMIT $9::int`);

  const leased = `SELECT job_id FROM (SELECT * FROM stafett.pending WHERE lease_until IS NOT NULL OFFSET 0) leased
                  WHERE ${IN_RANGE} AND ${matches('pending')}`;
  if (search.state === 'in_flight') return first(leased);

  const rows = Math.max(GLANCE_ROWS, 4 * limit);
  const [glance] = await run<{ seen: number; ids: string[] }>(
    `SELECT count(*)::int AS seen,
       coalesce(to_json((array_agg(job_id ORDER BY job_id ${order}) FILTER (WHERE ${matches(table)}))[:$9::int]), '[]') AS ids
     FROM (SELECT * FROM stafett.${table} WHERE ${IN_RANGE} ORDER BY job_id ${order} LIMIT ${rows}) nearest`,
  );
  if (glance && (glance.seen < rows || glance.ids.length === limit)) return glance.ids;

  if (table === 'outcomes' || search.errorType !== undefined) return ids(mergeLanes(table, search, order));

  // Unfinished jobs have no index by lane and id, which every delivery would pay for. So read whichever is less: the
  // lanes that match, or at worst all the others.
  const [share] = await run<{ most: boolean }>(
    `SELECT 2 * sum(unfinished) FILTER (WHERE ${IN_LANES}) > sum(unfinished) AS most FROM stafett.lane_counts`,
  );
  if (share?.most) {
    return ids(`SELECT job_id FROM stafett.${table} WHERE ${IN_RANGE} AND ${matches(table)}
                ORDER BY job_id ${order} LIMIT $9::int`);
  }
  const unclaimed = `
    SELECT job_id FROM stafett.lane_counts counted, LATERAL (
      SELECT job_id FROM stafett.${table}
      WHERE lane = counted.lane ${table === 'pending' ? 'AND lease_until IS NULL' : ''} OFFSET 0) jobs
    WHERE unfinished > 0 AND ${IN_LANES} AND ${IN_RANGE}`;
  return first(table === 'pending' ? `${unclaimed} UNION ALL ${leased}` : unclaimed);
}

/** Takes the first id of each lane that the tallies leave possible, and reads on only in the lanes that lead. */
function mergeLanes(table: JobTable, { errorType }: Search, order: Page['order']): string {
  const lanes =
    table === 'outcomes'
      ? `SELECT lane, state FROM stafett.lane_counts,
           LATERAL (VALUES ('succeeded', succeeded), ('dead', dead), ('cancelled', cancelled)) AS counts (state, jobs)
         WHERE jobs > 0 AND ${IN_LANES} AND ${IN_STATE.outcomes} AND ($4::text IS NULL OR state <> 'succeeded')`
      : `SELECT lane FROM stafett.lane_counts WHERE unfinished > 0 AND ${IN_LANES}`;
  const inState = table === 'outcomes' ? 'state = lanes.state' : IN_STATE.pending;
  // With `=`, the planner would drop the index's first column from ORDER BY and be free to walk the primary key
  // instead, through every other lane. `= ANY` leaves it only the index that we mean.
  const [leading, inLane] =
    errorType === undefined
      ? ['lane', 'lane = ANY (ARRAY[lanes.lane])']
      : [ERROR_KEY, `error_type IS NOT NULL AND ${ERROR_KEY} = ANY (ARRAY[${WANTED_ERROR_KEY}]) AND lane = lanes.lane`];
  const ofLane = `SELECT job_id FROM stafett.${table} WHERE ${inLane} AND ${inState} AND ${IN_RANGE}
                  ORDER BY ${leading} ${order}, job_id ${order}`;
  return `
    SELECT job_id FROM (
      SELECT lanes.* FROM (${lanes} OFFSET 0) lanes, LATERAL (${ofLane} LIMIT 1) head
      ORDER BY job_id ${order} LIMIT $9::int
    ) lanes, LATERAL (${ofLane} LIMIT $9::int) jobs
    ORDER BY job_id ${order} LIMIT $9::int`;
}
