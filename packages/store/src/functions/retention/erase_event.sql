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
