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
