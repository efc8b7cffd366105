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
