-- Written by `pnpm generate` from changes/ and functions/. Edit those, not this file.

-- functions/claims/claimed_endpoint.sql
-- What an attempt needs to know of its endpoint, or no row.
CREATE OR REPLACE FUNCTION stafett.claimed_endpoint(claimed bigint) RETURNS TABLE (facts json) LANGUAGE sql STABLE ROWS 1 AS $$
  SELECT json_build_object('number', number::text, 'masterKeyId', master_key_id, 'sealed', encode(sealed, 'base64'),
    'names', json_build_object('tenant', (SELECT t.id FROM stafett.tenants t WHERE t.number = endpoints.tenant), 'endpoint', endpoints.id),
    'resets', resets, 'typicalMs', typical_ms, 'limited', num_nonnulls(concurrency, spacing_ms) > 0, 'overlaps', previous_expires_at > now())
  FROM stafett.endpoints WHERE number = claimed AND num_nulls(deleted_at) = 1
$$;

-- functions/claims/claim_probe.sql
-- Claims the one job that an open breaker lets through, if any, or the `probe` of an endpoint that answers only 429,
-- and says how long the lane must then wait.
-- The oldest job may be the very one that the receiver cannot take. So it tries, in this order: a job that somebody has
-- retried; for an endpoint, a job of a type that has not failed; and when a probe is due, the newest job that has not
-- failed, with an endpoint's types taking turns. The caller holds the destination's lock.
CREATE OR REPLACE FUNCTION stafett.claim_probe(wanted stafett.lane_request, token uuid, byte_budget bigint)
RETURNS SETOF stafett.claimed LANGUAGE plpgsql AS $$
DECLARE
  most_types CONSTANT integer := 100;
  most_examined CONSTANT integer := 1000;
  moment timestamptz := clock_timestamp();
  this_lane bigint := stafett.lane(wanted.queue, wanted.sub_queue, wanted.destination);
  since timestamptz := to_timestamp(wanted.from_ms / 1000);
  cooldown interval := make_interval(secs => wanted.cooldown_ms / 1000);
  is_endpoint boolean := wanted.kind = 'endpoints';
  before stafett.breakers;
  breaker stafett.breakers;
  tried text[];
  pick record;
  older record;
  is_timed boolean := false;
  has_more boolean := false;
  probe_at timestamptz;
  job stafett.claimed;
  verdict stafett.claimed;
BEGIN
  SELECT date_part('epoch', run_at) * 1000 INTO verdict.due_ms FROM stafett.first_due(this_lane, since);
  IF (verdict.due_ms <= date_part('epoch', moment) * 1000) IS NOT TRUE THEN
    RETURN NEXT verdict;
    RETURN;
  END IF;
  SELECT * INTO before FROM stafett.breakers
  WHERE queue = wanted.queue AND destination = wanted.destination AND num_nonnulls(next_probe_at) = 1 FOR UPDATE SKIP LOCKED;
  IF NOT FOUND AND wanted.probe IS NOT TRUE THEN
    verdict.blocked_ms := 20;
    RETURN NEXT verdict;
    RETURN;
  END IF;
  breaker := before;
  IF NOT FOUND THEN
    SELECT moment, '{}', '-infinity' INTO breaker.next_probe_at, breaker.probed_types, breaker.examined_until;
  END IF;
  -- It may have been set under a longer cooldown than the present one.
  breaker.next_probe_at := least(breaker.next_probe_at, moment + cooldown);
  probe_at := breaker.next_probe_at;

  SELECT job_id, run_at, NULL::text AS type INTO pick FROM stafett.pending
  WHERE job_id = ANY (breaker.next_jobs) AND lane + 0 = this_lane AND claim IS NULL AND run_at <= moment LIMIT 1;
  IF NOT FOUND THEN
    IF is_endpoint THEN
      tried := (SELECT failed_types FROM stafett.endpoints WHERE number = wanted.endpoint) || breaker.probed_types;
    END IF;
    SELECT job_id, run_at, type INTO pick FROM (
      SELECT job_id, run_at, CASE WHEN is_endpoint THEN stafett.event_type_of(job_id) END AS type FROM (
        SELECT job_id, run_at, error_type FROM stafett.pending
        WHERE lane = this_lane AND lease_until IS NULL AND run_at BETWEEN since AND moment
        ORDER BY run_at DESC LIMIT most_examined
      ) due WHERE error_type IS NULL LIMIT 100
    ) newest ORDER BY type = ANY (tried), array_position(breaker.probed_types, type) NULLS FIRST, run_at DESC LIMIT 1;
    -- A receiver that refuses only some payloads is soon found out, and one that is down gets a few more requests.
    IF FOUND AND is_endpoint THEN
      probe_at := least(probe_at, probe_at - cooldown + make_interval(secs => 2 ^ least(breaker.probes, 30)));
    END IF;

    is_timed := true;
    IF is_endpoint AND cardinality(breaker.probed_types) < most_types THEN
      is_timed := coalesce(pick.type = ANY (tried), true);
      -- The rest of the backlog is searched for such a type once, a part in each call.
      FOR older IN
        SELECT job_id, run_at, CASE WHEN error_type IS NULL THEN stafett.event_type_of(job_id) END AS type,
          row_number() OVER (ROWS CURRENT ROW) AS place
        FROM (
          SELECT job_id, run_at, error_type FROM stafett.pending
          WHERE is_timed AND lane = this_lane AND lease_until IS NULL AND run_at BETWEEN since AND moment
            AND run_at > breaker.examined_until
          ORDER BY run_at LIMIT most_examined
        ) due
      LOOP
        IF older.type <> ALL (tried) AND older.type IS NOT NULL THEN
          SELECT older.job_id, older.run_at, older.type INTO pick;
          is_timed := false;
          EXIT;
        END IF;
        breaker.examined_until := older.run_at;
        has_more := older.place = most_examined;
      END LOOP;
    END IF;
  END IF;

  IF NOT is_timed OR probe_at <= moment THEN
    -- The lane must not go on from the probe, past the older jobs.
    verdict.due_ms := wanted.from_ms + 1;
    verdict.endpoint := wanted.endpoint;
    wanted.job := pick.job_id;
    wanted.from_ms := coalesce(date_part('epoch', pick.run_at) * 1000 - 1, wanted.from_ms);
    FOR job IN SELECT * FROM unnest(stafett.claim_lanes(ARRAY[wanted], token, byte_budget)) WHERE id IS NOT NULL LOOP
      RETURN NEXT job;
      breaker.next_jobs := array_remove(breaker.next_jobs, job.id);
      IF pick.type IS NOT NULL THEN
        breaker.probed_types := array_remove(breaker.probed_types, pick.type) || pick.type;
        breaker.probed_types := breaker.probed_types[cardinality(breaker.probed_types) - most_types + 1:];
      END IF;
      IF is_timed THEN
        breaker.probes := breaker.probes + 1;
        breaker.next_probe_at := moment + cooldown;
      END IF;
    END LOOP;
    has_more := true;
  END IF;
  IF before.queue IS NOT NULL AND breaker IS DISTINCT FROM before THEN
    UPDATE stafett.breakers SET next_probe_at = breaker.next_probe_at, probes = breaker.probes,
      probed_types = breaker.probed_types, examined_until = breaker.examined_until, next_jobs = breaker.next_jobs
    WHERE queue = wanted.queue AND destination = wanted.destination;
  END IF;

  -- Nothing announces a breaker that another deliverer closes, so look again before long. A change to an endpoint is announced.
  verdict.blocked_ms := CASE WHEN has_more THEN 20
    ELSE least(date_part('epoch', probe_at - moment) * 1000, CASE WHEN is_endpoint THEN 60000 ELSE 5000 END) END;
  RETURN NEXT verdict;
END $$;

-- functions/claims/claim_limited.sql
-- Claims from one lane as much as its destination's concurrency, rate and breaker allow, across all deliverers.
CREATE OR REPLACE FUNCTION stafett.claim_limited(wanted stafett.lane_request, token uuid, byte_budget bigint)
RETURNS SETOF stafett.claimed LANGUAGE plpgsql AS $$
DECLARE
  this_key bigint := stafett.limit_key(wanted.queue, wanted.destination);
  spacing interval := make_interval(secs => wanted.spacing_ms / 1000);
  asked integer := wanted.count;
  given integer := 0;
  moment timestamptz;
  is_open boolean;
  slot_at timestamptz;
  job stafett.claimed;
  verdict stafett.claimed;
BEGIN
  IF NOT pg_try_advisory_xact_lock(this_key) THEN
    verdict.blocked_ms := 5;
    RETURN NEXT verdict;
    RETURN;
  END IF;
  moment := clock_timestamp();

  is_open := wanted.probe IS TRUE OR wanted.cooldown_ms IS NOT NULL AND EXISTS (
    SELECT FROM stafett.breakers WHERE queue = wanted.queue AND destination = wanted.destination AND num_nonnulls(next_probe_at) = 1);
  IF is_open THEN
    asked := 1;
    wanted.count := 1;
  END IF;
  IF wanted.concurrency IS NOT NULL AND wanted.count > 0 THEN
    wanted.count := greatest(0, least(wanted.count,
      wanted.concurrency - (SELECT count(*) FROM stafett.pending WHERE limit_key = this_key AND lease_until > moment)));
  END IF;
  IF spacing IS NOT NULL THEN
    -- Up to 50 ms of unused allowance is kept, which makes up for late timers without allowing a burst.
    slot_at := greatest((SELECT last_at + spacing FROM stafett.rates WHERE limit_key = this_key), moment - interval '50 ms');
    wanted.count := greatest(0, least(wanted.count, floor(date_part('epoch', moment - slot_at) * 1000 / wanted.spacing_ms) + 1));
  END IF;

  IF wanted.count > 0 THEN
    FOR job IN
      SELECT * FROM unnest(stafett.claim_lanes(ARRAY[wanted], token, byte_budget)) WHERE NOT is_open
      UNION ALL SELECT * FROM stafett.claim_probe(wanted, token, byte_budget) WHERE is_open
    LOOP
      IF job.id IS NOT NULL THEN given := given + 1; END IF;
      RETURN NEXT job;
    END LOOP;
  END IF;

  IF given > 0 AND spacing IS NOT NULL THEN
    slot_at := slot_at + spacing * given;
    INSERT INTO stafett.rates VALUES (this_key, slot_at - spacing, slot_at)
    ON CONFLICT (limit_key) DO UPDATE SET last_at = excluded.last_at, needed_until = excluded.needed_until;
  END IF;

  IF given = wanted.count AND given < asked THEN
    -- Nothing announces a slot that another deliverer frees, so look again before long.
    verdict.blocked_ms := CASE WHEN slot_at > moment THEN least(date_part('epoch', slot_at - moment) * 1000, 5000) ELSE 200 END;
    RETURN NEXT verdict;
  END IF;
END $$;

-- functions/events/tenant_named.sql
-- The tenant with this id or, if there is none, with this alias.
-- `= ANY` keeps the order from being dropped, so that any other index would need a sort.
CREATE OR REPLACE FUNCTION stafett.tenant_named(wanted text) RETURNS SETOF stafett.tenants LANGUAGE sql STABLE ROWS 1 AS $$
  (SELECT * FROM stafett.tenants WHERE id = ANY (ARRAY[wanted COLLATE "C"]) AND deleted_at IS NULL ORDER BY id)
  UNION ALL
  (SELECT * FROM stafett.tenants WHERE alias = ANY (ARRAY[wanted COLLATE "C"]) AND deleted_at IS NULL ORDER BY alias)
  LIMIT 1
$$;

-- functions/endpoints/disable_endpoint.sql
-- Disables an endpoint that is active, and says whether it was. Its notice is stored in the same commit.
CREATE OR REPLACE FUNCTION stafett.disable_endpoint(endpoint bigint, reason text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  disabled record;
BEGIN
  UPDATE stafett.endpoints e SET disabled_reason = reason, closing = true, disabled_at = now()
  FROM stafett.tenants t WHERE e.number = endpoint AND e.disabled_reason IS NULL AND num_nulls(e.deleted_at) = 1 AND t.number = e.tenant
  RETURNING t.queue, t.id AS tenant_id, e.id INTO disabled;
  IF NOT FOUND THEN RETURN false; END IF;
  PERFORM stafett.add_notices(disabled.queue, 'endpoint.disabled',
    ARRAY[json_build_object('tenant', disabled.tenant_id, 'endpoint', disabled.id, 'reason', reason)]);
  RETURN true;
END $$;

-- functions/endpoints/open_pull.sql
-- The pull endpoint that has this token, and its lanes, each with the time at which its first job is due.
-- It notes that the endpoint is pulled, for longer than any pull waits.
CREATE OR REPLACE FUNCTION stafett.open_pull(token_hash bytea) RETURNS json
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  own record;
BEGIN
  SELECT e.number, e.tenant, t.queue, e.pulled_until, e.disabled_reason INTO own
  FROM (
    SELECT * FROM stafett.endpoints WHERE pull_token_hash = ANY (ARRAY[token_hash]) AND deleted_at IS NULL
    ORDER BY pull_token_hash LIMIT 1
  ) e, LATERAL (SELECT * FROM stafett.tenants WHERE number = e.tenant LIMIT 1) t
  WHERE t.deleted_at IS NULL;
  IF NOT FOUND THEN RETURN NULL; END IF;
  IF own.pulled_until < now() + interval '3 minutes' THEN
    UPDATE stafett.endpoints SET pulled_until = now() + interval '10 minutes'
    WHERE number = (SELECT number FROM stafett.endpoints WHERE number = own.number FOR NO KEY UPDATE SKIP LOCKED);
  END IF;
  RETURN json_build_object('number', own.number::text, 'tenant', own.tenant::text, 'queue', own.queue,
    'disabled', own.disabled_reason IS NOT NULL, 'lanes', (
      SELECT json_agg(json_build_object('subQueue', l.sub_queue, 'destination', l.destination, 'test', l.test,
        'dueAt', date_part('epoch', d.run_at) * 1000) ORDER BY l.test DESC, d.run_at)
      FROM stafett.endpoint_lanes(own.number) l LEFT JOIN LATERAL stafett.first_due(l.lane, '-infinity') d ON true));
END $$;

-- functions/operations/redrive_refusals.sql
-- Those of the jobs that a redrive must leave, since nothing would run them, each with the reason.
CREATE OR REPLACE FUNCTION stafett.redrive_refusals(ids uuid[]) RETURNS TABLE (job_id uuid, reason text)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off AS $$
BEGIN
  RETURN QUERY SELECT * FROM (
    SELECT j.id, CASE
      WHEN (SELECT erased_at FROM stafett.events WHERE id = j.event_id) IS NOT NULL THEN 'event erased'
      WHEN j.kind = 'endpoints' THEN (
        SELECT CASE WHEN count(*) = 0 THEN 'endpoint deleted' WHEN count(disabled_reason) > 0 THEN 'endpoint disabled' END
        FROM stafett.endpoints WHERE number = j.endpoint AND num_nulls(deleted_at) = 1)
      WHEN (j.queue, j.kind) IN (SELECT queue, kind FROM stafett.queue_routes) THEN NULL
      WHEN j.queue IN (SELECT queue FROM stafett.queue_routes) THEN 'queue changed kind'
      ELSE 'queue removed' END AS why
    FROM stafett.jobs j WHERE id = ANY (ids)
  ) judged WHERE why IS NOT NULL;
END $$;

-- functions/events/replay_events.sql
-- Sends these events to an endpoint again, oldest first, and returns how many it took.
CREATE OR REPLACE FUNCTION stafett.replay_events(endpoint bigint, ids uuid[], everything boolean, trigger text = 'replay')
RETURNS integer LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
  finished uuid[];
  jobs stafett.new_job[];
BEGIN
  -- Keeps out retention, and makes two replays take turns, so that the second sees what the first has done.
  PERFORM FROM stafett.events WHERE id = ANY (ids) ORDER BY id FOR NO KEY UPDATE;
  -- Keeps a redrive from delivering a job between our look at it and our own redrive.
  PERFORM FROM stafett.outcomes WHERE job_id = ANY (ARRAY(SELECT stafett.event_job_id(id, endpoint) FROM unnest(ids) id))
  ORDER BY job_id FOR UPDATE;
  SELECT array_agg((job).id) FILTER (WHERE is_stored), array_agg(job) FILTER (WHERE NOT is_stored) INTO finished, jobs FROM (
    SELECT (SELECT true FROM stafett.jobs WHERE id = stafett.event_job_id(v.id, e.number)) IS NOT NULL AS is_stored,
      stafett.new_event_job(v.id, v.created_at, v.ordering_key, v.size, t.number, e.number, false, t.queue, t.sub_queue, trigger) AS job
    FROM stafett.endpoints e JOIN stafett.tenants t ON t.number = e.tenant,
      LATERAL (SELECT id, created_at, ordering_key, octet_length(body) AS size FROM stafett.events WHERE id = ANY (ids) OFFSET 0) v
    WHERE e.number = endpoint AND num_nulls(e.deleted_at) = 1 AND e.disabled_reason IS NULL
      AND stafett.is_replayable(v.id, v.created_at, e.number, e.created_at, everything) OFFSET 0
  ) wanted;
  IF finished IS NOT NULL THEN jobs := jobs || stafett.take_finished(finished, trigger); END IF;
  PERFORM stafett.insert_jobs(ARRAY(SELECT j FROM unnest(jobs) j ORDER BY id));
  DELETE FROM stafett.misses m WHERE m.endpoint = replay_events.endpoint AND event_id = ANY (ids)
    AND (SELECT true FROM stafett.jobs j WHERE j.id = stafett.event_job_id(m.event_id, m.endpoint));
  RETURN coalesce(cardinality(jobs), 0);
END $$;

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

-- functions/operations/retry_job.sql
-- Makes a job that waits for a retry due now. If it is due and its breaker is open, it is the next probe.
CREATE OR REPLACE FUNCTION stafett.retry_job(job uuid) RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off AS $$
DECLARE
  due record;
BEGIN
  PERFORM stafett.bring_forward(ARRAY[job]);
  SELECT queue, sub_queue, destination INTO due FROM stafett.pending
  WHERE job_id = job AND claim IS NULL AND run_at <= clock_timestamp() FOR UPDATE SKIP LOCKED;
  UPDATE stafett.breakers SET next_jobs = (job || array_remove(next_jobs, job))[:100]
  WHERE queue = due.queue AND destination = due.destination AND num_nonnulls(next_probe_at) = 1;
  IF NOT FOUND THEN RETURN; END IF;
  -- A deliverer that waits out a breaker looks again when it hears of a job that has just become due.
  UPDATE stafett.pending SET run_at = now() WHERE job_id = job;
  INSERT INTO stafett.lane_changes (queue, sub_queue, destination, due_at)
  VALUES (due.queue, due.sub_queue, due.destination, now());
END $$;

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
  -- The loop fetches 10 rows, and then 50 at a time, so no more than that are counted in vain.
  FOR event IN SELECT n, (SELECT count(*) FROM stafett.event_job_ids(id)) AS jobs FROM unnest(ids) WITH ORDINALITY e (id, n) LOOP
    jobs := jobs + event.jobs;
    IF jobs >= most_jobs THEN RETURN ids[:event.n]; END IF;
  END LOOP;
  RETURN ids;
END $$;
