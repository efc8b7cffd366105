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
