-- The jobs of an event. The planner takes their range for a large one, so callers pin their plans.
CREATE OR REPLACE FUNCTION stafett.event_job_ids(event uuid) RETURNS TABLE (job_id uuid, endpoint bigint)
LANGUAGE sql STABLE ROWS 3 AS $$
  SELECT id, endpoint FROM stafett.jobs
  WHERE id BETWEEN stafett.ids_around(event, false) AND stafett.ids_around(event, true) AND event_id = event OFFSET 0
$$;
