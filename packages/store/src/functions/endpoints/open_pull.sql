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
