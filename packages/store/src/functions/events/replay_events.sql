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
