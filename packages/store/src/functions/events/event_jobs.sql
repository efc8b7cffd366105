-- `event_job_ids`, with each job's state. `finished_at` is null while a job is unfinished.
CREATE OR REPLACE FUNCTION stafett.event_jobs(event uuid)
RETURNS TABLE (job_id uuid, endpoint bigint, state text, finished_at timestamptz) LANGUAGE sql STABLE ROWS 3 AS $$
  SELECT j.job_id, j.endpoint,
    coalesce(o.state, (SELECT 'in_flight' FROM stafett.pending WHERE job_id = j.job_id AND claim IS NOT NULL), 'pending'), o.finished_at
  FROM stafett.event_job_ids(event) j
  LEFT JOIN LATERAL (SELECT state, finished_at FROM stafett.outcomes WHERE job_id = j.job_id LIMIT 1) o ON true
$$;
