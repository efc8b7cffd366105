-- As many of these events, from the first, as have `most_jobs` jobs between them. The first always counts.
CREATE OR REPLACE FUNCTION stafett.first_events(ids uuid[], most_jobs integer) RETURNS uuid[] LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  jobs bigint := 0;
  event record;
BEGIN
  -- The loop fetches 10 rows, and then 50 at a time, so no more than that are counted in vain.
  FOR event IN SELECT n, (SELECT count(*) FROM stafett.event_job_ids(id)) AS jobs FROM unnest(ids) WITH ORDINALITY e (id, n) LOOP
    jobs := jobs + event.jobs;
    IF jobs >= most_jobs THEN RETURN ids[:event.n]; END IF;
  END LOOP;
  RETURN ids;
END $$;
