-- What jobs are found by when an error type is asked for. A hash, because a worker's error type can be any text.
CREATE FUNCTION stafett.error_key(error_type text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashtextextended(lower(error_type COLLATE "C"), 0);

-- Partial, so that a job that succeeds at its first attempt touches neither.
CREATE INDEX outcomes_by_error ON stafett.outcomes (stafett.error_key(error_type), lane, state, job_id)
WHERE error_type IS NOT NULL;
CREATE INDEX pending_by_error ON stafett.pending (stafett.error_key(error_type), lane, job_id)
WHERE error_type IS NOT NULL;
