-- Written by `pnpm generate` from changes/ and functions/. Edit those, not this file.

-- functions/claims/claimed_endpoint.sql
-- What an attempt needs to know of its endpoint, or no row. With `deleted_at IS NULL`, a plan made while there were
-- few endpoints could read all of a partial index, and go on doing so after an import.
CREATE OR REPLACE FUNCTION stafett.claimed_endpoint(claimed bigint) RETURNS TABLE (facts json) LANGUAGE sql STABLE ROWS 1 AS $$
  SELECT json_build_object('number', number::text, 'masterKeyId', master_key_id, 'sealed', encode(sealed, 'base64'),
    'names', json_build_object('tenant', (SELECT t.id FROM stafett.tenants t WHERE t.number = endpoints.tenant), 'endpoint', endpoints.id),
    'resets', resets, 'typicalMs', typical_ms, 'limited', num_nonnulls(concurrency, spacing_ms) > 0, 'overlaps', previous_expires_at > now())
  FROM stafett.endpoints WHERE number = claimed AND num_nulls(deleted_at) = 1
$$;

-- functions/events/tenant_named.sql
-- The tenant with this id or, if there is none, with this alias. A plan made while there were few tenants could read all of
-- another index, and go on doing so after an import. `= ANY` and the order leave the planner only the right one.
CREATE OR REPLACE FUNCTION stafett.tenant_named(wanted text) RETURNS SETOF stafett.tenants LANGUAGE sql STABLE ROWS 1 AS $$
  (SELECT * FROM stafett.tenants WHERE id = ANY (ARRAY[wanted COLLATE "C"]) AND deleted_at IS NULL ORDER BY id)
  UNION ALL
  (SELECT * FROM stafett.tenants WHERE alias = ANY (ARRAY[wanted COLLATE "C"]) AND deleted_at IS NULL ORDER BY alias)
  LIMIT 1
$$;

-- functions/events/event_job_ids.sql
-- The jobs of an event. The planner takes their range for a large one, so callers pin their plans.
CREATE OR REPLACE FUNCTION stafett.event_job_ids(event uuid) RETURNS TABLE (job_id uuid, endpoint bigint)
LANGUAGE sql STABLE ROWS 3 AS $$
  SELECT id, endpoint FROM stafett.jobs
  WHERE id BETWEEN stafett.ids_around(event, false) AND stafett.ids_around(event, true) AND event_id = event OFFSET 0
$$;

-- functions/events/event_jobs.sql
-- `event_job_ids`, with each job's state. `finished_at` is null while a job is unfinished.
CREATE OR REPLACE FUNCTION stafett.event_jobs(event uuid)
RETURNS TABLE (job_id uuid, endpoint bigint, state text, finished_at timestamptz) LANGUAGE sql STABLE ROWS 3 AS $$
  SELECT j.job_id, j.endpoint,
    coalesce(o.state, (SELECT 'in_flight' FROM stafett.pending WHERE job_id = j.job_id AND claim IS NOT NULL), 'pending'), o.finished_at
  FROM stafett.event_job_ids(event) j
  LEFT JOIN LATERAL (SELECT state, finished_at FROM stafett.outcomes WHERE job_id = j.job_id LIMIT 1) o ON true
$$;

-- functions/retention/delete_events.sql
-- Deletes events with their finished jobs, and returns how many. An event that has an unfinished job stays.
-- The caller has locked the events.
CREATE OR REPLACE FUNCTION stafett.delete_events(ids uuid[]) RETURNS integer
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
  job_ids uuid[];
  event_ids uuid[];
  finished uuid[];
  deleted uuid[];
BEGIN
  SELECT array_agg(job_id), array_agg(id) INTO job_ids, event_ids FROM unnest(ids) id, stafett.event_job_ids(id);
  -- The lock keeps out a redrive.
  finished := ARRAY(SELECT job_id FROM stafett.outcomes WHERE job_id = ANY (job_ids) ORDER BY job_id FOR UPDATE);
  WITH gone AS (
    DELETE FROM stafett.events WHERE id = ANY (ids)
      AND id NOT IN (SELECT event FROM unnest(job_ids, event_ids) j (job, event) WHERE job NOT IN (SELECT unnest(finished)))
    RETURNING id, tenant, labels, channels
  ), unlabelled AS (
    DELETE FROM stafett.event_labels WHERE ctid = ANY (ARRAY(
      SELECT (SELECT ctid FROM stafett.event_labels WHERE tenant = gone.tenant AND label = tag AND event_id = gone.id)
      FROM gone, stafett.event_tags(labels, channels)))
  )
  SELECT coalesce(array_agg(id), '{}') INTO deleted FROM gone;
  -- After the events, so that their successes are not remembered.
  PERFORM stafett.delete_finished(ARRAY(
    SELECT job FROM unnest(job_ids, event_ids) j (job, event) WHERE event IN (SELECT unnest(deleted))));
  DELETE FROM stafett.deleted_successes WHERE event_id = ANY (deleted);
  DELETE FROM stafett.misses WHERE event_id = ANY (deleted);
  RETURN cardinality(deleted);
END $$;

-- functions/retention/erase_event.sql
-- Erases an event's payload and the answers to it, and cancels its unfinished jobs. Returns whether it still had a payload.
CREATE OR REPLACE FUNCTION stafett.erase_event(event uuid) RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
  ids uuid[];
BEGIN
  -- No replay takes an event that is addressed to nobody.
  UPDATE stafett.events SET body = '', addressees = '{}', erased_at = now() WHERE id = event AND erased_at IS NULL;
  IF NOT FOUND THEN RETURN false; END IF;
  DELETE FROM stafett.misses WHERE event_id = event;
  ids := ARRAY(SELECT job_id FROM stafett.event_job_ids(event));
  -- A redrive that has the lock ends first, and one that waits for it is then refused.
  PERFORM FROM stafett.outcomes WHERE job_id = ANY (ids) ORDER BY job_id FOR UPDATE;
  -- An attempt that is under way loses its claim, so that it stores no answer and is not retried.
  UPDATE stafett.pending SET claim = NULL, lease_until = NULL WHERE job_id = ANY (ids);
  PERFORM stafett.finish_unclaimed(ids, 'cancelled');
  UPDATE stafett.outcomes SET result = NULL WHERE job_id = ANY (ids);
  -- The error of a transform can quote the payload.
  UPDATE stafett.attempts SET response = NULL, error = CASE WHEN error_type <> 'TRANSFORM_ERROR' THEN error END
  WHERE job_id = ANY (ids);
  RETURN true;
END $$;

-- functions/retention/first_events.sql
-- As many of these events, from the first, as have `most_jobs` jobs between them. The first always counts.
CREATE OR REPLACE FUNCTION stafett.first_events(ids uuid[], most_jobs integer) RETURNS uuid[] LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  jobs bigint := 0;
  event record;
BEGIN
  -- The loop fetches a few rows at a time, so the events far past the last are not counted.
  FOR event IN SELECT n, (SELECT count(*) FROM stafett.event_job_ids(id)) AS jobs FROM unnest(ids) WITH ORDINALITY e (id, n) LOOP
    jobs := jobs + event.jobs;
    IF jobs >= most_jobs THEN RETURN ids[:event.n]; END IF;
  END LOOP;
  RETURN ids;
END $$;
