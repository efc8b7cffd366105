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
