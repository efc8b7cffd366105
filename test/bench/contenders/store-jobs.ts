import type postgres from 'postgres';
import { DIGITS, HEAD, KIB, payloadTail } from '../payload.ts';

const CHUNK = 50_000;

export interface Jobs {
  count: number;
  /** Jobs take these in turn. With none, they are for workers. */
  urls: string[];
  /** The first job's number. By default one that no receiver expects. */
  first?: number;
  bytes?: number;
  queue?: string;
  /** Files the jobs under this many made-up destinations, for jobs that are never sent. */
  madeUpDestinations?: number;
  state?: 'due' | 'future' | 'succeeded' | 'dead';
}

const PENDING = `
  INSERT INTO stafett.pending (job_id, lane, run_at, first_due_at, size, queue, sub_queue, kind, destination)
  SELECT id, lane, due, due, size, queue, 'default', kind, destination FROM input`;

const SUCCEEDED = `
  INSERT INTO stafett.outcomes (job_id, lane, finished_at, first_due_at, success_started_at, success_duration_ms,
    success_status, attempt_count, attempt_number, state, queue, sub_queue, destination)
  SELECT id, lane, now(), due, due, 20, 200, 1, 1, 'succeeded', queue, 'default', destination FROM input`;

const DEAD = `, failed AS (
    INSERT INTO stafett.attempts (job_id, number, started_at, duration_ms, status, outcome, error_type)
    SELECT id, 1, due, 20, 503, 'retryable', 'HTTP_503' FROM input
  )
  INSERT INTO stafett.outcomes (job_id, lane, finished_at, first_due_at, attempt_count, attempt_number, state,
    queue, sub_queue, destination, dead_reason, error_type)
  SELECT id, lane, now(), due, 1, 1, 'dead', queue, 'default', destination, 'attempts exhausted', 'HTTP_503' FROM input`;

/** Writes the rows that submitting, and perhaps delivering, would have left: a million take too long through the API. */
export async function storeJobs(sql: postgres.Sql, jobs: Jobs): Promise<void> {
  const { count, urls, first = 90_000_000, bytes = KIB, queue = 'default', madeUpDestinations, state = 'due' } = jobs;
  const turns = Math.max(1, urls.length);
  const statement = `
    WITH targets AS MATERIALIZED (
      SELECT ordinality - 1 AS turn, url, stafett.destination_of(url) AS origin
      FROM json_array_elements_text($1::text::json) WITH ORDINALITY AS urls (url, ordinality)
    ), numbered AS (
      SELECT n, now() - ($3::integer - n) * interval '1 microsecond' AS created,
        (SELECT array_agg(url ORDER BY turn) FROM targets)[n % ${turns} + 1] AS url,
        coalesce('https://customer-' || n % $4::integer || '.test',
          (SELECT array_agg(origin ORDER BY turn) FROM targets)[n % ${turns} + 1], '') AS destination
      FROM generate_series($2::integer, $3::integer) n
    ), input AS MATERIALIZED (
      SELECT *, stafett.new_id((date_part('epoch', created) * 1000000)::bigint) AS id, $5::text AS queue, ${bytes} AS size,
        stafett.lane($5::text, 'default', destination) AS lane,
        ${urls.length > 0 ? "'url' AS kind, 'POST'" : "'workers' AS kind, NULL"} AS method,
        created + interval '${state === 'future' ? '1 day' : '0'}' AS due
      FROM numbered
    ), stored AS (
      INSERT INTO stafett.jobs (id, created_at, queue, sub_queue, kind, destination, url, method, body_type, body)
      SELECT id, created, queue, 'default', kind, destination, url, method, 'json',
        convert_to('${HEAD}' || lpad(n::text, ${DIGITS}, '0'), 'UTF8') || $6::bytea
      FROM input
    ) ${{ due: PENDING, future: PENDING, succeeded: SUCCEEDED, dead: DEAD }[state]}`;
  const rest = [madeUpDestinations ?? null, queue, Buffer.from(payloadTail(bytes))];

  let next = first;
  async function writeChunks(): Promise<void> {
    while (next < first + count) {
      const from = next;
      next = Math.min(from + CHUNK, first + count);
      await sql.unsafe(statement, [JSON.stringify(urls), from, next - 1, ...rest]);
    }
  }
  await Promise.all([writeChunks(), writeChunks()]);
  await sql`SELECT stafett.fold_tallies()`;
}
