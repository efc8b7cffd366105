-- Jobs, where they stand, and the ways in and out that need no lease.
-- A job is in exactly one of `waiting`, `pending` and `outcomes`.

-- A lane is the unit of scheduling. It is derived, because a table of lanes would make callers' transactions wait
-- for each other.
CREATE FUNCTION stafett.lane(queue text, sub_queue text, destination text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashtextextended((queue COLLATE "C") || ' ' || sub_queue || ' ' || destination, 0);

-- A version 7 UUID: milliseconds, then microseconds, then 62 random bits.
CREATE FUNCTION stafett.new_id(microseconds bigint) RETURNS uuid
LANGUAGE sql VOLATILE
RETURN encode(overlay(uuid_send(gen_random_uuid())
  PLACING int8send(((microseconds / 1000) << 16) | 28672 | ((microseconds % 1000) << 2)) FROM 1 FOR 8), 'hex')::uuid;

-- The lowest id of a millisecond, so that a range of creation times is a range of ids.
CREATE FUNCTION stafett.id_floor(at timestamptz) RETURNS uuid
LANGUAGE sql STABLE
RETURN (lpad(to_hex(floor(least(greatest(date_part('epoch', at) * 1000 + 0.0005, 0), 281474976710655))::bigint), 12, '0')
  || '00000000000000000000')::uuid;

-- Written once. Only a redrive that asks for a new message id changes a row.
CREATE TABLE stafett.jobs (
  id uuid PRIMARY KEY,
  created_at timestamptz NOT NULL,
  -- Null means the job's own id.
  message_id uuid,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  kind text NOT NULL,
  -- Empty unless the job has a URL.
  destination text COLLATE "C" NOT NULL,
  url text,
  method text,
  headers jsonb,
  body_type text NOT NULL,
  idempotency_key text COLLATE "C",
  ordering_key text COLLATE "C",
  handler text,
  handler_version text,
  body bytea NOT NULL
);
CREATE UNIQUE INDEX jobs_idempotency ON stafett.jobs (queue, idempotency_key) WHERE idempotency_key IS NOT NULL;

-- The default method, pglz, takes tens of milliseconds for each MiB.
DO $$ BEGIN
  ALTER TABLE stafett.jobs ALTER body SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
  ALTER TABLE stafett.jobs ALTER body SET STORAGE EXTERNAL;
END $$;

-- Work that may be claimed, or has been: a row with a lease is `in_flight`. Narrow, because it is the one that churns.
CREATE TABLE stafett.pending (
  job_id uuid PRIMARY KEY,
  lane bigint NOT NULL,
  -- A claim leaves this alone, so that a job that comes back keeps its place.
  run_at timestamptz NOT NULL,
  first_due_at timestamptz NOT NULL,
  size integer NOT NULL,
  attempt_count integer NOT NULL DEFAULT 0,
  -- The number of the latest recorded attempt.
  attempt_number integer NOT NULL DEFAULT 0,
  lapses integer NOT NULL DEFAULT 0,
  claim uuid,
  lease_until timestamptz,
  -- Names the queue and destination of a claim, whatever its sub-queue, for limits across deliverers.
  gate bigint,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  kind text NOT NULL,
  destination text COLLATE "C" NOT NULL,
  -- Of the latest failed attempt.
  error_type text,
  ordering_key text COLLATE "C",
  CONSTRAINT claims_have_leases CHECK ((claim IS NULL) = (lease_until IS NULL))
) WITH (
  autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, autovacuum_vacuum_cost_delay = 0,
  -- Truncation takes a lock that would stall claims.
  vacuum_truncate = false
);
-- No other index orders by time: one that did would draw a claim into another lane's backlog.
CREATE INDEX pending_due ON stafett.pending (lane, run_at) WHERE lease_until IS NULL;
CREATE INDEX pending_leased ON stafett.pending (gate, lease_until) WHERE lease_until IS NOT NULL;
CREATE UNIQUE INDEX pending_one_per_key ON stafett.pending (queue, ordering_key) WHERE ordering_key IS NOT NULL;

-- Jobs with an ordering key, until `promote` finds that it is their turn. Their state is `pending`.
CREATE TABLE stafett.waiting (
  job_id uuid PRIMARY KEY,
  lane bigint NOT NULL,
  place bigint GENERATED ALWAYS AS IDENTITY,
  run_at timestamptz NOT NULL,
  size integer NOT NULL,
  attempt_number integer NOT NULL DEFAULT 0,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  kind text NOT NULL,
  destination text COLLATE "C" NOT NULL,
  ordering_key text COLLATE "C" NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);
CREATE INDEX waiting_in_order ON stafett.waiting (queue, ordering_key, place);
CREATE INDEX waiting_due ON stafett.waiting (lane, run_at);

-- Whatever adds or ends a job with an ordering key leaves a row here in the same transaction. So no caller takes a
-- lock, and no order of commits can strand a key.
CREATE TABLE stafett.touched_keys (
  queue text COLLATE "C" NOT NULL,
  ordering_key text COLLATE "C" NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

-- Finished jobs.
CREATE TABLE stafett.outcomes (
  job_id uuid PRIMARY KEY,
  lane bigint NOT NULL,
  finished_at timestamptz NOT NULL,
  first_due_at timestamptz NOT NULL,
  -- The attempt that succeeded is kept here and not in `attempts`, which saves most jobs a row.
  success_started_at timestamptz,
  success_duration_ms integer,
  success_status integer,
  attempt_count integer NOT NULL,
  attempt_number integer NOT NULL,
  state text COLLATE "C" NOT NULL,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  destination text COLLATE "C" NOT NULL,
  dead_reason text,
  -- Of the last attempt; null for a job that succeeded.
  error_type text,
  -- A worker's result, as JSON text.
  result text
) WITH (autovacuum_vacuum_scale_factor = 0.05);
-- Serves retention and listing alike. `lane_counts` says which lanes to look in; with many, take each one's newest id
-- first, and read on only in the newest few.
CREATE INDEX outcomes_by_lane ON stafett.outcomes (lane, state, job_id);

CREATE TABLE stafett.attempts (
  job_id uuid NOT NULL,
  started_at timestamptz NOT NULL,
  number integer NOT NULL,
  duration_ms integer NOT NULL,
  status integer,
  outcome text NOT NULL,
  error_type text,
  error text,
  response bytea,
  PRIMARY KEY (job_id, number)
);

CREATE VIEW stafett.attempt_history AS
SELECT job_id, number, started_at, duration_ms, outcome, status, error_type, error, response FROM stafett.attempts
UNION ALL
SELECT job_id, attempt_number, success_started_at, success_duration_ms, 'success', success_status, NULL, NULL, NULL
FROM stafett.outcomes WHERE success_started_at IS NOT NULL;

-- What `enqueue` needs to know of policy: one row for each name that a job may be submitted to.
CREATE TABLE stafett.queue_routes (
  name text COLLATE "C" PRIMARY KEY,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  kind text NOT NULL,
  max_payload_size bigint NOT NULL,
  -- When set, the name is known but takes no job, and this says why.
  refusal text
);
INSERT INTO stafett.queue_routes (name, queue, sub_queue, kind, max_payload_size)
VALUES ('default', 'default', 'default', 'url', 1048576), ('default.default', 'default', 'default', 'url', 1048576);

-- Why a deliverer sends nothing of a queue. It repeats itself for as long as that lasts; a row past `until` is stale.
CREATE TABLE stafett.queue_holds (
  queue text COLLATE "C" PRIMARY KEY,
  reason text NOT NULL,
  until timestamptz NOT NULL
);

-- Destinations that are failing, in queues that have a breaker. It is open while `next_probe_at` is set.
CREATE TABLE stafett.breakers (
  queue text COLLATE "C" NOT NULL,
  destination text COLLATE "C" NOT NULL,
  failures integer NOT NULL,
  next_probe_at timestamptz,
  failed_at timestamptz NOT NULL,
  PRIMARY KEY (queue, destination)
);

-- Counting. Triggers append one row per statement and lane, so writers never wait for each other, and
-- `fold_tallies` sums those rows into the three tables below.
CREATE TABLE stafett.tally_deltas (
  at timestamptz NOT NULL DEFAULT now(),
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  destination text COLLATE "C" NOT NULL,
  -- Changes in how many jobs are kept.
  stored bigint NOT NULL DEFAULT 0,
  succeeded bigint NOT NULL DEFAULT 0,
  dead bigint NOT NULL DEFAULT 0,
  cancelled bigint NOT NULL DEFAULT 0,
  failed_attempts bigint NOT NULL DEFAULT 0,
  duration_ms bigint NOT NULL DEFAULT 0,
  latency_ms bigint NOT NULL DEFAULT 0,
  error_type text
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

CREATE TABLE stafett.tallies (
  lane bigint PRIMARY KEY,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  destination text COLLATE "C" NOT NULL,
  stored bigint NOT NULL,
  succeeded bigint NOT NULL,
  dead bigint NOT NULL,
  cancelled bigint NOT NULL,
  last_error_type text,
  last_error_at timestamptz,
  changed_at timestamptz NOT NULL
) WITH (fillfactor = 50);

-- Exact counts for each lane, at any moment. `unfinished` is pending and in flight together.
CREATE VIEW stafett.lane_counts AS
SELECT stafett.lane(queue, sub_queue, destination) AS lane, queue, sub_queue, destination,
  sum(stored - succeeded - dead - cancelled)::bigint AS unfinished,
  sum(succeeded)::bigint AS succeeded, sum(dead)::bigint AS dead, sum(cancelled)::bigint AS cancelled
FROM (
  SELECT queue, sub_queue, destination, stored, succeeded, dead, cancelled FROM stafett.tallies
  UNION ALL
  SELECT queue, sub_queue, destination, stored, succeeded, dead, cancelled FROM stafett.tally_deltas
) counts
GROUP BY queue, sub_queue, destination;

-- What happened in each minute, for seven days.
CREATE TABLE stafett.rollups (
  minute timestamptz NOT NULL,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  enqueued bigint NOT NULL,
  succeeded bigint NOT NULL,
  dead bigint NOT NULL,
  failed_attempts bigint NOT NULL,
  -- The backlog at the end of a minute is the present one, less the changes of all later minutes.
  backlog_change bigint NOT NULL,
  -- Summed over succeeded and failed attempts.
  duration_ms bigint NOT NULL,
  -- From first due to succeeded, summed over succeeded jobs.
  latency_ms bigint NOT NULL,
  PRIMARY KEY (minute, queue, sub_queue)
) WITH (fillfactor = 70);

-- The same for each lane, in buckets of five minutes, for an hour.
CREATE TABLE stafett.lane_rollups (
  bucket timestamptz NOT NULL,
  lane bigint NOT NULL,
  succeeded bigint NOT NULL,
  failed_attempts bigint NOT NULL,
  duration_ms bigint NOT NULL,
  latency_ms bigint NOT NULL,
  PRIMARY KEY (bucket, lane)
) WITH (fillfactor = 70);

CREATE FUNCTION stafett.count_jobs() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  sign integer := TG_ARGV[0];
BEGIN
  INSERT INTO stafett.tally_deltas (queue, sub_queue, destination, stored)
  SELECT queue, sub_queue, destination, sign * count(*) FROM changed GROUP BY 1, 2, 3;
  RETURN NULL;
END $$;
CREATE TRIGGER count_added AFTER INSERT ON stafett.jobs REFERENCING NEW TABLE AS changed
FOR EACH STATEMENT EXECUTE FUNCTION stafett.count_jobs(1);
CREATE TRIGGER count_removed AFTER DELETE ON stafett.jobs REFERENCING OLD TABLE AS changed
FOR EACH STATEMENT EXECUTE FUNCTION stafett.count_jobs('-1');

CREATE FUNCTION stafett.count_outcomes() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  sign integer := TG_ARGV[0];
BEGIN
  INSERT INTO stafett.tally_deltas (queue, sub_queue, destination, succeeded, dead, cancelled, duration_ms, latency_ms)
  SELECT queue, sub_queue, destination,
    sign * count(*) FILTER (WHERE state = 'succeeded'),
    sign * count(*) FILTER (WHERE state = 'dead'),
    sign * count(*) FILTER (WHERE state = 'cancelled'),
    coalesce(sum(success_duration_ms) FILTER (WHERE sign > 0), 0),
    coalesce(1000 * sum(date_part('epoch', finished_at - first_due_at)) FILTER (WHERE sign > 0 AND state = 'succeeded'), 0)
  FROM changed GROUP BY 1, 2, 3;
  RETURN NULL;
END $$;
CREATE TRIGGER count_added AFTER INSERT ON stafett.outcomes REFERENCING NEW TABLE AS changed
FOR EACH STATEMENT EXECUTE FUNCTION stafett.count_outcomes(1);
CREATE TRIGGER count_removed AFTER DELETE ON stafett.outcomes REFERENCING OLD TABLE AS changed
FOR EACH STATEMENT EXECUTE FUNCTION stafett.count_outcomes('-1');

CREATE FUNCTION stafett.count_failures() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off AS $$
BEGIN
  INSERT INTO stafett.tally_deltas (queue, sub_queue, destination, failed_attempts, duration_ms, error_type)
  SELECT j.queue, j.sub_queue, j.destination, count(*), sum(a.duration_ms), mode() WITHIN GROUP (ORDER BY a.error_type)
  FROM changed a, LATERAL (SELECT queue, sub_queue, destination FROM stafett.jobs WHERE id = a.job_id LIMIT 1) j
  WHERE a.outcome IN ('retryable', 'permanent')
  GROUP BY 1, 2, 3;
  RETURN NULL;
END $$;
CREATE TRIGGER count_added AFTER INSERT ON stafett.attempts REFERENCING NEW TABLE AS changed
FOR EACH STATEMENT EXECUTE FUNCTION stafett.count_failures();

CREATE FUNCTION stafett.fold_tallies() RETURNS void LANGUAGE plpgsql SET jit = off AS $$
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtextextended('stafett tallies', 0)) THEN RETURN; END IF;
  WITH taken AS (
    DELETE FROM stafett.tally_deltas WHERE ctid = ANY (ARRAY(SELECT ctid FROM stafett.tally_deltas LIMIT 100000))
    RETURNING *
  ), by_minute AS (
    INSERT INTO stafett.rollups AS r
    SELECT date_bin('1 minute', at, 'epoch'), queue, sub_queue,
      sum(greatest(stored, 0)), sum(greatest(succeeded, 0)), sum(greatest(dead, 0)), sum(failed_attempts),
      sum(stored - succeeded - dead - cancelled), sum(duration_ms), sum(latency_ms)
    FROM taken GROUP BY 1, 2, 3
    ON CONFLICT (minute, queue, sub_queue) DO UPDATE SET
      enqueued = r.enqueued + excluded.enqueued, succeeded = r.succeeded + excluded.succeeded,
      dead = r.dead + excluded.dead, failed_attempts = r.failed_attempts + excluded.failed_attempts,
      backlog_change = r.backlog_change + excluded.backlog_change,
      duration_ms = r.duration_ms + excluded.duration_ms, latency_ms = r.latency_ms + excluded.latency_ms
  ), by_lane AS (
    INSERT INTO stafett.lane_rollups AS r
    SELECT date_bin('5 minutes', at, 'epoch'), stafett.lane(queue, sub_queue, destination),
      sum(succeeded), sum(failed_attempts), sum(duration_ms), sum(latency_ms)
    FROM taken WHERE succeeded > 0 OR failed_attempts > 0 GROUP BY 1, 2
    ON CONFLICT (bucket, lane) DO UPDATE SET
      succeeded = r.succeeded + excluded.succeeded, failed_attempts = r.failed_attempts + excluded.failed_attempts,
      duration_ms = r.duration_ms + excluded.duration_ms, latency_ms = r.latency_ms + excluded.latency_ms
  )
  INSERT INTO stafett.tallies AS t
  SELECT stafett.lane(queue, sub_queue, destination), min(queue), min(sub_queue), min(destination),
    sum(stored), sum(succeeded), sum(dead), sum(cancelled),
    (array_agg(error_type ORDER BY at DESC) FILTER (WHERE error_type IS NOT NULL))[1],
    max(at) FILTER (WHERE error_type IS NOT NULL), now()
  FROM taken GROUP BY 1
  ON CONFLICT (lane) DO UPDATE SET
    stored = t.stored + excluded.stored, succeeded = t.succeeded + excluded.succeeded,
    dead = t.dead + excluded.dead, cancelled = t.cancelled + excluded.cancelled,
    last_error_type = coalesce(excluded.last_error_type, t.last_error_type),
    last_error_at = coalesce(excluded.last_error_at, t.last_error_at), changed_at = excluded.changed_at;
END $$;

-- The functions that run often pin their plans. Planned while the tables were empty, they would otherwise scan a
-- backlog of millions.

-- One job in the argument of `add_jobs`. Its body is `size` bytes of `bodies`, from `start`.
CREATE TYPE stafett.new_job AS (
  queue text, sub_queue text, kind text, destination text, url text, method text, headers jsonb, body_type text,
  start integer, size integer, run_at timestamptz, delay_seconds float8,
  idempotency_key text, ordering_key text, handler text, handler_version text
);

-- What a URL holds besides its destination. The API stores `https://a.test/` where SQL keeps `https://A.test:443`.
CREATE FUNCTION stafett.url_rest(url text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace(url, '^[^/]*//([^/?#]*@)?[^/?#]*/?', '\1/');

-- Stores checked jobs, all or none, and answers in their order. Times are milliseconds since 1970.
-- SQLSTATE 23505, with their indexes as its detail, means that some keys already stand for other requests.
CREATE FUNCTION stafett.add_jobs(batch json, bodies bytea)
RETURNS TABLE (job_id uuid, created_ms float8, due_ms float8, duplicate boolean)
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
  moment timestamptz := clock_timestamp();
  microseconds bigint := round(date_part('epoch', moment) * 1000000);
  ids uuid[];
  dues float8[];
  repeats bigint[];
  conflicts bigint[];
  repeated record;
BEGIN
  WITH input AS MATERIALIZED (
    -- A microsecond apart, so that ids and due times keep the order of the batch.
    SELECT j.*, stafett.new_id(microseconds + ordinality) AS id, stafett.lane(queue, sub_queue, destination) AS lane,
      greatest(run_at, moment + make_interval(secs => coalesce(delay_seconds, 0) + ordinality::float8 / 1000000)) AS due
    FROM json_populate_recordset(NULL::stafett.new_job, batch) WITH ORDINALITY j
  ), stored AS (
    INSERT INTO stafett.jobs (id, created_at, queue, sub_queue, kind, destination, url, method, headers, body_type,
      idempotency_key, ordering_key, handler, handler_version, body)
    SELECT id, moment + make_interval(secs => ordinality::float8 / 1000000), queue, sub_queue, kind, destination, url,
      method, headers, body_type, idempotency_key, ordering_key, handler, handler_version,
      substring(bodies FROM start + 1 FOR size)
    FROM input
    ON CONFLICT (queue, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING
    RETURNING id
  ), judged AS MATERIALIZED (
    SELECT id, lane, due, size, queue, sub_queue, kind, destination, ordering_key, ordinality,
      idempotency_key IS NULL OR id IN (SELECT id FROM stored) AS fresh
    FROM input
  ), unordered AS (
    INSERT INTO stafett.pending (job_id, lane, run_at, first_due_at, size, queue, sub_queue, kind, destination)
    SELECT id, lane, due, due, size, queue, sub_queue, kind, destination FROM judged WHERE fresh AND ordering_key IS NULL
  ), ordered AS (
    INSERT INTO stafett.waiting (job_id, lane, run_at, size, queue, sub_queue, kind, destination, ordering_key)
    SELECT id, lane, due, size, queue, sub_queue, kind, destination, ordering_key
    FROM judged WHERE fresh AND ordering_key IS NOT NULL ORDER BY ordinality
    RETURNING queue, ordering_key
  ), touched AS (
    INSERT INTO stafett.touched_keys SELECT DISTINCT queue, ordering_key FROM ordered
  )
  SELECT array_agg(id), array_agg(date_part('epoch', due) * 1000), array_agg(ordinality) FILTER (WHERE NOT fresh)
  INTO ids, dues, repeats FROM judged;

  IF repeats IS NOT NULL THEN
    FOR repeated IN
      -- The sub-queue counts, since the caller's grants may not reach the job of another.
      SELECT j.ordinality, earlier.id,
        earlier.sub_queue = j.sub_queue AND earlier.destination = j.destination
          AND stafett.url_rest(earlier.url) IS NOT DISTINCT FROM stafett.url_rest(j.url)
          AND earlier.method IS NOT DISTINCT FROM j.method AND earlier.body = substring(bodies FROM j.start + 1 FOR j.size) AS same
      FROM json_populate_recordset(NULL::stafett.new_job, batch) WITH ORDINALITY j
      LEFT JOIN LATERAL (
        SELECT id, sub_queue, destination, url, method, body FROM stafett.jobs
        WHERE queue = j.queue AND idempotency_key = j.idempotency_key LIMIT 1
      ) earlier ON true
      WHERE j.ordinality = ANY (repeats)
    LOOP
      IF repeated.id IS NULL THEN
        RAISE serialization_failure USING MESSAGE = 'the job with this idempotency_key was just deleted; try again';
      END IF;
      IF NOT repeated.same THEN conflicts := conflicts || (repeated.ordinality - 1); END IF;
      ids[repeated.ordinality] := repeated.id;
      dues[repeated.ordinality] := NULL;
    END LOOP;
    IF conflicts IS NOT NULL THEN
      RAISE unique_violation USING DETAIL = to_json(conflicts),
        MESSAGE = 'this idempotency_key already stands for a job with another sub-queue, URL, method or body';
    END IF;
  END IF;

  RETURN QUERY SELECT id, ((microseconds + n) / 1000)::float8, due, due IS NULL
  FROM unnest(ids, dues) WITH ORDINALITY AS added (id, due, n);
END $$;

-- For shared commits, which must not wait for a key that somebody's open transaction holds.
CREATE FUNCTION stafett.add_jobs_or_time_out(batch json, bodies bytea)
RETURNS TABLE (job_id uuid, created_ms float8, due_ms float8, duplicate boolean)
LANGUAGE plpgsql SET lock_timeout = '20ms' AS $$
BEGIN
  RETURN QUERY SELECT * FROM stafett.add_jobs(batch, bodies);
END $$;

-- Ends jobs that nobody has claimed, as `cancelled` or as `dead` with a reason, and returns the ids that it ended.
-- When one had an ordering key, the next of that key moves up at the next `promote`.
CREATE FUNCTION stafett.finish_unclaimed(ids uuid[], new_state text, reason text DEFAULT NULL) RETURNS SETOF uuid
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
  IF EXISTS (SELECT FROM stafett.waiting WHERE job_id = ANY (ids)) THEN
    -- Keeps `promote` from moving a job between the two tables while we look.
    PERFORM pg_advisory_xact_lock(hashtextextended('stafett ordering', 0));
  END IF;
  RETURN QUERY
  WITH from_waiting AS (
    DELETE FROM stafett.waiting WHERE job_id = ANY (ids)
    RETURNING job_id, lane, run_at AS first_due_at, 0 AS attempt_count, attempt_number, queue, sub_queue, destination,
      NULL::text AS error_type, ordering_key
  ), from_pending AS (
    DELETE FROM stafett.pending WHERE job_id = ANY (ids) AND claim IS NULL
    RETURNING job_id, lane, first_due_at, attempt_count, attempt_number, queue, sub_queue, destination,
      error_type, ordering_key
  ), ended AS (
    SELECT * FROM from_waiting UNION ALL SELECT * FROM from_pending
  ), touched AS (
    INSERT INTO stafett.touched_keys SELECT DISTINCT queue, ordering_key FROM ended WHERE ordering_key IS NOT NULL
  )
  INSERT INTO stafett.outcomes (job_id, lane, finished_at, first_due_at, attempt_count, attempt_number, state,
    queue, sub_queue, destination, dead_reason, error_type)
  SELECT job_id, lane, now(), first_due_at, attempt_count, attempt_number, new_state,
    queue, sub_queue, destination, reason, error_type
  FROM ended
  RETURNING job_id;
END $$;

-- Deletes finished jobs with their history, and returns their ids. With `only_state`, jobs in another state stay.
CREATE FUNCTION stafett.delete_finished(ids uuid[], only_state text DEFAULT NULL) RETURNS SETOF uuid
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
  gone uuid[];
BEGIN
  WITH deleted AS (
    DELETE FROM stafett.outcomes WHERE job_id = ANY (ids) AND coalesce(state = only_state, true) RETURNING job_id
  )
  SELECT array_agg(job_id) INTO gone FROM deleted;
  DELETE FROM stafett.attempts WHERE job_id = ANY (gone);
  DELETE FROM stafett.jobs WHERE id = ANY (gone);
  RETURN QUERY SELECT unnest(gone);
END $$;

-- Makes finished jobs due again with fresh attempts, oldest first, and returns those that it took.
-- With `only_state`, jobs in another state stay. So does a job whose queue is gone or now of another kind: nobody
-- would run it.
CREATE FUNCTION stafett.redrive(ids uuid[], new_message_id boolean, only_state text DEFAULT NULL)
RETURNS TABLE (job_id uuid, queue text, sub_queue text, destination text, due_ms float8, ordered boolean)
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
#variable_conflict use_column
DECLARE
  moment timestamptz := clock_timestamp();
  microseconds bigint := round(date_part('epoch', moment) * 1000000);
BEGIN
  RETURN QUERY
  WITH taken AS (
    DELETE FROM stafett.outcomes o WHERE job_id = ANY (ids) AND coalesce(state = only_state, true)
      AND (SELECT (j.queue, j.kind) IN (SELECT queue, kind FROM stafett.queue_routes) FROM stafett.jobs j WHERE id = o.job_id)
    RETURNING *
  ), history AS (
    INSERT INTO stafett.attempts (job_id, number, started_at, duration_ms, status, outcome)
    SELECT job_id, attempt_number, success_started_at, success_duration_ms, success_status, 'success'
    FROM taken WHERE success_started_at IS NOT NULL
  ), renamed AS (
    UPDATE stafett.jobs SET message_id = stafett.new_id(microseconds)
    WHERE new_message_id AND id = ANY (ARRAY(SELECT job_id FROM taken))
  ), again AS MATERIALIZED (
    SELECT t.job_id, t.lane, t.attempt_number, t.queue, t.sub_queue, t.destination, j.*
    FROM taken t,
      LATERAL (SELECT kind, ordering_key, octet_length(body) AS size FROM stafett.jobs WHERE id = t.job_id LIMIT 1) j
    ORDER BY t.job_id
  ), unordered AS (
    INSERT INTO stafett.pending (job_id, lane, run_at, first_due_at, size, attempt_number, queue, sub_queue, kind, destination)
    SELECT job_id, lane, moment, moment, size, attempt_number, queue, sub_queue, kind, destination
    FROM again WHERE ordering_key IS NULL
  ), queued AS (
    INSERT INTO stafett.waiting (job_id, lane, run_at, size, attempt_number, queue, sub_queue, kind, destination, ordering_key)
    SELECT job_id, lane, moment, size, attempt_number, queue, sub_queue, kind, destination, ordering_key
    FROM again WHERE ordering_key IS NOT NULL ORDER BY job_id
    RETURNING queue, ordering_key
  ), touched AS (
    INSERT INTO stafett.touched_keys SELECT DISTINCT queue, ordering_key FROM queued
  )
  SELECT job_id, queue, sub_queue, destination, (microseconds / 1000)::float8, ordering_key IS NOT NULL FROM again;
END $$;

-- RFC 3492, so that a Unicode host has the same destination from SQL as over HTTP.
CREATE FUNCTION stafett.punycode(label text) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
  points integer[] := ARRAY(SELECT ascii(letter) FROM unnest(string_to_array(label, NULL)) letter);
  encoded text := regexp_replace(label, '[^\x01-\x7f]', '', 'g');
  basic integer := length(encoded);
  handled integer := basic;
  digits CONSTANT text := 'abcdefghijklmnopqrstuvwxyz0123456789';
  previous integer := 128;
  bias integer := 72;
  delta bigint := 0;
  wanted integer;
  point integer;
  rest bigint;
  step integer;
  threshold integer;
BEGIN
  IF basic = length(label) THEN RETURN label; END IF;
  IF basic > 0 THEN encoded := encoded || '-'; END IF;
  FOR wanted IN SELECT DISTINCT p FROM unnest(points) p WHERE p > 127 ORDER BY p LOOP
    delta := delta + (wanted - previous)::bigint * (handled + 1);
    FOREACH point IN ARRAY points LOOP
      IF point < wanted THEN delta := delta + 1; END IF;
      CONTINUE WHEN point <> wanted;
      rest := delta;
      step := 36;
      LOOP
        threshold := least(greatest(step - bias, 1), 26);
        EXIT WHEN rest < threshold;
        encoded := encoded || substr(digits, (threshold + (rest - threshold) % (36 - threshold))::integer + 1, 1);
        rest := (rest - threshold) / (36 - threshold);
        step := step + 36;
      END LOOP;
      encoded := encoded || substr(digits, rest::integer + 1, 1);
      delta := delta / CASE WHEN handled = basic THEN 700 ELSE 2 END;
      handled := handled + 1;
      delta := delta + delta / handled;
      bias := 0;
      WHILE delta > 455 LOOP
        delta := delta / 35;
        bias := bias + 36;
      END LOOP;
      bias := bias + 36 * delta / (delta + 38);
      delta := 0;
    END LOOP;
    delta := delta + 1;
    previous := wanted + 1;
  END LOOP;
  RETURN 'xn--' || encoded;
END $$;

-- A URL's scheme, host and port, or null when it is no http or https URL.
CREATE FUNCTION stafett.destination_of(url text) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
  -- Plain string functions: a pattern with capturing groups costs more than the rest of `enqueue`.
  scheme text := lower(split_part(url, '://', 1) COLLATE "C");
  authority text := split_part(split_part(translate(substr(url, length(scheme) + 4), E'?#\\', '///'), '/', 1), '@', -1);
  host text := CASE WHEN authority LIKE '[%' THEN split_part(authority, ']', 1) || ']' ELSE split_part(authority, ':', 1) END;
  port text := substr(authority, length(host) + 2);
BEGIN
  IF scheme NOT IN ('http', 'https') OR length(host) > 255
    OR authority !~ '^(?:\[[0-9A-Fa-f:.]+\]|[^][\x01-\x20\x7f:<>^|]+)(?::[0-9]{0,5})?$' THEN
    RETURN NULL;
  END IF;
  IF nullif(port, '')::integer > 65535 THEN RETURN NULL; END IF;
  IF octet_length(host) > length(host) THEN
    SELECT string_agg(stafett.punycode(label), '.' ORDER BY n) INTO host
    FROM unnest(string_to_array(lower(normalize(host, NFKC)), '.')) WITH ORDINALITY AS labels (label, n);
  END IF;
  RETURN scheme || '://' || lower(host COLLATE "C")
    || coalesce(':' || nullif(nullif(port, '')::integer, CASE scheme WHEN 'http' THEN 80 ELSE 443 END), '');
END $$;

CREATE FUNCTION stafett.refuse(problem text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  RAISE invalid_parameter_value USING MESSAGE = 'stafett.enqueue: ' || problem;
END $$;

-- Headers with their names in lower case, or an error that names the one at fault.
CREATE FUNCTION stafett.checked_headers(headers jsonb) RETURNS jsonb LANGUAGE plpgsql STRICT AS $$
DECLARE
  checked jsonb := '{}';
  name text;
  value jsonb;
  size integer := 0;
  seen integer := 0;
BEGIN
  IF jsonb_typeof(headers) <> 'object' THEN PERFORM stafett.refuse('headers must be a JSON object'); END IF;
  FOR name, value IN SELECT lower(h.key COLLATE "C"), h.value FROM jsonb_each(headers) h LOOP
    seen := seen + 1;
    size := size + octet_length(name) + octet_length(value #>> '{}');
    IF seen > 100 OR size > 32768 THEN
      PERFORM stafett.refuse('headers are limited to 100, and to 32 KiB in all');
    ELSIF name !~ '^[-!#$%&''*+.^_`|~0-9a-z]+$' THEN
      PERFORM stafett.refuse(format('%s is not a header name', to_json(name)));
    ELSIF name LIKE 'stafett-%' OR name IN ('host', 'content-length', 'connection', 'keep-alive', 'proxy-authenticate',
      'proxy-authorization', 'proxy-connection', 'te', 'trailer', 'transfer-encoding', 'upgrade', 'expect') THEN
      PERFORM stafett.refuse(format('header %s cannot be set by a job', name));
    ELSIF jsonb_typeof(value) <> 'string' OR value #>> '{}' ~ '[^\t\x20-\x7e\u00a0-\u00ff]' THEN
      PERFORM stafett.refuse(format('header %s must be a string of printable Latin-1 characters', name));
    ELSIF checked -> name <> value THEN
      PERFORM stafett.refuse(format('header %s is given twice, in different letter case', name));
    END IF;
    checked := checked || jsonb_build_object(name, value);
  END LOOP;
  RETURN checked;
END $$;

-- Options without their nulls, or an error that names the one at fault.
CREATE FUNCTION stafett.checked_options(options jsonb) RETURNS jsonb LANGUAGE plpgsql STRICT AS $$
DECLARE
  known CONSTANT text[] := '{method,body,body_base64,delay_seconds,ordering_key,handler,handler_version}';
  name text;
  value jsonb;
BEGIN
  IF jsonb_typeof(options) <> 'object' THEN PERFORM stafett.refuse('options must be a JSON object'); END IF;
  FOR name, value IN SELECT * FROM jsonb_each(options) LOOP
    IF name <> ALL (known) THEN
      PERFORM stafett.refuse(format('unknown option %s; the options are %s', to_json(name), array_to_string(known, ', ')));
    ELSIF value = 'null' THEN
      options := options - name;
    ELSIF name = 'delay_seconds' THEN
      IF jsonb_typeof(value) <> 'number' OR value < '0' OR value > '3155760000' THEN
        PERFORM stafett.refuse('delay_seconds must be a number from 0 to 100 years');
      END IF;
    ELSIF jsonb_typeof(value) <> 'string' THEN
      PERFORM stafett.refuse(format('%s must be a string', name));
    ELSIF name NOT LIKE 'body%' AND octet_length(value #>> '{}') NOT BETWEEN 1 AND 255 THEN
      PERFORM stafett.refuse(format('%s must have 1 to 255 bytes', name));
    END IF;
  END LOOP;
  RETURN options;
END $$;

-- Reads what the HTTP API does: either alphabet of RFC 4648, with or without padding, and in lines.
CREATE FUNCTION stafett.checked_base64(encoded text) RETURNS bytea LANGUAGE plpgsql STRICT AS $$
DECLARE
  digits text := rtrim(translate(encoded, E'-_ \t\r\n', '+/'), '=');
BEGIN
  IF digits ~ '[^A-Za-z0-9+/]' OR length(digits) % 4 = 1 THEN PERFORM stafett.refuse('body_base64 must be base64'); END IF;
  RETURN decode(digits || repeat('=', (4 - length(digits) % 4) % 4), 'base64');
END $$;

-- The way in from an application's own transaction. The signature never changes: new fields go in `options`.
CREATE FUNCTION stafett.enqueue(
  url text DEFAULT NULL, payload json DEFAULT NULL, headers jsonb DEFAULT NULL, queue text DEFAULT 'default',
  run_at timestamptz DEFAULT NULL, idempotency_key text DEFAULT NULL, options jsonb DEFAULT NULL
) RETURNS text LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  extra jsonb := coalesce(stafett.checked_options(nullif(options, 'null')), '{}');
  method text := upper((extra ->> 'method') COLLATE "C");
  destination text := '';
  body_type text := CASE WHEN payload IS NOT NULL THEN 'json' WHEN extra ? 'body' THEN 'text'
    WHEN extra ? 'body_base64' THEN 'bytes' ELSE 'none' END;
  body bytea := coalesce(convert_to(coalesce(payload::text, extra ->> 'body'), 'UTF8'),
    stafett.checked_base64(extra ->> 'body_base64'), '');
  route stafett.queue_routes;
  added record;
BEGIN
  SELECT * INTO route FROM stafett.queue_routes r WHERE r.name = coalesce(enqueue.queue, 'default');
  IF NOT FOUND THEN
    RAISE undefined_object USING MESSAGE = format('stafett.enqueue: there is no queue %s', to_json(queue)) || coalesce(
      '; use ' || (SELECT string_agg(r.name, ' or ' ORDER BY r.name) FROM stafett.queue_routes r WHERE r.queue = enqueue.queue), '');
  END IF;
  IF route.refusal IS NOT NULL THEN PERFORM stafett.refuse(route.refusal); END IF;

  IF route.kind = 'url' THEN
    url := btrim(url, E' \t\r\n');
    IF octet_length(url) > 8192 THEN PERFORM stafett.refuse('url is limited to 8 KiB'); END IF;
    IF coalesce(url, '') = '' THEN PERFORM stafett.refuse('url is required'); END IF;
    -- A URL parser drops some of these without a word, and the job would go somewhere else.
    IF url ~ '[\x01-\x1f\x7f]' THEN PERFORM stafett.refuse('url must not hold a control character'); END IF;
    destination := stafett.destination_of(url);
    IF destination IS NULL THEN PERFORM stafett.refuse('url must be an absolute http or https URL'); END IF;
    method := coalesce(method, 'POST');
  ELSIF url IS NOT NULL OR method IS NOT NULL THEN
    PERFORM stafett.refuse(format('queue %s has its own destination, so a job takes no url or method', route.queue));
  END IF;

  IF method NOT IN ('POST', 'PUT', 'PATCH', 'DELETE', 'GET') THEN
    PERFORM stafett.refuse('method must be POST, PUT, PATCH, DELETE or GET');
  ELSIF num_nonnulls(payload, extra -> 'body', extra -> 'body_base64') > 1 THEN
    PERFORM stafett.refuse('give at most one of payload, body and body_base64');
  ELSIF method = 'GET' AND body_type <> 'none' THEN
    PERFORM stafett.refuse('a GET has no body');
  ELSIF route.kind = 'workers' AND body_type NOT IN ('json', 'none') THEN
    PERFORM stafett.refuse('a job for workers takes a payload, not a body');
  ELSIF route.kind <> 'workers' AND extra ?| '{handler,handler_version}' THEN
    PERFORM stafett.refuse('only a job for workers takes a handler or handler_version');
  ELSIF octet_length(body) > route.max_payload_size THEN
    PERFORM stafett.refuse(format('the body has %s bytes, and queue %s takes %s', octet_length(body), route.queue, route.max_payload_size));
  ELSIF run_at IS NOT NULL AND extra ? 'delay_seconds' THEN
    PERFORM stafett.refuse('give run_at or delay_seconds, not both');
  ELSIF NOT isfinite(run_at) OR run_at > now() + interval '100 years' THEN
    PERFORM stafett.refuse('run_at must be a time within 100 years');
  ELSIF octet_length(idempotency_key) NOT BETWEEN 1 AND 255 THEN
    PERFORM stafett.refuse('idempotency_key must have 1 to 255 bytes');
  END IF;

  IF getdatabaseencoding() = 'SQL_ASCII' THEN
    -- Such a database stores any bytes, and then fails every query that returns them as UTF-8. This raises now.
    PERFORM convert_to(concat_ws(' ', url, headers, idempotency_key, extra), 'UTF8');
  END IF;

  SELECT * INTO added FROM stafett.add_jobs(json_build_array(json_build_object(
    'queue', route.queue, 'sub_queue', route.sub_queue, 'kind', route.kind, 'destination', destination, 'url', url,
    'method', method, 'headers', stafett.checked_headers(nullif(headers, 'null')), 'body_type', body_type,
    'start', 0, 'size', octet_length(body), 'run_at', run_at, 'delay_seconds', extra -> 'delay_seconds',
    'idempotency_key', idempotency_key, 'ordering_key', extra -> 'ordering_key',
    'handler', extra -> 'handler', 'handler_version', extra -> 'handler_version')), body);

  IF extra ? 'ordering_key' THEN
    PERFORM pg_notify('stafett_jobs', 'ordered');
  ELSIF added.due_ms < added.created_ms + 60000 THEN
    -- In whole seconds, so that Postgres folds a transaction's many notifications into few. The poll finds later jobs.
    PERFORM pg_notify('stafett_jobs', json_build_array(json_build_array(
      route.queue, route.sub_queue, destination, floor(added.due_ms / 1000)::bigint * 1000))::text);
  END IF;
  RETURN added.job_id;
END $$;
REVOKE ALL ON FUNCTION stafett.enqueue FROM PUBLIC;
