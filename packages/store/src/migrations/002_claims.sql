-- The life of a lease, for deliverers and workers alike. Each function is one statement for its caller, so a frozen
-- process holds no lock, unless an answer outgrows its socket's buffer: housekeeping ends such a session.
-- Times cross this boundary as milliseconds since 1970, on the database's clock.

-- The lanes whose first unclaimed job is due within the horizon. One index probe per lane, however long its backlog.
-- A probe costs as much as reading past some 200 entries, so where lanes are shorter than that, each probe reads on
-- to the next lane that is due. The estimates only choose the cheaper way: both give the same lanes.
CREATE FUNCTION stafett.due_lanes(horizon_ms float8)
RETURNS TABLE (queue text, sub_queue text, destination text, due_ms float8)
LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
  horizon timestamptz := now() + make_interval(secs => horizon_ms / 1000);
  bound timestamptz := 'infinity';
BEGIN
  IF (SELECT reltuples FROM pg_class WHERE oid = 'stafett.pending'::regclass)
    BETWEEN 1 AND 200 * (SELECT reltuples FROM pg_class WHERE oid = 'stafett.tallies'::regclass) THEN
    bound := horizon;
  END IF;
  RETURN QUERY
  WITH RECURSIVE heads AS (
    (SELECT lane, run_at FROM stafett.pending WHERE lease_until IS NULL AND run_at <= bound ORDER BY lane, run_at LIMIT 1)
    UNION ALL
    SELECT later.* FROM heads, LATERAL (
      SELECT lane, run_at FROM stafett.pending WHERE lease_until IS NULL AND lane > heads.lane AND run_at <= bound
      ORDER BY lane, run_at LIMIT 1
    ) later
  )
  SELECT p.queue, p.sub_queue, p.destination, date_part('epoch', heads.run_at) * 1000
  FROM heads, LATERAL (
    SELECT queue, sub_queue, destination FROM stafett.pending
    WHERE lease_until IS NULL AND lane = heads.lane AND run_at = heads.run_at LIMIT 1
  ) p
  WHERE heads.run_at <= horizon;
END $$;

-- What a consumer wants of one lane. `from_ms` is its cursor: starting there skips the index entries of finished
-- jobs, which cannot be removed while an old snapshot is open. The last four are set only for a limited destination.
CREATE TYPE stafett.lane_request AS (
  queue text COLLATE "C", sub_queue text COLLATE "C", destination text COLLATE "C", kind text,
  count integer, from_ms float8, lease_ms float8, pending_timeout_ms float8, spare_bytes integer,
  limited boolean, concurrency integer, spacing_ms float8, cooldown_ms float8
);

-- A claimed job; or, with no id, word that a lane gave less than was asked: `due_ms` is then when its next job is
-- due, if it has one, and `blocked_ms` how long a limit will stand in the way.
CREATE TYPE stafett.claimed AS (
  request integer, id uuid, due_ms float8, blocked_ms float8, message_id uuid, attempt_number integer,
  attempt_count integer, ordered boolean, url text, method text, headers jsonb, body_type text,
  handler text, handler_version text, body bytea
);

CREATE FUNCTION stafett.claim_lanes(requests stafett.lane_request[], token uuid, byte_budget bigint)
RETURNS SETOF stafett.claimed LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  moment timestamptz := clock_timestamp();
  given integer[] := array_fill(0, ARRAY[cardinality(requests)]);
  job stafett.claimed;
BEGIN
  FOR job IN
    WITH wanted AS MATERIALIZED (
      SELECT r.ordinality::integer AS request, r.queue || r.kind AS owner, r.count, r.spare_bytes,
        stafett.lane(r.queue, r.sub_queue, r.destination) AS lane, stafett.lane(r.queue, '', r.destination) AS gate,
        to_timestamp(r.from_ms / 1000) AS since, moment + make_interval(secs => r.lease_ms / 1000) AS lease_until,
        moment - make_interval(secs => r.pending_timeout_ms / 1000) AS expiry
      FROM unnest(requests) WITH ORDINALITY r WHERE r.count > 0
    ), picked AS MATERIALIZED (
      SELECT w.request, w.gate, w.lease_until, p.ctid AS address, sum(p.size) OVER earlier - p.size AS spent,
        lag(w.request) OVER earlier IS DISTINCT FROM w.request AND p.size <= w.spare_bytes AS is_exempt
      FROM wanted w, LATERAL (
        SELECT ctid, size FROM stafett.pending
        WHERE lane = w.lane AND lease_until IS NULL AND run_at >= w.since AND run_at <= moment
          AND queue || kind = w.owner AND (w.expiry IS NULL OR run_at > w.expiry OR attempt_count + lapses > 0)
        ORDER BY run_at LIMIT w.count FOR UPDATE SKIP LOCKED
      ) p
      WINDOW earlier AS (ROWS UNBOUNDED PRECEDING)
    ), leased AS (
      UPDATE stafett.pending p SET claim = token, lease_until = picked.lease_until, gate = picked.gate
      FROM picked WHERE p.ctid = picked.address AND (picked.spent < byte_budget OR picked.is_exempt)
      RETURNING picked.request, p.job_id, p.run_at, p.attempt_number, p.attempt_count, p.ordering_key IS NOT NULL AS ordered
    )
    SELECT l.request, l.job_id, floor(date_part('epoch', l.run_at) * 1000), NULL::float8, j.message_id, l.attempt_number + 1,
      l.attempt_count, l.ordered, j.url, j.method, j.headers, j.body_type, j.handler, j.handler_version, j.body
    FROM leased l, LATERAL (SELECT * FROM stafett.jobs WHERE id = l.job_id LIMIT 1) j
  LOOP
    given[job.request] := given[job.request] + 1;
    RETURN NEXT job;
  END LOOP;

  RETURN QUERY
  SELECT r.ordinality::integer, NULL::uuid, (
      SELECT date_part('epoch', run_at) * 1000 FROM stafett.pending
      WHERE lane = stafett.lane(r.queue, r.sub_queue, r.destination) AND lease_until IS NULL
        AND run_at >= to_timestamp(r.from_ms / 1000) AND queue || kind = r.queue || r.kind
        AND (r.pending_timeout_ms IS NULL OR attempt_count + lapses > 0
          OR run_at > moment - make_interval(secs => r.pending_timeout_ms / 1000))
      ORDER BY run_at LIMIT 1
    ), NULL::float8, NULL::uuid, NULL::integer, NULL::integer, NULL::boolean, NULL::text, NULL::text, NULL::jsonb,
    NULL::text, NULL::text, NULL::text, NULL::bytea
  FROM unnest(requests) WITH ORDINALITY r WHERE given[r.ordinality] < r.count;
END $$;

-- When a destination with a rate limit was last sent to. Losing it in a crash costs one early request.
CREATE UNLOGGED TABLE stafett.rates (
  gate bigint PRIMARY KEY,
  -- The turn of the latest request. The next is worked out from it, so that a change of rate acts at once.
  last_at timestamptz NOT NULL,
  needed_until timestamptz NOT NULL
) WITH (fillfactor = 50);

-- A lock followed by a look only works when the look takes a new snapshot.
CREATE FUNCTION stafett.require_read_committed() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE invalid_transaction_state USING
      MESSAGE = 'ordering keys and destination limits need default_transaction_isolation = read committed';
  END IF;
END $$;

-- Claims from one lane as much as its destination's concurrency, rate and breaker allow, across all deliverers.
CREATE FUNCTION stafett.claim_limited(wanted stafett.lane_request, token uuid, byte_budget bigint)
RETURNS SETOF stafett.claimed LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  this_gate bigint := stafett.lane(wanted.queue, '', wanted.destination);
  spacing interval := make_interval(secs => wanted.spacing_ms / 1000);
  cooldown interval := make_interval(secs => wanted.cooldown_ms / 1000);
  asked integer := wanted.count;
  given integer := 0;
  moment timestamptz;
  probe_at timestamptz;
  slot_at timestamptz;
  blocked_until timestamptz;
  job stafett.claimed;
  verdict stafett.claimed;
BEGIN
  IF NOT pg_try_advisory_xact_lock(this_gate) THEN
    verdict.blocked_ms := 5;
    RETURN NEXT verdict;
    RETURN;
  END IF;
  moment := clock_timestamp();

  IF wanted.cooldown_ms IS NOT NULL THEN
    SELECT next_probe_at INTO probe_at FROM stafett.breakers WHERE queue = wanted.queue AND destination = wanted.destination;
    -- Set under a longer cooldown than the present one.
    IF probe_at > moment + cooldown THEN
      probe_at := moment + cooldown;
      UPDATE stafett.breakers SET next_probe_at = probe_at
      WHERE queue = wanted.queue AND destination = wanted.destination AND next_probe_at IS NOT NULL;
    END IF;
    IF probe_at IS NOT NULL THEN wanted.count := (probe_at <= moment)::integer; END IF;
  END IF;
  IF wanted.concurrency IS NOT NULL AND wanted.count > 0 THEN
    wanted.count := greatest(0, least(wanted.count,
      wanted.concurrency - (SELECT count(*) FROM stafett.pending WHERE gate = this_gate AND lease_until > moment)));
  END IF;
  IF spacing IS NOT NULL THEN
    -- Up to 50 ms of unused allowance is kept, which makes up for late timers without allowing a burst.
    slot_at := greatest((SELECT last_at + spacing FROM stafett.rates WHERE gate = this_gate), moment - interval '50 ms');
    wanted.count := greatest(0, least(wanted.count, floor(date_part('epoch', moment - slot_at) * 1000 / wanted.spacing_ms) + 1));
  END IF;

  IF wanted.count > 0 THEN
    FOR job IN SELECT * FROM stafett.claim_lanes(ARRAY[wanted], token, byte_budget) LOOP
      IF job.id IS NOT NULL THEN given := given + 1; END IF;
      RETURN NEXT job;
    END LOOP;
  END IF;

  IF given > 0 AND spacing IS NOT NULL THEN
    slot_at := slot_at + spacing * given;
    INSERT INTO stafett.rates VALUES (this_gate, slot_at - spacing, slot_at)
    ON CONFLICT (gate) DO UPDATE SET last_at = excluded.last_at, needed_until = excluded.needed_until;
  END IF;
  IF given > 0 AND probe_at IS NOT NULL THEN
    probe_at := moment + cooldown;
    UPDATE stafett.breakers SET next_probe_at = probe_at
    WHERE queue = wanted.queue AND destination = wanted.destination AND next_probe_at IS NOT NULL;
  END IF;

  IF given = wanted.count AND given < asked THEN
    -- Nothing announces a slot that another deliverer frees, or a breaker that it closes, so look again before long.
    blocked_until := greatest(slot_at, probe_at);
    verdict.blocked_ms := CASE WHEN blocked_until > moment
      THEN least(date_part('epoch', blocked_until - moment) * 1000, 5000) ELSE 200 END;
    RETURN NEXT verdict;
  END IF;
END $$;

-- Leases due jobs under one token. Past `byte_budget`, a lane gives only its first job, and only if that fits its
-- `spare_bytes`. So large bodies do not shut out other lanes, and a claim arrives well within its leases.
CREATE FUNCTION stafett.claim(lanes json, token uuid, byte_budget bigint) RETURNS SETOF stafett.claimed
LANGUAGE plpgsql AS $$
DECLARE
  requests stafett.lane_request[] := ARRAY(SELECT r FROM json_populate_recordset(NULL::stafett.lane_request, lanes) r);
  any_paused boolean := EXISTS (SELECT FROM stafett.pauses);
  wanted stafett.lane_request;
  job stafett.claimed;
  paused stafett.claimed;
BEGIN
  FOR n IN 1 .. cardinality(requests) LOOP
    wanted := requests[n];
    -- A consumer hears of a pause a moment late, and must take nothing that was submitted after it.
    IF any_paused THEN
      IF EXISTS (SELECT FROM stafett.pauses WHERE queue = wanted.queue AND sub_queue IN ('', wanted.sub_queue)) THEN
        paused.request := n;
        paused.blocked_ms := 100;
        RETURN NEXT paused;
        wanted.count := 0;
        requests[n] := wanted;
        CONTINUE;
      END IF;
    END IF;
    CONTINUE WHEN wanted.limited IS NOT TRUE;
    PERFORM stafett.require_read_committed();
    FOR job IN SELECT * FROM stafett.claim_limited(wanted, token, byte_budget) LOOP
      job.request := n;
      byte_budget := byte_budget - coalesce(octet_length(job.body), 0);
      RETURN NEXT job;
    END LOOP;
    wanted.count := 0;
    requests[n] := wanted;
  END LOOP;
  RETURN QUERY SELECT * FROM stafett.claim_lanes(requests, token, byte_budget);
END $$;

-- Extends leases, and returns the ids that it extended. A row that is being recorded is skipped, not waited for.
CREATE FUNCTION stafett.renew(leases json) RETURNS SETOF uuid LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN QUERY
  WITH held AS MATERIALIZED (
    SELECT p.ctid AS address, l.lease_ms
    FROM json_to_recordset(leases) AS l (id uuid, claim uuid, lease_ms float8),
      LATERAL (SELECT ctid FROM stafett.pending WHERE job_id = l.id AND claim = l.claim FOR UPDATE SKIP LOCKED) p
  )
  UPDATE stafett.pending p SET lease_until = clock_timestamp() + make_interval(secs => held.lease_ms / 1000)
  FROM held WHERE p.ctid = held.address
  RETURNING p.job_id;
END $$;

-- Ends claims. `state` is what each job becomes, and one with no `outcome` is handed back unspent.
-- Returns the ids whose claim had been lost, for which nothing changed. A claim may stand in `results` only once.
CREATE FUNCTION stafett.record(results json, streaks json DEFAULT NULL) RETURNS SETOF uuid LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  moment timestamptz := clock_timestamp();
  lost uuid[];
  finished tid[];
  returned json;
BEGIN
  WITH reported AS MATERIALIZED (
    SELECT r.*, p.* FROM json_to_recordset(results) AS r (
      id uuid, claim uuid, state text, outcome text, started_ms float8, duration_ms integer, status integer,
      error_type text, error text, response text, dead_reason text, delay_ms float8, result text
    ) LEFT JOIN LATERAL (
      SELECT ctid AS address, lane, first_due_at, attempt_count, attempt_number, queue, sub_queue, destination, ordering_key
      FROM stafett.pending WHERE job_id = r.id AND claim = r.claim FOR UPDATE
    ) p ON true
  ), ended AS (
    INSERT INTO stafett.outcomes (job_id, lane, finished_at, first_due_at, success_started_at, success_duration_ms,
      success_status, attempt_count, attempt_number, state, queue, sub_queue, destination, dead_reason, error_type, result)
    SELECT id, lane, moment, first_due_at, CASE WHEN outcome = 'success' THEN to_timestamp(started_ms / 1000) END,
      CASE WHEN outcome = 'success' THEN duration_ms END, CASE WHEN outcome = 'success' THEN status END,
      attempt_count + (outcome <> 'lease_expired')::integer, attempt_number + 1, state, queue, sub_queue, destination,
      dead_reason, error_type, result
    FROM reported WHERE address IS NOT NULL AND state <> 'pending'
  ), failed AS (
    INSERT INTO stafett.attempts (job_id, number, started_at, duration_ms, status, outcome, error_type, error, response)
    SELECT id, attempt_number + 1, to_timestamp(started_ms / 1000), duration_ms, status, outcome, error_type, error,
      decode(response, 'base64')
    FROM reported WHERE address IS NOT NULL AND outcome <> 'success'
  ), touched AS (
    INSERT INTO stafett.touched_keys
    SELECT queue, ordering_key FROM reported WHERE ordering_key IS NOT NULL AND state <> 'pending'
  )
  SELECT array_agg(id) FILTER (WHERE address IS NULL),
    array_agg(address) FILTER (WHERE address IS NOT NULL AND state <> 'pending'),
    json_agg(json_build_object('address', address, 'outcome', outcome, 'error_type', error_type, 'delay_ms', delay_ms))
      FILTER (WHERE address IS NOT NULL AND state = 'pending')
  INTO lost, finished, returned FROM reported;

  -- New statements, whose snapshots see the row versions that were locked above.
  DELETE FROM stafett.pending WHERE ctid = ANY (finished);
  IF returned IS NOT NULL THEN
    UPDATE stafett.pending p SET claim = NULL, lease_until = NULL, gate = NULL,
      run_at = coalesce(moment + make_interval(secs => r.delay_ms / 1000), p.run_at),
      attempt_number = p.attempt_number + (r.outcome IS NOT NULL)::integer,
      attempt_count = p.attempt_count + ((r.outcome = 'retryable') IS TRUE)::integer,
      lapses = p.lapses + ((r.outcome = 'lease_expired') IS TRUE)::integer,
      error_type = coalesce(r.error_type, p.error_type)
    FROM json_to_recordset(returned) AS r (address tid, outcome text, error_type text, delay_ms float8)
    WHERE p.ctid = r.address;
  END IF;
  IF streaks IS NOT NULL THEN PERFORM stafett.note_failures(streaks); END IF;
  RETURN QUERY SELECT unnest(lost);
END $$;

-- Counts failures in a row for destinations that have a breaker. `recovered` says that an answer came before them.
CREATE FUNCTION stafett.note_failures(streaks json) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  streak record;
  probe_at timestamptz;
BEGIN
  FOR streak IN
    SELECT * FROM json_to_recordset(streaks)
      AS s (queue text, destination text, recovered boolean, failures integer, threshold integer, cooldown_ms float8)
    ORDER BY queue, destination
  LOOP
    IF streak.recovered THEN
      DELETE FROM stafett.breakers WHERE queue = streak.queue AND destination = streak.destination;
    END IF;
    CONTINUE WHEN streak.failures = 0;
    probe_at := now() + make_interval(secs => streak.cooldown_ms / 1000);
    INSERT INTO stafett.breakers AS b
    VALUES (streak.queue, streak.destination, streak.failures,
      CASE WHEN streak.failures >= streak.threshold THEN probe_at END, now())
    ON CONFLICT (queue, destination) DO UPDATE SET failures = b.failures + streak.failures, failed_at = now(),
      next_probe_at = coalesce(b.next_probe_at, CASE WHEN b.failures + streak.failures >= streak.threshold THEN probe_at END);
  END LOOP;
END $$;

-- Takes back lapsed leases, and returns the lanes that have work again. The tenth lapse makes a job dead.
CREATE FUNCTION stafett.rescue() RETURNS TABLE (queue text, sub_queue text, destination text, due_ms float8)
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
#variable_conflict use_column
DECLARE
  results json;
  lanes json;
BEGIN
  -- After a restart of the database, those who hold results get to record them first.
  IF now() - pg_postmaster_start_time() BETWEEN '0' AND '3 s' THEN RETURN; END IF;
  SELECT json_agg(json_build_object(
      'id', job_id, 'claim', claim, 'outcome', 'lease_expired', 'error_type', 'LEASE_EXPIRED',
      'started_ms', date_part('epoch', lease_until) * 1000, 'duration_ms', 0,
      'state', CASE WHEN lapses >= 9 THEN 'dead' ELSE 'pending' END,
      'dead_reason', CASE WHEN lapses >= 9 THEN 'lease expired' END)),
    json_agg(json_build_object('queue', queue, 'sub_queue', sub_queue, 'destination', destination, 'run_at', run_at))
  INTO results, lanes
  FROM (SELECT * FROM stafett.pending WHERE lease_until < now() LIMIT 5000 FOR UPDATE SKIP LOCKED) lapsed;
  IF results IS NULL THEN RETURN; END IF;
  PERFORM stafett.record(results);
  RETURN QUERY SELECT queue, sub_queue, destination, date_part('epoch', min(run_at)) * 1000
  FROM json_to_recordset(lanes) AS l (queue text, sub_queue text, destination text, run_at timestamptz) GROUP BY 1, 2, 3;
END $$;

-- Moves the first waiting job of each touched key to `pending`, unless the key has a job there.
-- Returns the lanes that gained work, and a row of nulls when more keys remain than one call takes.
CREATE FUNCTION stafett.promote() RETURNS TABLE (queue text, sub_queue text, destination text, due_ms float8)
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
  batch CONSTANT integer := 5000;
  touches tid[];
BEGIN
  IF NOT EXISTS (SELECT FROM stafett.touched_keys) THEN RETURN; END IF;
  PERFORM stafett.require_read_committed();
  PERFORM pg_advisory_xact_lock(hashtextextended('stafett ordering', 0));
  touches := ARRAY(SELECT ctid FROM stafett.touched_keys LIMIT batch);
  RETURN QUERY
  WITH touched AS (
    DELETE FROM stafett.touched_keys WHERE ctid = ANY (touches) RETURNING queue, ordering_key
  ), moved AS (
    DELETE FROM stafett.waiting WHERE job_id = ANY (ARRAY(
      SELECT (SELECT job_id FROM stafett.waiting w WHERE w.queue = k.queue AND w.ordering_key = k.ordering_key ORDER BY place LIMIT 1)
      FROM (SELECT DISTINCT queue, ordering_key FROM touched) k
      WHERE (SELECT true FROM stafett.pending p WHERE p.queue = k.queue AND p.ordering_key = k.ordering_key) IS NULL
    ))
    RETURNING *
  ), promoted AS (
    INSERT INTO stafett.pending (job_id, lane, run_at, first_due_at, size, attempt_number, queue, sub_queue, kind, destination, ordering_key)
    SELECT job_id, lane, run_at, run_at, size, attempt_number, queue, sub_queue, kind, destination, ordering_key FROM moved
  )
  SELECT queue, sub_queue, destination, date_part('epoch', min(run_at)) * 1000 FROM moved GROUP BY 1, 2, 3;
  IF cardinality(touches) = batch THEN RETURN NEXT; END IF;
END $$;

-- Makes dead the jobs that were never started within their queue's pending timeout. `timeouts` maps queues to
-- milliseconds. Returns how many, which is `batch` at most.
CREATE FUNCTION stafett.expire_pending(timeouts jsonb, batch integer) RETURNS integer
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
  ids uuid[];
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtextextended('stafett pending timeout', 0)) THEN RETURN 0; END IF;
  ids := ARRAY(
    SELECT late.job_id FROM (
      SELECT lane, now() - make_interval(secs => (timeouts ->> queue)::float8 / 1000) AS expiry
      FROM stafett.lane_counts WHERE timeouts ? queue AND unfinished > 0
    ) l, LATERAL (
      (SELECT job_id FROM stafett.pending
        WHERE lane = l.lane AND lease_until IS NULL AND run_at <= l.expiry AND attempt_count + lapses = 0 LIMIT batch)
      UNION ALL
      (SELECT job_id FROM stafett.waiting WHERE lane = l.lane AND run_at <= l.expiry LIMIT batch)
    ) late LIMIT batch);
  IF ids = '{}' THEN RETURN 0; END IF;
  RETURN (SELECT count(*) FROM stafett.finish_unclaimed(ids, 'dead', 'pending timeout'));
END $$;

-- Deletes finished jobs that have outlived their queue's TTL. `ttls` maps queues to milliseconds by state.
-- Returns how many, which is `batch` at most.
CREATE FUNCTION stafett.expire_finished(ttls jsonb, batch integer) RETURNS integer
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
  ids uuid[];
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtextextended('stafett retention', 0)) THEN RETURN 0; END IF;
  ids := ARRAY(
    SELECT aged.job_id FROM (
      SELECT t.lane, s.state, now() - make_interval(secs => (ttls -> t.queue ->> s.state)::float8 / 1000) AS expiry
      FROM stafett.tallies t,
        LATERAL (VALUES ('succeeded', t.succeeded), ('dead', t.dead), ('cancelled', t.cancelled)) s (state, kept)
      WHERE s.kept > 0 AND ttls -> t.queue ? s.state
    ) l, LATERAL (
      -- A job ends after it was made, so only ids older than the expiry need a look.
      SELECT job_id FROM stafett.outcomes
      WHERE lane = l.lane AND state = l.state AND (lane, state, job_id) < (l.lane, l.state, stafett.id_floor(l.expiry))
        AND finished_at <= l.expiry
      LIMIT batch FOR UPDATE SKIP LOCKED
    ) aged LIMIT batch);
  IF ids = '{}' THEN RETURN 0; END IF;
  RETURN (SELECT count(*) FROM stafett.delete_finished(ids));
END $$;

-- Drops the bookkeeping that has gone stale.
CREATE FUNCTION stafett.tidy() RETURNS void LANGUAGE plpgsql SET jit = off AS $$
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtextextended('stafett tallies', 0)) THEN RETURN; END IF;
  DELETE FROM stafett.rollups WHERE minute < now() - interval '7 days';
  DELETE FROM stafett.lane_rollups WHERE bucket < now() - interval '65 minutes';
  DELETE FROM stafett.tallies
  WHERE (stored, succeeded, dead, cancelled) = (0, 0, 0, 0) AND changed_at < now() - interval '65 minutes';
  DELETE FROM stafett.rates WHERE gate IN (
    SELECT gate FROM stafett.rates WHERE needed_until < now() - interval '1 minute' FOR UPDATE SKIP LOCKED);
  DELETE FROM stafett.breakers WHERE (queue, destination) IN (
    SELECT queue, destination FROM stafett.breakers
    WHERE greatest(failed_at, next_probe_at) < now() - interval '1 day' FOR UPDATE SKIP LOCKED);
END $$;

-- Jobs that are in flight, or due and not paused, for an outside autoscaler. `kind` is `http` or `workers`.
CREATE FUNCTION stafett.due_jobs(queue text DEFAULT NULL, kind text DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (
    SELECT count(*) FROM stafett.pending p
    WHERE p.run_at <= now()
      AND (due_jobs.queue IS NULL OR due_jobs.queue IN (p.queue, p.queue || '.' || p.sub_queue))
      AND (due_jobs.kind IS NULL OR due_jobs.kind = CASE p.kind WHEN 'workers' THEN 'workers' ELSE 'http' END)
      AND (p.claim IS NOT NULL
        OR NOT EXISTS (SELECT FROM stafett.pauses s WHERE s.queue = p.queue AND s.sub_queue IN ('', p.sub_queue))));
END $$;
REVOKE ALL ON FUNCTION stafett.due_jobs FROM PUBLIC;
