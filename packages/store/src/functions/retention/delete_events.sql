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
