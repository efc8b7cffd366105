

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE TYPE stafett.added_event AS (
	outcome text,
	id uuid,
	created_at timestamp with time zone,
	job_ids uuid[],
	endpoints bigint[],
	endpoint_ids text[],
	job_count integer
);

CREATE TYPE stafett.claimed AS (
	request integer,
	id uuid,
	size integer,
	attempt_number integer,
	attempts_spent integer,
	ordered boolean,
	due_ms double precision,
	blocked_ms double precision,
	endpoint bigint
);

CREATE TYPE stafett.lane_request AS (
	queue text COLLATE pg_catalog."C",
	sub_queue text COLLATE pg_catalog."C",
	destination text COLLATE pg_catalog."C",
	kind text,
	count integer,
	from_ms double precision,
	lease_ms double precision,
	pending_timeout_ms double precision,
	spare_bytes integer,
	limited boolean,
	concurrency integer,
	spacing_ms double precision,
	cooldown_ms double precision,
	job uuid,
	endpoint bigint,
	test boolean,
	probe boolean,
	request integer,
	pull boolean
);

CREATE TYPE stafett.new_event AS (
	tenant text COLLATE pg_catalog."C",
	tenant_number bigint,
	places text[],
	type text,
	start integer,
	size integer,
	idempotency_key text,
	message_id text,
	ordering_key text,
	labels jsonb,
	channels text[],
	headers jsonb,
	test_endpoint bigint
);

CREATE TYPE stafett.new_job AS (
	queue text,
	sub_queue text,
	kind text,
	destination text,
	url text,
	method text,
	headers jsonb,
	body_type text,
	start integer,
	size integer,
	run_at timestamp with time zone,
	delay_seconds double precision,
	idempotency_key text,
	ordering_key text,
	handler text,
	handler_version text,
	labels jsonb,
	id uuid,
	created_at timestamp with time zone,
	notice boolean,
	event_id uuid,
	tenant bigint,
	endpoint bigint,
	test boolean,
	trigger text,
	attempt_number integer,
	body bytea
);

CREATE TYPE stafett.successes AS (
	ids uuid[],
	claims uuid[],
	started_ms bigint[],
	durations_ms integer[],
	statuses integer[]
);

CREATE FUNCTION stafett.add_event(tenant bigint, queue text, sub_queue text, type text, body bytea, idempotency_key text, message_id text, ordering_key text, labels jsonb, channels text[], headers jsonb) RETURNS stafett.added_event
    LANGUAGE plpgsql
    AS $$
DECLARE
  moment timestamptz := clock_timestamp();
  event uuid := stafett.new_id((date_part('epoch', moment) * 1000000)::bigint);
  recipient record;
  endpoint bigint;
  endpoints bigint[] := '{}';
  endpoint_ids text[];
  missed_by bigint[];
  job_ids uuid[];
BEGIN
  FOR recipient IN SELECT * FROM stafett.recipients_of(tenant, type, channels, NULL) LOOP
    IF recipient.misses THEN
      missed_by := array_append(missed_by, recipient.number);
    ELSE
      endpoints := array_append(endpoints, recipient.number);
      endpoint_ids := array_append(endpoint_ids, recipient.id);
    END IF;
  END LOOP;

  INSERT INTO stafett.events (id, tenant, created_at, kept_since, test, missed, queue, type, idempotency_key, message_id,
    ordering_key, labels, channels, headers, body)
  VALUES (event, tenant, moment, moment, false, missed_by IS NOT NULL, queue, type, idempotency_key, message_id,
    ordering_key, labels, channels, headers, body)
  ON CONFLICT DO NOTHING;
  IF NOT FOUND THEN RETURN stafett.repeated_event(tenant, idempotency_key, message_id, type, channels, body); END IF;

  IF num_nonnulls(labels, channels, missed_by) > 0 THEN PERFORM stafett.index_event(event, tenant, labels, channels, missed_by); END IF;
  FOREACH endpoint IN ARRAY endpoints LOOP
    job_ids := array_append(job_ids, stafett.insert_job(
      stafett.new_event_job(event, moment, ordering_key, octet_length(body), tenant, endpoint, false, queue, sub_queue, NULL), moment, moment));
  END LOOP;
  RETURN ('stored', event, moment, job_ids, endpoints, endpoint_ids, NULL)::stafett.added_event;
END $$;

CREATE FUNCTION stafett.add_events(batch json, bodies bytea, most_jobs integer, one_request boolean DEFAULT true) RETURNS SETOF stafett.added_event
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
  moment timestamptz := clock_timestamp();
  microseconds bigint := date_part('epoch', moment) * 1000000;
  e record;
  endpoint bigint;
  job stafett.new_job;
  jobs stafett.new_job[];
  job_ids uuid[];
  added stafett.added_event;
  has_conflict boolean := false;
  unknown text[];
BEGIN
  FOR e IN
    WITH input AS MATERIALIZED (
      -- A microsecond apart, so that ids keep the order of the batch.
      SELECT *, stafett.new_id(microseconds + ordinality) AS id, moment + make_interval(secs => ordinality / 1e6::float8) AS due
      FROM json_populate_recordset(NULL::stafett.new_event, batch) WITH ORDINALITY v
      LEFT JOIN stafett.tenant_of(v.tenant, v.tenant_number, v.places) t ON true, LATERAL (
        SELECT array_agg(number) FILTER (WHERE NOT misses) AS endpoints, array_agg(id) FILTER (WHERE NOT misses) AS endpoint_ids,
          array_agg(number) FILTER (WHERE misses) AS missed_by
        FROM stafett.recipients_of(t.number, v.type, v.channels, v.test_endpoint) WHERE t.allowed
      ) r
    ), stored AS (
      INSERT INTO stafett.events (id, tenant, created_at, kept_since, test, missed, queue, type, idempotency_key, message_id,
        ordering_key, labels, channels, headers, body)
      SELECT id, number, due, due, test_endpoint IS NOT NULL, missed_by IS NOT NULL, queue, type, idempotency_key, message_id,
        ordering_key, labels, channels, headers, substring(bodies FROM start + 1 FOR size)
      FROM input WHERE allowed ON CONFLICT DO NOTHING RETURNING id
    )
    SELECT *, id IN (SELECT id FROM stored) AS is_stored, (SELECT sum(cardinality(endpoints)) FROM input) AS job_count FROM input
  LOOP
    IF e.job_count > most_jobs THEN
      RETURN NEXT ('too many jobs', NULL, NULL, NULL, NULL, NULL, e.job_count)::stafett.added_event;
      RAISE SQLSTATE 'ST001';
    ELSIF e.is_stored THEN
      IF num_nonnulls(e.labels, e.channels, e.missed_by) > 0 THEN
        PERFORM stafett.index_event(e.id, e.number, e.labels, e.channels, e.missed_by);
      END IF;
      job_ids := NULL;
      FOREACH endpoint IN ARRAY coalesce(e.endpoints, '{}') LOOP
        job := stafett.new_event_job(e.id, e.due, e.ordering_key, e.size, e.number, endpoint, e.test_endpoint IS NOT NULL,
          e.queue, e.sub_queue, CASE WHEN e.test_endpoint IS NOT NULL THEN 'test' END);
        jobs := array_append(jobs, job);
        job_ids := array_append(job_ids, job.id);
      END LOOP;
      RETURN NEXT ('stored', e.id, e.due, job_ids, e.endpoints, e.endpoint_ids, NULL)::stafett.added_event;
    ELSIF e.allowed THEN
      added := stafett.repeated_event(e.number, e.idempotency_key, e.message_id, e.type, e.channels,
        substring(bodies FROM e.start + 1 FOR e.size));
      has_conflict := has_conflict OR added.outcome = 'conflict';
      RETURN NEXT added;
    ELSE
      added := NULL;
      added.outcome := CASE WHEN e.number IS NULL THEN 'unknown tenant' ELSE 'misplaced' END;
      IF e.number IS NULL THEN unknown := array_append(unknown, e.tenant); END IF;
      RETURN NEXT added;
    END IF;
  END LOOP;
  IF has_conflict AND one_request THEN RAISE SQLSTATE 'ST001'; END IF;
  PERFORM stafett.insert_jobs(jobs);
  -- Last, since a rollback would not undo the count.
  IF unknown IS NOT NULL THEN PERFORM stafett.note_unknown_tenant(tenant) FROM unnest(unknown) tenant; END IF;
EXCEPTION WHEN SQLSTATE 'ST001' THEN
  -- The writes are undone, and the answers so far say why.
  RETURN;
END $$;

CREATE FUNCTION stafett.add_jobs(batch json, bodies bytea) RETURNS TABLE(job_id uuid, created_ms double precision, due_ms double precision, duplicate boolean)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
#variable_conflict use_column
DECLARE
  moment timestamptz := clock_timestamp();
  microseconds bigint := round(date_part('epoch', moment) * 1000000);
  ids uuid[];
  dues timestamptz[];
  conflicts bigint[];
  repeated record;
BEGIN
  SELECT * INTO ids, dues
  FROM stafett.insert_jobs(ARRAY(SELECT json_populate_recordset(NULL::stafett.new_job, batch)), bodies, moment);
  IF array_position(ids, NULL) IS NOT NULL THEN
    FOR repeated IN
      SELECT j.ordinality, earlier.*
      FROM json_populate_recordset(NULL::stafett.new_job, batch) WITH ORDINALITY j,
        stafett.earlier_job(j.queue, j.idempotency_key, j.sub_queue, j.destination, j.url, j.method,
          substring(bodies FROM j.start + 1 FOR j.size)) earlier
      WHERE ids[j.ordinality] IS NULL
    LOOP
      IF NOT repeated.same THEN conflicts := conflicts || (repeated.ordinality - 1); END IF;
      ids[repeated.ordinality] := repeated.id;
      dues[repeated.ordinality] := NULL;
    END LOOP;
    IF conflicts IS NOT NULL THEN
      RAISE unique_violation USING DETAIL = to_json(conflicts),
        MESSAGE = 'this idempotency_key already stands for a job with another sub-queue, URL, method or body';
    END IF;
  END IF;

  -- Small commits mean a light load, at which each can be announced. Large ones mean that deliverers are busy anyway.
  PERFORM set_config('stafett.wake_ms', least(greatest(cardinality(ids), 3), 20)::text, true);
  RETURN QUERY SELECT id, ((microseconds + n - 1) / 1000)::float8, date_part('epoch', due) * 1000, due IS NULL
  FROM unnest(ids, dues) WITH ORDINALITY AS added (id, due, n);
END $$;

CREATE FUNCTION stafett.add_jobs_or_time_out(batch json, bodies bytea) RETURNS TABLE(job_id uuid, created_ms double precision, due_ms double precision, duplicate boolean)
    LANGUAGE plpgsql
    SET lock_timeout TO '20ms'
    AS $$
BEGIN
  RETURN QUERY SELECT * FROM stafett.add_jobs(batch, bodies);
END $$;

CREATE FUNCTION stafett.add_lone_event(e stafett.new_event, body bytea) RETURNS stafett.added_event
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
  owner record;
  added stafett.added_event;
BEGIN
  SELECT * INTO owner FROM stafett.tenant_of(e.tenant, e.tenant_number, e.places);
  IF owner.allowed THEN
    RETURN stafett.add_event(owner.number, owner.queue, owner.sub_queue, e.type, body, e.idempotency_key, e.message_id,
      e.ordering_key, e.labels, e.channels, e.headers);
  END IF;
  added.outcome := CASE WHEN FOUND THEN 'misplaced' ELSE 'unknown tenant' END;
  IF NOT FOUND THEN PERFORM stafett.note_unknown_tenant(e.tenant); END IF;
  RETURN added;
END $$;

CREATE FUNCTION stafett.add_notices(source text, notice_type text, data json[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
  moment timestamptz := clock_timestamp();
  written_at text := to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"');
  route stafett.notice_routes;
BEGIN
  SELECT * INTO route FROM stafett.notice_routes WHERE queue = source AND type = notice_type;
  IF NOT FOUND THEN RETURN; END IF;
  PERFORM stafett.insert_jobs(ARRAY(
    SELECT stafett.new_job(route.to_queue, route.to_sub_queue, route.to_kind, '', octet_length(body), body, notice => true)
    FROM unnest(data) own
    LEFT JOIN LATERAL (SELECT * FROM stafett.svix_notice(notice_type, own) WHERE route.format = 'svix') theirs ON true,
    convert_to(format('{"type":"%s","timestamp":"%s","data":%s}', coalesce(svix_type, notice_type), written_at,
      coalesce(svix_data, own)), 'UTF8') body), moment => moment);
END $$;

CREATE FUNCTION stafett.add_outcome_notices() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  ended record;
BEGIN
  IF NOT EXISTS (SELECT FROM stafett.notice_routes) THEN RETURN NULL; END IF;
  FOR ended IN
    SELECT c.queue, c.state, route.type FROM (SELECT DISTINCT queue, state FROM changed) c,
      LATERAL (SELECT type FROM stafett.notice_routes WHERE queue = c.queue AND type = 'job.' || c.state LIMIT 1) route
  LOOP
    PERFORM stafett.add_notices(ended.queue, ended.type, ARRAY(
      SELECT to_json(data) FROM (
        SELECT o.job_id AS id, o.queue, o.sub_queue, o.dead_reason,
          coalesce(o.success_status, (
            SELECT status FROM stafett.attempts WHERE job_id = o.job_id AND number = o.attempt_number AND o.error_type IS NOT NULL
          )) AS status,
          o.error_type, j.idempotency_key, j.labels, j.tenant_id AS tenant, j.endpoint_id AS endpoint, j.event_id
        FROM changed o, LATERAL (SELECT * FROM stafett.job_contents WHERE id = o.job_id LIMIT 1) j
        WHERE o.queue = ended.queue AND o.state = ended.state AND j.notice IS NULL AND j.test IS NOT TRUE
          -- The endpoint's own notice stands for all of these.
          AND o.dead_reason IS DISTINCT FROM 'endpoint disabled'
        ORDER BY o.job_id
      ) data));
  END LOOP;
  RETURN NULL;
END $$;

CREATE FUNCTION stafett.address_events(ids uuid[], endpoints bigint[]) RETURNS TABLE(job_id uuid, duplicate boolean)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  -- Two imports of one file take turns, so that the second sees the jobs of the first.
  PERFORM FROM stafett.events WHERE id = ANY (ids) ORDER BY id FOR NO KEY UPDATE;
  UPDATE stafett.events SET test = false,
    addressees = ARRAY(SELECT unnest(addressees) UNION SELECT endpoints[n] FROM unnest(array_positions(ids, id)) n)
  WHERE id = ANY (ids) AND (test OR addressees IS NOT NULL);
  RETURN QUERY
  SELECT job, row_number() OVER (PARTITION BY job ORDER BY n) > 1 OR (SELECT true FROM stafett.jobs WHERE id = job) IS TRUE
  FROM unnest(ids, endpoints) WITH ORDINALITY AS line (event, number, n), stafett.event_job_id(event, number) job ORDER BY n;
  PERFORM stafett.replay_events(number, array_agg(DISTINCT event), true) FROM unnest(ids, endpoints) AS line (event, number)
  WHERE (SELECT true FROM stafett.jobs WHERE id = stafett.event_job_id(event, number)) IS NULL GROUP BY number;
END $$;

CREATE FUNCTION stafett.arrivals(since pg_snapshot, horizon_ms double precision, OUT snapshot pg_snapshot, OUT lanes json, OUT ordered boolean, OUT overflowed boolean, OUT due integer) RETURNS record
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
#variable_conflict use_column
DECLARE
  most_rows CONSTANT integer := 25000;
  most_lanes CONSTANT integer := 5000;
  horizon timestamptz := now() + make_interval(secs => horizon_ms / 1000);
BEGIN
  snapshot := pg_current_snapshot();
  IF snapshot::text = since::text THEN
    lanes := '[]';
    ordered := false;
    overflowed := false;
    due := 0;
    RETURN;
  END IF;
  WITH unseen (low, high) AS (
    SELECT coalesce(pg_snapshot_xmax(since), '0'), pg_snapshot_xmax(snapshot)
    UNION ALL
    SELECT xid, xid FROM pg_snapshot_xip(since) xid WHERE pg_visible_in_snapshot(xid, snapshot)
  ), arrived AS (
    SELECT a.* FROM unseen, LATERAL (
      SELECT queue, sub_queue, destination, due_at, ordered FROM stafett.lane_changes
      WHERE due_at IS NOT NULL AND xid BETWEEN low AND high
      UNION ALL
      -- A fold may take an arrival before we have seen it.
      SELECT queue, sub_queue, destination, due_at, false FROM stafett.lanes
      WHERE since IS NOT NULL AND xid BETWEEN low AND high
      OFFSET 0
    ) a LIMIT most_rows
  ), by_lane AS (
    SELECT queue, sub_queue, destination, min(due_at) AS due_at, bool_or(ordered) AS ordered, count(*) AS arrivals
    FROM arrived GROUP BY 1, 2, 3 LIMIT most_lanes
  )
  SELECT coalesce(json_agg(head.due) FILTER (WHERE head.run_at <= horizon), '[]'),
    coalesce(bool_or(ordered), false), coalesce(sum(arrivals) = most_rows OR count(*) = most_lanes, false),
    coalesce(sum(arrivals) FILTER (WHERE due_at <= now()), 0)
  INTO lanes, ordered, overflowed, due
  FROM by_lane LEFT JOIN LATERAL stafett.due_lane(stafett.lane(queue, sub_queue, destination),
    CASE WHEN due_at <= horizon THEN due_at END) head ON true;
END $$;

CREATE FUNCTION stafett.bring_forward(ids uuid[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  moment timestamptz := clock_timestamp();
  taken uuid[] := ARRAY(
    SELECT job_id FROM stafett.pending
    WHERE job_id = ANY (ids) AND claim IS NULL AND run_at > greatest(moment, first_due_at)
    ORDER BY job_id FOR UPDATE SKIP LOCKED);
BEGIN
  -- Microseconds before now, not after: the embedded database's clock counts milliseconds, and would not find them due.
  WITH moved AS (
    UPDATE stafett.pending SET planned_at = greatest(planned_at, run_at),
      run_at = moment - make_interval(secs => (cardinality(taken) - array_position(taken, job_id)) / 1e6::float8)
    WHERE job_id = ANY (taken) RETURNING queue, sub_queue, destination, run_at
  )
  INSERT INTO stafett.lane_changes (queue, sub_queue, destination, due_at)
  SELECT queue, sub_queue, destination, min(run_at) FROM moved GROUP BY 1, 2, 3;
END $$;

CREATE FUNCTION stafett.checked_base64(encoded text) RETURNS bytea
    LANGUAGE plpgsql STRICT
    AS $$
DECLARE
  digits text := rtrim(translate(encoded, E'-_ \t\r\n', '+/'), '=');
BEGIN
  IF digits ~ '[^A-Za-z0-9+/]' OR length(digits) % 4 = 1 THEN PERFORM stafett.refuse('body_base64 must be base64'); END IF;
  RETURN decode(digits || repeat('=', (4 - length(digits) % 4) % 4), 'base64');
END $$;

CREATE FUNCTION stafett.checked_event_options(options jsonb, OUT message_id text, OUT ordering_key text, OUT labels jsonb, OUT channels text[], OUT headers jsonb) RETURNS record
    LANGUAGE plpgsql
    AS $_$
DECLARE
  known CONSTANT text[] := '{ordering_key,labels,message_id,channels,traceparent,tracestate}';
  name text;
  value jsonb;
BEGIN
  IF jsonb_typeof(options) <> 'object' THEN PERFORM stafett.refuse('options must be a JSON object'); END IF;
  FOR name, value IN SELECT * FROM jsonb_each(options) LOOP
    IF name <> ALL (known) THEN
      PERFORM stafett.refuse(format('unknown option %s; the options are %s', to_json(name), array_to_string(known, ', ')));
    ELSIF value = 'null' THEN
      CONTINUE;
    ELSIF name = 'labels' THEN
      labels := stafett.checked_labels(value);
    ELSIF name = 'channels' THEN
      IF jsonb_typeof(value) <> 'array' THEN PERFORM stafett.refuse('channels must be a list, such as ["project-1"]'); END IF;
      IF jsonb_array_length(value) > 5 THEN PERFORM stafett.refuse('channels must be 5 at most'); END IF;
      FOR place IN 0 .. jsonb_array_length(value) - 1 LOOP
        IF jsonb_typeof(value -> place) <> 'string' OR (value ->> place) COLLATE "C" !~ '^[A-Za-z0-9_.:/+-]+$' OR length(value ->> place) > 255 THEN
          PERFORM stafett.refuse('a channel must be a string of 1 to 255 letters, digits and ._:/+-');
        END IF;
        channels := array_append(array_remove(channels, value ->> place), value ->> place);
      END LOOP;
    ELSIF jsonb_typeof(value) <> 'string' THEN
      PERFORM stafett.refuse(format('%s must be a string', name));
    END IF;
  END LOOP;

  ordering_key := options ->> 'ordering_key';
  message_id := options ->> 'message_id';
  IF octet_length(ordering_key) NOT BETWEEN 1 AND 255 THEN
    PERFORM stafett.refuse('ordering_key must have 1 to 255 bytes');
  ELSIF message_id COLLATE "C" !~ '^[A-Za-z0-9_-]+$' OR length(message_id) > 255 THEN
    PERFORM stafett.refuse('message_id must be 1 to 255 letters, digits, _ and -');
  END IF;
  IF (options ->> 'traceparent') COLLATE "C" ~ '^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}(-[!-~]*)?$'
    AND (options ->> 'traceparent') COLLATE "C" !~ '^(ff|00.{54}|..-0{32}|.{36}0{16})' AND length(options ->> 'traceparent') <= 256
  THEN
    headers := jsonb_build_object('traceparent', options -> 'traceparent');
    IF (options ->> 'tracestate') COLLATE "C" ~ '^[\t\x20-\x7e]+$' AND length(options ->> 'tracestate') <= 512 THEN
      headers := headers || jsonb_build_object('tracestate', options -> 'tracestate');
    END IF;
  END IF;
END $_$;

CREATE FUNCTION stafett.checked_headers(headers jsonb) RETURNS jsonb
    LANGUAGE plpgsql STRICT
    AS $_$
DECLARE
  checked jsonb := '{}';
  name text;
  value jsonb;
  size integer := 0;
  seen integer := 0;
BEGIN
  IF jsonb_typeof(headers) <> 'object' THEN PERFORM stafett.refuse('headers must be a JSON object'); END IF;
  FOR name, value IN SELECT lower(h.key COLLATE "C"), h.value FROM jsonb_each(headers) h LOOP
    seen := seen + 1;
    size := size + octet_length(name) + octet_length(value #>> '{}');
    IF seen > 100 OR size > 32768 THEN
      PERFORM stafett.refuse('headers are limited to 100, and to 32 KiB in all');
    ELSIF name !~ '^[-!#$%&''*+.^_`|~0-9a-z]+$' THEN
      PERFORM stafett.refuse(format('%s is not a header name', to_json(name)));
    ELSIF name LIKE 'stafett-%' OR name IN ('host', 'content-length', 'connection', 'keep-alive', 'proxy-authenticate',
      'proxy-authorization', 'proxy-connection', 'te', 'trailer', 'transfer-encoding', 'upgrade', 'expect') THEN
      PERFORM stafett.refuse(format('header %s cannot be set by a job', name));
    ELSIF jsonb_typeof(value) <> 'string' OR value #>> '{}' ~ '[^\t\x20-\x7e\u00a0-\u00ff]' THEN
      PERFORM stafett.refuse(format('header %s must be a string of printable Latin-1 characters', name));
    ELSIF checked -> name <> value THEN
      PERFORM stafett.refuse(format('header %s is given twice, in different letter case', name));
    END IF;
    checked := checked || jsonb_build_object(name, value);
  END LOOP;
  RETURN checked;
END $_$;

CREATE FUNCTION stafett.checked_labels(labels jsonb) RETURNS jsonb
    LANGUAGE plpgsql STRICT
    AS $_$
DECLARE
  name text;
  value jsonb;
BEGIN
  IF labels IN ('null', '{}') THEN RETURN NULL; END IF;
  IF jsonb_typeof(labels) <> 'object' THEN PERFORM stafett.refuse('labels must be a JSON object of names and strings'); END IF;
  IF (SELECT count(*) FROM jsonb_object_keys(labels)) > 10 THEN PERFORM stafett.refuse('labels must be 10 at most'); END IF;
  FOR name, value IN SELECT * FROM jsonb_each(labels) LOOP
    IF name COLLATE "C" !~ '^[A-Za-z0-9][A-Za-z0-9_./-]{0,62}$' THEN
      PERFORM stafett.refuse(format('label %s needs a name of 1 to 63 letters, digits and _./- that begins with a letter or a digit',
        to_json(left(name, 100))));
    ELSIF jsonb_typeof(value) <> 'string' THEN
      PERFORM stafett.refuse(format('label %s must be a string; cast a number to text', name));
    ELSIF octet_length(convert_to(value #>> '{}', 'UTF8')) NOT BETWEEN 1 AND 255 THEN
      PERFORM stafett.refuse(format('label %s needs a value of 1 to 255 bytes', name));
    END IF;
  END LOOP;
  RETURN labels;
END $_$;

CREATE FUNCTION stafett.checked_options(options jsonb) RETURNS jsonb
    LANGUAGE plpgsql STRICT
    AS $$
DECLARE
  known CONSTANT text[] := '{method,body,body_base64,delay_seconds,ordering_key,destination_key,labels,handler,handler_version}';
  name text;
  value jsonb;
BEGIN
  IF jsonb_typeof(options) <> 'object' THEN PERFORM stafett.refuse('options must be a JSON object'); END IF;
  FOR name, value IN SELECT * FROM jsonb_each(options) LOOP
    IF name <> ALL (known) THEN
      PERFORM stafett.refuse(format('unknown option %s; the options are %s', to_json(name), array_to_string(known, ', ')));
    ELSIF value = 'null' OR name = 'labels' AND stafett.checked_labels(value) IS NULL THEN
      options := options - name;
    ELSIF name = 'labels' THEN
      CONTINUE;
    ELSIF name = 'delay_seconds' THEN
      IF jsonb_typeof(value) <> 'number' OR value < '0' OR value > '3155760000' THEN
        PERFORM stafett.refuse('delay_seconds must be a number from 0 to 100 years');
      END IF;
    ELSIF jsonb_typeof(value) <> 'string' THEN
      PERFORM stafett.refuse(format('%s must be a string', name));
    ELSIF name NOT LIKE 'body%' AND octet_length(value #>> '{}') NOT BETWEEN 1 AND 255 THEN
      PERFORM stafett.refuse(format('%s must have 1 to 255 bytes', name));
    END IF;
  END LOOP;
  RETURN options;
END $$;

CREATE FUNCTION stafett.checked_url(url text) RETURNS text
    LANGUAGE plpgsql
    AS $_$
DECLARE
  -- What JavaScript's `trim` drops, as UTF-8 in hex: a SQL_ASCII database knows bytes, not characters.
  spaces CONSTANT text := '(?:0[9a-d]|20|c2a0|e19a80|e2808[0-9a]|e280a[89f]|e2819f|e38080|efbbbf)+';
  hex text;
BEGIN
  url := btrim(url, E' \t\r\n');
  IF octet_length(url) > 8192 THEN PERFORM stafett.refuse('url is limited to 8 KiB'); END IF;
  IF url ~ '[^ -~]' THEN
    hex := regexp_replace(encode(convert_to(url, 'UTF8'), 'hex'), '^' || spaces, '');
    hex := regexp_replace(hex, spaces || '$', '');
    -- A URL parser drops some of these without a word, and the job would go somewhere else.
    IF hex ~ '^(?:..)*(?:[01].|7f|c2[89].)' THEN PERFORM stafett.refuse('url must not hold a control character'); END IF;
    url := convert_from(decode(hex, 'hex'), 'UTF8');
  END IF;
  IF coalesce(url, '') = '' THEN PERFORM stafett.refuse('url is required'); END IF;
  RETURN url;
END $_$;

CREATE FUNCTION stafett.claim_endpoint_jobs(lanes json, token uuid, byte_budget bigint) RETURNS TABLE(request integer, id uuid, due_ms double precision, blocked_ms double precision, attempt_number integer, attempts_spent integer, ordered boolean, message_id text, headers jsonb, body bytea, event_type text, endpoint json)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
#variable_conflict use_column
DECLARE
  leased stafett.claimed[] := stafett.lease_jobs(lanes, token, byte_budget);
BEGIN
  RETURN QUERY
  SELECT l.request, l.id, l.due_ms, l.blocked_ms, l.attempt_number, l.attempts_spent, l.ordered, v.*, (
    SELECT facts FROM stafett.claimed_endpoint(l.endpoint))
  FROM unnest(leased) l LEFT JOIN LATERAL (
    SELECT coalesce(message_id, id::text) COLLATE "default", headers, body, type::text COLLATE "default"
    FROM stafett.events WHERE id = (SELECT event_id FROM stafett.jobs WHERE id = l.id) LIMIT 1
  ) v ON true;
END $$;

CREATE FUNCTION stafett.claim_held(wanted stafett.lane_request, token uuid, byte_budget bigint) RETURNS SETOF stafett.claimed
    LANGUAGE plpgsql
    AS $$
DECLARE
  own record;
  this_lane bigint;
  verdict stafett.claimed;
BEGIN
  IF wanted.endpoint IS NOT NULL THEN
    SELECT number, concurrency, spacing_ms, pulled_until IS NOT NULL AS is_pulled,
      deleted_at IS NULL AND (disabled_reason IS NULL OR wanted.test) AS is_open
    INTO own FROM stafett.endpoints WHERE number = wanted.endpoint;
    IF own.is_open IS NOT TRUE THEN
      -- A transaction that was open when the endpoint was closed can bring it a job long after.
      this_lane := stafett.lane(wanted.queue, wanted.sub_queue, wanted.destination);
      IF EXISTS (SELECT FROM stafett.pending WHERE lane = this_lane AND lease_until IS NULL) THEN
        -- It can do so even after the endpoint's row is gone, where housekeeping would not look.
        IF own.number IS NULL AND NOT EXISTS (SELECT FROM stafett.endpoints WHERE number = wanted.endpoint) THEN
          PERFORM stafett.end_lane(this_lane, 'cancelled', NULL, 1000);
        END IF;
        UPDATE stafett.endpoints SET closing = true WHERE number = (
          SELECT number FROM stafett.endpoints
          WHERE number = own.number AND NOT closing AND num_nonnulls(deleted_at, disabled_reason) > 0 FOR NO KEY UPDATE SKIP LOCKED);
        verdict.blocked_ms := 500;
      END IF;
      RETURN NEXT verdict;
      RETURN;
    END IF;
    IF own.is_pulled <> (wanted.pull IS TRUE) THEN
      -- Or every poll would have a deliverer ask again, for as long as the backlog lasts.
      this_lane := stafett.lane(wanted.queue, wanted.sub_queue, wanted.destination);
      IF EXISTS (SELECT FROM stafett.first_due(this_lane, to_timestamp(wanted.from_ms / 1000))) THEN verdict.blocked_ms := 300000; END IF;
      RETURN NEXT verdict;
      RETURN;
    END IF;
    wanted.concurrency := least(wanted.concurrency, own.concurrency);
    wanted.spacing_ms := greatest(wanted.spacing_ms, own.spacing_ms);
    IF wanted.test THEN wanted.cooldown_ms := NULL; END IF;
  END IF;

  -- A consumer hears of a pause a moment late, and must take nothing that was submitted after it.
  IF EXISTS (SELECT FROM stafett.pauses WHERE queue = wanted.queue COLLATE "default" AND sub_queue IN ('', wanted.sub_queue)) THEN
    verdict.blocked_ms := 100;
    RETURN NEXT verdict;
    RETURN;
  END IF;
  PERFORM stafett.require_read_committed();
  RETURN QUERY SELECT * FROM stafett.claim_limited(wanted, token, byte_budget);
END $$;

CREATE FUNCTION stafett.claim_jobs(lanes json, token uuid, byte_budget bigint) RETURNS TABLE(request integer, id uuid, due_ms double precision, blocked_ms double precision, attempt_number integer, attempts_spent integer, ordered boolean, message_id uuid, url text, method text, headers jsonb, body_type text, handler text, handler_version text, body bytea, notice boolean)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
#variable_conflict use_column
DECLARE
  leased stafett.claimed[] := stafett.lease_jobs(lanes, token, byte_budget);
BEGIN
  RETURN QUERY
  SELECT l.request, l.id, l.due_ms, l.blocked_ms, l.attempt_number, l.attempts_spent, l.ordered, j.*
  FROM unnest(leased) l LEFT JOIN LATERAL (
    SELECT message_id, url, method, headers, body_type, handler, handler_version, body, notice FROM stafett.jobs WHERE id = l.id LIMIT 1
  ) j ON true;
END $$;

CREATE FUNCTION stafett.claim_lanes(requests stafett.lane_request[], token uuid, byte_budget bigint) RETURNS stafett.claimed[]
    LANGUAGE plpgsql
    AS $$
DECLARE
  moment timestamptz := clock_timestamp();
  jobs stafett.claimed[];
BEGIN
  WITH picked AS MATERIALIZED (
    SELECT w.request, w.limit_key, w.lease_until, p.ctid AS address,
      sum(p.size) OVER earlier - p.size < byte_budget
        OR lag(w.request) OVER earlier IS DISTINCT FROM w.request AND p.size <= w.spare_bytes AS fits
    FROM (
      SELECT request, queue || kind AS owner, count, spare_bytes, job, stafett.lane(queue, sub_queue, destination) AS lane,
        stafett.limit_key(queue, destination) AS limit_key, to_timestamp(from_ms / 1000) AS since,
        moment + interval '1 ms' * lease_ms AS lease_until, moment - interval '1 ms' * pending_timeout_ms AS expiry
      FROM unnest(requests) OFFSET 0
    ) w, LATERAL (
      SELECT ctid, size FROM stafett.pending
      WHERE lane = w.lane AND lease_until IS NULL AND run_at >= w.since AND run_at <= moment
        AND queue || kind = w.owner AND (w.expiry IS NULL OR run_at > w.expiry OR attempts_spent + lapses > 0)
        AND coalesce(job_id = w.job, true)
      ORDER BY run_at LIMIT w.count FOR UPDATE SKIP LOCKED
    ) p
    WINDOW earlier AS (ROWS UNBOUNDED PRECEDING)
  ), leased AS (
    UPDATE stafett.pending p SET claim = token, lease_until = picked.lease_until, limit_key = picked.limit_key,
      planned_at = CASE WHEN p.planned_at > moment THEN p.planned_at END
    FROM picked WHERE p.ctid = picked.address AND picked.fits
    -- An early attempt is judged as a repeat of the one before it, so it is never the last.
    RETURNING (picked.request, p.job_id, p.size, p.attempt_number + 1, p.attempts_spent - (p.planned_at IS NOT NULL)::integer,
      p.ordering_key IS NOT NULL, NULL, NULL, NULL)::stafett.claimed AS job
  )
  SELECT ARRAY(SELECT job FROM leased) INTO jobs;

  RETURN jobs || ARRAY(
    SELECT (r.request, NULL, NULL, NULL, NULL, NULL, (
      SELECT date_part('epoch', run_at) * 1000 FROM stafett.pending
      WHERE lane = stafett.lane(r.queue, r.sub_queue, r.destination) AND lease_until IS NULL
        AND run_at >= to_timestamp(r.from_ms / 1000) AND queue || kind = r.queue || r.kind
        AND (r.pending_timeout_ms IS NULL OR attempts_spent + lapses > 0 OR run_at > moment - interval '1 ms' * r.pending_timeout_ms)
      ORDER BY run_at LIMIT 1
    ), NULL, r.endpoint)::stafett.claimed
    FROM unnest(requests) r);
END $$;

CREATE FUNCTION stafett.claim_limited(wanted stafett.lane_request, token uuid, byte_budget bigint) RETURNS SETOF stafett.claimed
    LANGUAGE plpgsql
    AS $$
DECLARE
  this_key bigint := stafett.limit_key(wanted.queue, wanted.destination);
  spacing interval := make_interval(secs => wanted.spacing_ms / 1000);
  asked integer := wanted.count;
  given integer := 0;
  moment timestamptz;
  is_open boolean;
  slot_at timestamptz;
  job stafett.claimed;
  verdict stafett.claimed;
BEGIN
  IF NOT pg_try_advisory_xact_lock(this_key) THEN
    verdict.blocked_ms := 5;
    RETURN NEXT verdict;
    RETURN;
  END IF;
  moment := clock_timestamp();

  is_open := wanted.probe IS TRUE OR wanted.cooldown_ms IS NOT NULL AND EXISTS (
    SELECT FROM stafett.breakers WHERE queue = wanted.queue AND destination = wanted.destination AND num_nonnulls(next_probe_at) = 1);
  IF is_open THEN
    asked := 1;
    wanted.count := 1;
  END IF;
  IF wanted.concurrency IS NOT NULL AND wanted.count > 0 THEN
    wanted.count := greatest(0, least(wanted.count,
      wanted.concurrency - (SELECT count(*) FROM stafett.pending WHERE limit_key = this_key AND lease_until > moment)));
  END IF;
  IF spacing IS NOT NULL THEN
    -- Up to 50 ms of unused allowance is kept, which makes up for late timers without allowing a burst.
    slot_at := greatest((SELECT last_at + spacing FROM stafett.rates WHERE limit_key = this_key), moment - interval '50 ms');
    wanted.count := greatest(0, least(wanted.count, floor(date_part('epoch', moment - slot_at) * 1000 / wanted.spacing_ms) + 1));
  END IF;

  IF wanted.count > 0 THEN
    FOR job IN
      SELECT * FROM unnest(stafett.claim_lanes(ARRAY[wanted], token, byte_budget)) WHERE NOT is_open
      UNION ALL SELECT * FROM stafett.claim_probe(wanted, token, byte_budget) WHERE is_open
    LOOP
      IF job.id IS NOT NULL THEN given := given + 1; END IF;
      RETURN NEXT job;
    END LOOP;
  END IF;

  IF given > 0 AND spacing IS NOT NULL THEN
    slot_at := slot_at + spacing * given;
    INSERT INTO stafett.rates VALUES (this_key, slot_at - spacing, slot_at)
    ON CONFLICT (limit_key) DO UPDATE SET last_at = excluded.last_at, needed_until = excluded.needed_until;
  END IF;

  IF given = wanted.count AND given < asked THEN
    -- Nothing announces a slot that another deliverer frees, so look again before long.
    verdict.blocked_ms := CASE WHEN slot_at > moment THEN least(date_part('epoch', slot_at - moment) * 1000, 5000) ELSE 200 END;
    RETURN NEXT verdict;
  END IF;
END $$;

CREATE FUNCTION stafett.claim_probe(wanted stafett.lane_request, token uuid, byte_budget bigint) RETURNS SETOF stafett.claimed
    LANGUAGE plpgsql
    AS $$
DECLARE
  most_types CONSTANT integer := 100;
  most_examined CONSTANT integer := 1000;
  moment timestamptz := clock_timestamp();
  this_lane bigint := stafett.lane(wanted.queue, wanted.sub_queue, wanted.destination);
  since timestamptz := to_timestamp(wanted.from_ms / 1000);
  cooldown interval := make_interval(secs => wanted.cooldown_ms / 1000);
  is_endpoint boolean := wanted.kind = 'endpoints';
  before stafett.breakers;
  breaker stafett.breakers;
  tried text[];
  pick record;
  older record;
  is_timed boolean := false;
  has_more boolean := false;
  probe_at timestamptz;
  job stafett.claimed;
  verdict stafett.claimed;
BEGIN
  SELECT date_part('epoch', run_at) * 1000 INTO verdict.due_ms FROM stafett.first_due(this_lane, since);
  IF (verdict.due_ms <= date_part('epoch', moment) * 1000) IS NOT TRUE THEN
    RETURN NEXT verdict;
    RETURN;
  END IF;
  SELECT * INTO before FROM stafett.breakers
  WHERE queue = wanted.queue AND destination = wanted.destination AND num_nonnulls(next_probe_at) = 1 FOR UPDATE SKIP LOCKED;
  IF NOT FOUND AND wanted.probe IS NOT TRUE THEN
    verdict.blocked_ms := 20;
    RETURN NEXT verdict;
    RETURN;
  END IF;
  breaker := before;
  IF NOT FOUND THEN
    SELECT moment, '{}', '-infinity' INTO breaker.next_probe_at, breaker.probed_types, breaker.examined_until;
  END IF;
  -- It may have been set under a longer cooldown than the present one.
  breaker.next_probe_at := least(breaker.next_probe_at, moment + cooldown);
  probe_at := breaker.next_probe_at;

  SELECT job_id, run_at, NULL::text AS type INTO pick FROM stafett.pending
  WHERE job_id = ANY (breaker.next_jobs) AND lane + 0 = this_lane AND claim IS NULL AND run_at <= moment LIMIT 1;
  IF NOT FOUND THEN
    IF is_endpoint THEN
      tried := (SELECT failed_types FROM stafett.endpoints WHERE number = wanted.endpoint) || breaker.probed_types;
    END IF;
    SELECT job_id, run_at, type INTO pick FROM (
      SELECT job_id, run_at, CASE WHEN is_endpoint THEN stafett.event_type_of(job_id) END AS type FROM (
        SELECT job_id, run_at, error_type FROM stafett.pending
        WHERE lane = this_lane AND lease_until IS NULL AND run_at BETWEEN since AND moment
        ORDER BY run_at DESC LIMIT most_examined
      ) due WHERE error_type IS NULL LIMIT 100
    ) newest ORDER BY type = ANY (tried), array_position(breaker.probed_types, type) NULLS FIRST, run_at DESC LIMIT 1;
    -- A receiver that refuses only some payloads is soon found out, and one that is down gets a few more requests.
    IF FOUND AND is_endpoint THEN
      probe_at := least(probe_at, probe_at - cooldown + make_interval(secs => 2 ^ least(breaker.probes, 30)));
    END IF;

    is_timed := true;
    IF is_endpoint AND cardinality(breaker.probed_types) < most_types THEN
      is_timed := coalesce(pick.type = ANY (tried), true);
      -- The rest of the backlog is searched for such a type once, a part in each call.
      FOR older IN
        SELECT job_id, run_at, CASE WHEN error_type IS NULL THEN stafett.event_type_of(job_id) END AS type,
          row_number() OVER (ROWS CURRENT ROW) AS place
        FROM (
          SELECT job_id, run_at, error_type FROM stafett.pending
          WHERE is_timed AND lane = this_lane AND lease_until IS NULL AND run_at BETWEEN since AND moment
            AND run_at > breaker.examined_until
          ORDER BY run_at LIMIT most_examined
        ) due
      LOOP
        IF older.type <> ALL (tried) AND older.type IS NOT NULL THEN
          SELECT older.job_id, older.run_at, older.type INTO pick;
          is_timed := false;
          EXIT;
        END IF;
        breaker.examined_until := older.run_at;
        has_more := older.place = most_examined;
      END LOOP;
    END IF;
  END IF;

  IF NOT is_timed OR probe_at <= moment THEN
    -- The lane must not go on from the probe, past the older jobs.
    verdict.due_ms := wanted.from_ms + 1;
    verdict.endpoint := wanted.endpoint;
    wanted.job := pick.job_id;
    wanted.from_ms := coalesce(date_part('epoch', pick.run_at) * 1000 - 1, wanted.from_ms);
    FOR job IN SELECT * FROM unnest(stafett.claim_lanes(ARRAY[wanted], token, byte_budget)) WHERE id IS NOT NULL LOOP
      RETURN NEXT job;
      breaker.next_jobs := array_remove(breaker.next_jobs, job.id);
      IF pick.type IS NOT NULL THEN
        breaker.probed_types := array_remove(breaker.probed_types, pick.type) || pick.type;
        breaker.probed_types := breaker.probed_types[cardinality(breaker.probed_types) - most_types + 1:];
      END IF;
      IF is_timed THEN
        breaker.probes := breaker.probes + 1;
        breaker.next_probe_at := moment + cooldown;
      END IF;
    END LOOP;
    has_more := true;
  END IF;
  IF before.queue IS NOT NULL AND breaker IS DISTINCT FROM before THEN
    UPDATE stafett.breakers SET next_probe_at = breaker.next_probe_at, probes = breaker.probes,
      probed_types = breaker.probed_types, examined_until = breaker.examined_until, next_jobs = breaker.next_jobs
    WHERE queue = wanted.queue AND destination = wanted.destination;
  END IF;

  -- Nothing announces a breaker that another deliverer closes, so look again before long. A change to an endpoint is announced.
  verdict.blocked_ms := CASE WHEN has_more THEN 20
    ELSE least(date_part('epoch', probe_at - moment) * 1000, CASE WHEN is_endpoint THEN 60000 ELSE 5000 END) END;
  RETURN NEXT verdict;
END $$;

CREATE FUNCTION stafett.claimed_endpoint(claimed bigint) RETURNS TABLE(facts json)
    LANGUAGE sql STABLE ROWS 1
    AS $$
  SELECT json_build_object('number', number::text, 'masterKeyId', master_key_id, 'sealed', encode(sealed, 'base64'),
    'names', json_build_object('tenant', (SELECT t.id FROM stafett.tenants t WHERE t.number = endpoints.tenant), 'endpoint', endpoints.id),
    'resets', resets, 'typicalMs', typical_ms, 'limited', num_nonnulls(concurrency, spacing_ms) > 0, 'overlaps', previous_expires_at > now())
  FROM stafett.endpoints WHERE number = claimed AND num_nulls(deleted_at) = 1
$$;

CREATE FUNCTION stafett.close_endpoint(endpoint bigint, batch integer) RETURNS integer
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  deleted boolean;
  own_destination text COLLATE "C";
  ended integer := 0;
  unfinished boolean := false;
  l record;
BEGIN
  -- The lock keeps it from being enabled meanwhile.
  SELECT deleted_at IS NOT NULL, stafett.endpoint_destination(tenant, number, false) INTO deleted, own_destination
  FROM stafett.endpoints
  WHERE number = endpoint AND (deleted_at IS NOT NULL OR disabled_reason IS NOT NULL) FOR NO KEY UPDATE;
  IF NOT FOUND THEN RETURN 0; END IF;
  -- It no longer catches up, or enabling it would send these events by itself.
  IF EXISTS (SELECT FROM stafett.catching_up WHERE destination = own_destination) THEN
    DELETE FROM stafett.rechecks WHERE destination = own_destination;
    DELETE FROM stafett.replays WHERE destination = own_destination;
    PERFORM stafett.resume_ordering(ARRAY[endpoint]);
  END IF;
  FOR l IN SELECT * FROM stafett.endpoint_lanes(endpoint) WHERE deleted OR NOT test LOOP
    ended := ended + stafett.end_lane(l.lane, CASE WHEN deleted THEN 'cancelled' ELSE 'dead' END,
      CASE WHEN NOT deleted THEN 'endpoint disabled' END, batch - ended);
    unfinished := unfinished OR EXISTS (SELECT FROM stafett.waiting WHERE lane = l.lane)
      OR EXISTS (SELECT FROM stafett.pending WHERE lane = l.lane AND lease_until IS NULL)
      OR EXISTS (SELECT FROM stafett.pending WHERE limit_key = stafett.limit_key(l.queue, l.destination) AND lease_until IS NOT NULL);
  END LOOP;
  UPDATE stafett.endpoints SET closing = unfinished WHERE number = endpoint AND closing <> unfinished;
  RETURN ended;
END $$;

CREATE FUNCTION stafett.count_failures() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  -- It fires for every batch of results, and most have no failure.
  IF NOT EXISTS (SELECT FROM changed) THEN RETURN NULL; END IF;
  INSERT INTO stafett.lane_changes (queue, sub_queue, destination, failed_attempts, duration_ms, error_type)
  SELECT j.queue, j.sub_queue, j.destination, count(*), sum(a.duration_ms), mode() WITHIN GROUP (ORDER BY a.error_type)
  FROM changed a, LATERAL (SELECT queue, sub_queue, destination FROM stafett.jobs WHERE id = a.job_id LIMIT 1) j
  WHERE a.outcome IN ('retryable', 'permanent')
  GROUP BY 1, 2, 3;
  RETURN NULL;
END $$;

CREATE FUNCTION stafett.count_jobs() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO stafett.lane_changes (queue, sub_queue, destination, stored)
  SELECT queue, sub_queue, destination, -count(*) FROM changed GROUP BY 1, 2, 3;
  RETURN NULL;
END $$;

CREATE FUNCTION stafett.count_missed(this_endpoint bigint, most integer) RETURNS integer
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
  RETURN (SELECT count(*) FROM (
    SELECT FROM stafett.endpoints e, (
      SELECT event_id, disabled FROM stafett.misses WHERE endpoint = this_endpoint
      UNION ALL
      SELECT (SELECT event_id FROM stafett.jobs WHERE id = o.job_id), false
      FROM stafett.endpoint_lanes(this_endpoint) l, unnest('{dead,cancelled}'::text[]) s (name),
        LATERAL (SELECT job_id FROM stafett.outcomes WHERE lane = l.lane AND state = s.name COLLATE "C" OFFSET 0) o
      WHERE NOT l.test
    ) candidate, LATERAL (SELECT id, created_at, type, channels, test FROM stafett.events WHERE id = event_id LIMIT 1) v
    WHERE e.number = this_endpoint AND NOT v.test AND stafett.is_subscribed(e.patterns, e.channels, v.type, v.channels)
      AND (disabled OR stafett.is_replayable(v.id, v.created_at, e.number, e.created_at, false))
    LIMIT most) missed);
END $$;

CREATE FUNCTION stafett.count_outcomes() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
  sign integer := TG_ARGV[0];
BEGIN
  INSERT INTO stafett.lane_changes (queue, sub_queue, destination, succeeded, dead, cancelled, skipped, duration_ms, latency_ms)
  SELECT queue, sub_queue, destination,
    sign * count(*) FILTER (WHERE state = 'succeeded'),
    sign * count(*) FILTER (WHERE state = 'dead'),
    sign * count(*) FILTER (WHERE state IN ('cancelled', 'skipped')),
    sign * count(*) FILTER (WHERE state = 'skipped'),
    coalesce(sum(success_duration_ms) FILTER (WHERE sign > 0), 0),
    coalesce(1000 * sum(date_part('epoch', finished_at - first_due_at)) FILTER (WHERE sign > 0 AND state = 'succeeded'), 0)
  FROM changed GROUP BY 1, 2, 3;
  RETURN NULL;
END $$;

CREATE FUNCTION stafett.count_replay(this_endpoint bigint, low uuid, high uuid, type_pattern text, everything boolean) RETURNS integer
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
DECLARE
  e stafett.endpoints;
  sure_from uuid;
  lanes bigint[] := ARRAY(SELECT lane FROM stafett.endpoint_lanes(this_endpoint) WHERE NOT test);
BEGIN
  SELECT * INTO e FROM stafett.endpoints WHERE number = this_endpoint;
  PERFORM FROM stafett.events WHERE tenant = e.tenant AND (tenant, id) >= (e.tenant, low) AND id < high
  ORDER BY tenant, id OFFSET 5000 LIMIT 1;
  IF NOT FOUND THEN RETURN NULL; END IF;
  sure_from := CASE WHEN type_pattern <> '%' THEN high
    ELSE greatest(low, stafett.id_floor(coalesce(e.chosen_at, e.created_at) + interval '1 ms')) END;

  IF everything THEN
    RETURN (
      SELECT count(*) FROM stafett.events v
      WHERE tenant = e.tenant AND id >= low AND id < high AND stafett.is_for(v, e, type_pattern)
    ) - (
      SELECT count(*) FROM (
        SELECT job_id FROM stafett.pending WHERE lane = ANY (lanes) AND lease_until IS NULL
        UNION ALL SELECT job_id FROM stafett.pending WHERE lane + 0 = ANY (lanes) AND lease_until IS NOT NULL
        UNION ALL SELECT job_id FROM stafett.waiting WHERE lane = ANY (lanes) OFFSET 0
      ) unfinished WHERE job_id >= low AND job_id < high AND (job_id >= sure_from OR (
        SELECT stafett.is_for(v, e, type_pattern) FROM stafett.events v WHERE id = (SELECT event_id FROM stafett.jobs WHERE id = job_id))));
  END IF;

  low := greatest(low, stafett.id_floor(e.created_at));
  RETURN (
    SELECT count(*) FROM stafett.misses WHERE endpoint = this_endpoint AND event_id >= low AND event_id < high
      AND (event_id >= sure_from OR (SELECT stafett.is_for(v, e, type_pattern) FROM stafett.events v WHERE id = event_id))
  ) + (
    SELECT coalesce(sum(failed), 0) FROM unnest(lanes) l (lane), unnest('{dead,cancelled}'::text[]) s (name), LATERAL (
      SELECT count(*) AS failed FROM stafett.outcomes o
      WHERE o.lane = l.lane AND state = s.name COLLATE "C" AND job_id >= low AND job_id < high
        AND NOT EXISTS (SELECT FROM stafett.attempts a WHERE a.job_id = o.job_id AND outcome = 'success' AND a.job_id >= low AND a.job_id < high)
        AND (job_id >= sure_from OR (
          SELECT stafett.is_for(v, e, type_pattern) FROM stafett.events v WHERE id = (SELECT event_id FROM stafett.jobs WHERE id = job_id)))
    ) counted);
END $$;

CREATE FUNCTION stafett.delete_endpoints(numbers bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  -- In the order in which deliverers lock them.
  PERFORM FROM stafett.endpoints WHERE number = ANY (numbers) ORDER BY number FOR NO KEY UPDATE;
  UPDATE stafett.endpoints SET deleted_at = now(), closing = true, sealed = NULL, master_key_id = NULL, masked = '{}',
    metadata = '{}', description = NULL
  WHERE number = ANY (numbers) AND deleted_at IS NULL;
  DELETE FROM stafett.kept_answers WHERE endpoint = ANY (numbers);
END $$;

CREATE FUNCTION stafett.delete_events(ids uuid[]) RETURNS integer
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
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

CREATE FUNCTION stafett.delete_finished(ids uuid[], only_state text DEFAULT NULL::text) RETURNS SETOF uuid
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  -- In the order of their ids, so that two operations on the same jobs take turns and do not deadlock.
  ids := ARRAY(SELECT job_id FROM stafett.outcomes WHERE job_id = ANY (ids) AND coalesce(state = only_state, true)
    ORDER BY job_id FOR UPDATE);
  WITH gone AS (DELETE FROM stafett.jobs WHERE id = ANY (ids) RETURNING id, event_id, endpoint),
  outlived AS MATERIALIZED (
    SELECT *, stafett.is_settled(id) AS is_done FROM gone WHERE event_id IS NOT NULL AND (SELECT true FROM stafett.events WHERE id = event_id)
  ), missed AS (
    INSERT INTO stafett.misses SELECT endpoint, event_id, false FROM outlived WHERE NOT is_done ON CONFLICT DO NOTHING
  )
  INSERT INTO stafett.deleted_successes SELECT event_id, id FROM outlived WHERE is_done ON CONFLICT DO NOTHING;
  DELETE FROM stafett.outcomes WHERE job_id = ANY (ids);
  DELETE FROM stafett.attempts WHERE job_id = ANY (ids);
  RETURN QUERY SELECT unnest(ids);
END $$;

CREATE FUNCTION stafett.destination_of(url text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
DECLARE
  -- Plain string functions: a pattern with capturing groups costs more than the rest of `enqueue`.
  scheme text := lower(split_part(url, '://', 1) COLLATE "C");
  authority text := split_part(split_part(translate(substr(url, length(scheme) + 4), E'?#\\', '///'), '/', 1), '@', -1);
  host text := CASE WHEN authority LIKE '[%' THEN split_part(authority, ']', 1) || ']' ELSE split_part(authority, ':', 1) END;
  port text := substr(authority, length(host) + 2);
BEGIN
  IF scheme NOT IN ('http', 'https') OR length(host) > 255
    OR authority !~ '^(?:\[[0-9A-Fa-f:.]+\]|[^][\x01-\x20\x7f:<>^|%]+)(?::[0-9]{0,5})?$' THEN
    RETURN NULL;
  END IF;
  IF nullif(port, '')::integer > 65535 THEN RETURN NULL; END IF;
  IF host LIKE '[%' THEN
    host := stafett.ipv6_host(host);
  ELSE
    host := CASE WHEN host ~ '[^!-~]' THEN stafett.unicode_host(host) ELSE lower(host COLLATE "C") END;
    -- Punycode can be many times as long, and a destination must fit in an index entry.
    IF length(host) > 255 THEN RETURN NULL; END IF;
    -- A URL parser reads a host that ends in a number as IPv4, also in octal, in hex or with parts left out.
    IF host ~ '(?:^|\.)(?:[0-9]+|0x[0-9a-f]*)\.?$'
      AND host || '.' !~ '^(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\.){4}$' THEN
      RETURN NULL;
    END IF;
  END IF;
  RETURN scheme || '://' || host
    || coalesce(':' || nullif(nullif(port, '')::integer, CASE scheme WHEN 'http' THEN 80 ELSE 443 END), '');
END $_$;

CREATE FUNCTION stafett.disable_endpoint(endpoint bigint, reason text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
  disabled record;
BEGIN
  UPDATE stafett.endpoints e SET disabled_reason = reason, closing = true, disabled_at = now()
  FROM stafett.tenants t WHERE e.number = endpoint AND e.disabled_reason IS NULL AND num_nulls(e.deleted_at) = 1 AND t.number = e.tenant
  RETURNING t.queue, t.id AS tenant_id, e.id INTO disabled;
  IF NOT FOUND THEN RETURN false; END IF;
  PERFORM stafett.add_notices(disabled.queue, 'endpoint.disabled',
    ARRAY[json_build_object('tenant', disabled.tenant_id, 'endpoint', disabled.id, 'reason', reason)]);
  RETURN true;
END $$;

CREATE FUNCTION stafett.due_jobs(queue text DEFAULT NULL::text, kind text DEFAULT NULL::text) RETURNS bigint
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  RETURN (
    WITH unpaused AS MATERIALIZED (
      SELECT c.queue, c.sub_queue FROM stafett.sub_queue_counts c
      WHERE c.unfinished > 0 AND (due_jobs.queue IS NULL OR due_jobs.queue IN (c.queue, c.queue || '.' || c.sub_queue))
        AND (c.queue, '') NOT IN (SELECT s.queue, s.sub_queue FROM stafett.pauses s)
        AND (c.queue, c.sub_queue) NOT IN (SELECT s.queue, s.sub_queue FROM stafett.pauses s)
    ), due AS (
      SELECT folded.* FROM unpaused u, LATERAL (
        SELECT l.lane, l.destination FROM stafett.lanes l WHERE l.queue = u.queue AND l.sub_queue = u.sub_queue AND l.due_at <= now() OFFSET 0
      ) folded
      UNION
      SELECT stafett.lane(d.queue, d.sub_queue, d.destination), d.destination FROM stafett.unfolded_changes d
      WHERE d.due_at <= now() AND ((d.queue, d.sub_queue) IN (SELECT * FROM unpaused)) IS TRUE
    )
    SELECT count(*) FROM (
      SELECT unclaimed.kind FROM (
        SELECT lane FROM due WHERE (SELECT number FROM stafett.pull_endpoint_of(due.destination)) IS NULL OFFSET 0
      ) due, LATERAL (
        SELECT p.kind FROM stafett.pending p WHERE p.lane = due.lane AND p.lease_until IS NULL AND p.run_at <= now() OFFSET 0
      ) unclaimed
      UNION ALL
      SELECT p.kind FROM stafett.pending p
      WHERE p.lease_until IS NOT NULL AND p.run_at <= now() AND (SELECT number FROM stafett.pull_endpoint_of(p.destination)) IS NULL
        AND (due_jobs.queue IS NULL OR due_jobs.queue IN (p.queue, p.queue || '.' || p.sub_queue))
    ) jobs
    WHERE due_jobs.kind IS NULL OR due_jobs.kind = CASE jobs.kind WHEN 'workers' THEN 'workers' ELSE 'http' END);
END $$;

CREATE FUNCTION stafett.due_lane(lane bigint, since timestamp with time zone) RETURNS TABLE(run_at timestamp with time zone, due json)
    LANGUAGE sql STABLE ROWS 1
    AS $$
  SELECT p.run_at, json_build_array(p.queue, p.sub_queue, p.destination, date_part('epoch', p.run_at) * 1000,
    CASE WHEN p.kind = 'endpoints' THEN (
      SELECT json_build_object('number', j.endpoint::text, 'tenant', j.tenant::text, 'test', j.test)
      FROM stafett.jobs j WHERE j.id = p.job_id) END)
  FROM stafett.pending p
  WHERE p.lane = due_lane.lane AND p.lease_until IS NULL AND p.run_at >= since ORDER BY p.run_at LIMIT 1
$$;

CREATE FUNCTION stafett.due_sub_queues(horizon_ms double precision) RETURNS TABLE(queue text, sub_queue text)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
#variable_conflict use_column
BEGIN
  RETURN QUERY
  WITH RECURSIVE heads AS (
    (SELECT queue, sub_queue, due_at FROM stafett.lanes ORDER BY queue, sub_queue, due_at LIMIT 1)
    UNION ALL
    SELECT later.* FROM heads, LATERAL (
      SELECT queue, sub_queue, due_at FROM stafett.lanes WHERE (queue, sub_queue) > (heads.queue, heads.sub_queue)
      ORDER BY queue, sub_queue, due_at LIMIT 1
    ) later
  )
  SELECT queue, sub_queue FROM heads WHERE due_at <= now() + make_interval(secs => horizon_ms / 1000);
END $$;

CREATE FUNCTION stafett.earlier_job(queue text, idempotency_key text, sub_queue text, destination text, url text, method text, body bytea, OUT id uuid, OUT same boolean) RETURNS record
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_variable
BEGIN
  SELECT j.id, j.sub_queue = sub_queue AND j.destination = destination AND j.method IS NOT DISTINCT FROM method
    AND stafett.url_rest(j.url) IS NOT DISTINCT FROM stafett.url_rest(url) AND j.body = body
  INTO id, same FROM stafett.jobs j WHERE j.queue = queue AND j.idempotency_key = idempotency_key;
  IF NOT FOUND THEN
    RAISE serialization_failure USING MESSAGE = 'the job with this idempotency_key was just deleted; try again';
  END IF;
  -- The job may be visible before a synchronous standby has it. Locking a row makes this commit wait for the standby too.
  PERFORM FROM stafett.schema_migrations WHERE version = 1 FOR KEY SHARE;
END $$;

CREATE FUNCTION stafett.end_lane(this_lane bigint, new_state text, reason text, batch integer) RETURNS integer
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  ids uuid[] := ARRAY(
    (SELECT job_id FROM stafett.waiting WHERE lane = this_lane LIMIT batch)
    UNION ALL
    (SELECT job_id FROM stafett.pending WHERE lane = this_lane AND lease_until IS NULL ORDER BY run_at LIMIT batch)
    LIMIT batch);
BEGIN
  IF ids = '{}' THEN RETURN 0; END IF;
  RETURN (SELECT count(*) FROM stafett.finish_unclaimed(ids, new_state, reason));
END $$;

CREATE FUNCTION stafett.end_orphans(batch integer) RETURNS integer
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  orphans record;
  ids uuid[];
  ended integer := 0;
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtextextended('stafett orphans', 0)) THEN RETURN 0; END IF;
  FOR orphans IN
    WITH served AS (
      -- Workers ask for a queue by name, and a removed queue loses its name to a sub-queue that is called the same.
      SELECT (queue || ' ' || kind) COLLATE "C" AS key FROM stafett.queue_routes WHERE kind <> 'workers' OR name = queue
      UNION
      SELECT ''
    ), gaps AS (
      SELECT key AS low, lead(key, 1, E'\x7f') OVER (ORDER BY key) AS high FROM served
    )
    -- Looks only between the keys that are served: one index probe for each queue, and no healthy job is read.
    SELECT p.queue, p.kind, array_agg(p.job_id) AS ids, array_agg(DISTINCT p.ordering_key) AS ordering_keys,
      CASE WHEN EXISTS (SELECT FROM stafett.queue_routes r WHERE r.queue = p.queue AND r.kind <> p.kind)
        THEN 'queue changed kind' ELSE 'queue removed' END AS reason
    FROM (
      SELECT stray.* FROM gaps, LATERAL (
        SELECT job_id, queue, kind, ordering_key FROM stafett.pending
        WHERE lease_until IS NULL AND kind <> ''
          AND (queue || ' ' || kind) COLLATE "C" > low AND (queue || ' ' || kind) COLLATE "C" < high
        ORDER BY (queue || ' ' || kind) COLLATE "C" LIMIT batch
      ) stray LIMIT batch
    ) p GROUP BY p.queue, p.kind
  LOOP
    -- Those that wait behind them go too, and first, so that none is left to surface one at a time.
    ids := ARRAY(
      SELECT job_id FROM stafett.waiting
      WHERE queue = orphans.queue AND ordering_key = ANY (orphans.ordering_keys) AND kind = orphans.kind LIMIT batch
    ) || orphans.ids;
    ended := ended + (SELECT count(*) FROM stafett.finish_unclaimed(ids[:batch - ended], 'dead', orphans.reason));
  END LOOP;
  RETURN ended;
END $$;

CREATE FUNCTION stafett.end_unpulled(queue text, disable_after interval, batch integer) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  idle record;
  ended integer := 0;
BEGIN
  FOR idle IN
    SELECT number, temporary FROM stafett.endpoints e
    WHERE pull_token_hash IS NOT NULL AND deleted_at IS NULL
      AND CASE WHEN temporary THEN pulled_until < now() - interval '1 hour'
        ELSE disabled_reason IS NULL AND pulled_until < now() - disable_after END
      AND (SELECT t.queue FROM stafett.tenants t WHERE t.number = e.tenant) = end_unpulled.queue
    LIMIT batch FOR NO KEY UPDATE SKIP LOCKED
  LOOP
    IF idle.temporary THEN PERFORM stafett.delete_endpoints(ARRAY[idle.number]);
    ELSE PERFORM stafett.disable_endpoint(idle.number, 'not_pulled');
    END IF;
    ended := ended + 1;
  END LOOP;
  PERFORM stafett.end_lane(lane, 'dead', 'endpoint disabled', 1000) FROM (
    SELECT l.lane FROM stafett.endpoints e, LATERAL (SELECT * FROM stafett.endpoint_lanes(e.number) OFFSET 0) l
    WHERE pull_token_hash IS NOT NULL AND deleted_at IS NULL AND disabled_reason IS NOT NULL AND l.test AND l.queue = end_unpulled.queue
      AND (SELECT run_at FROM stafett.first_due(l.lane, '-infinity')) < now() - disable_after
    LIMIT batch) stale;
  RETURN ended = batch;
END $$;

CREATE FUNCTION stafett.endpoint_destination(tenant bigint, endpoint bigint, test boolean) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (((('endpoint:'::text || (tenant)::text) || '/'::text) || (endpoint)::text) || CASE WHEN test THEN '/test'::text ELSE ''::text END);

CREATE FUNCTION stafett.endpoint_has_jobs(endpoint bigint) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  RETURN EXISTS (
    SELECT FROM stafett.endpoint_lanes(endpoint) l, LATERAL (
      SELECT FROM stafett.outcomes WHERE lane = l.lane
      UNION ALL SELECT FROM stafett.waiting WHERE lane = l.lane
      UNION ALL SELECT FROM stafett.pending WHERE lane = l.lane AND lease_until IS NULL
      UNION ALL SELECT FROM stafett.pending WHERE limit_key = stafett.limit_key(l.queue, l.destination) AND lease_until IS NOT NULL
      LIMIT 1) job);
END $$;

CREATE FUNCTION stafett.endpoint_lanes(endpoint bigint) RETURNS TABLE(lane bigint, queue text, sub_queue text, destination text, test boolean)
    LANGUAGE sql STABLE ROWS 2
    AS $$
  SELECT stafett.lane(t.queue, s.name, d.destination), t.queue, s.name, d.destination, tests.test
  FROM stafett.endpoints e JOIN stafett.tenants t ON t.number = e.tenant, unnest(t.sub_queues) s (name),
    (VALUES (false), (true)) tests (test),
    LATERAL (SELECT stafett.endpoint_destination(e.tenant, e.number, tests.test) AS destination) d
  WHERE e.number = endpoint
$$;

CREATE FUNCTION stafett.endpoint_of(destination text) RETURNS TABLE(number bigint, test boolean)
    LANGUAGE sql STABLE ROWS 1
    AS $$
  SELECT number, own <> destination COLLATE "C" FROM (
    SELECT tenant, number, stafett.endpoint_destination(tenant, number, false) COLLATE "C" AS own FROM stafett.endpoints
    WHERE stafett.endpoint_destination(tenant, number, false) COLLATE "C" <= destination ORDER BY 3 DESC LIMIT 1
  ) nearest WHERE destination COLLATE "C" IN (own, stafett.endpoint_destination(tenant, number, true))
$$;

CREATE FUNCTION stafett.endpoint_ordering_key(endpoint bigint, ordering_key text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (((endpoint)::text || ':'::text) || ordering_key);

CREATE FUNCTION stafett.enqueue(url text DEFAULT NULL::text, payload json DEFAULT NULL::json, headers jsonb DEFAULT NULL::jsonb, queue text DEFAULT 'default'::text, run_at timestamp with time zone DEFAULT NULL::timestamp with time zone, idempotency_key text DEFAULT NULL::text, options jsonb DEFAULT NULL::jsonb) RETURNS text
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
#variable_conflict use_column
DECLARE
  moment timestamptz := clock_timestamp();
  body bytea := convert_to(payload::text, 'UTF8');
  body_type text;
  method text;
  destination text;
  extra jsonb;
  lower_headers jsonb;
  route record;
  job uuid;
  earlier record;
BEGIN
  SELECT r.queue, r.sub_queue, r.kind, r.max_payload_size, r.refusal INTO route
  FROM stafett.queue_routes r WHERE r.name = coalesce(enqueue.queue, 'default');
  IF NOT FOUND OR route.refusal IS NOT NULL THEN
    IF FOUND THEN PERFORM stafett.refuse(route.refusal); END IF;
    RAISE undefined_object USING MESSAGE = format('stafett.enqueue: there is no queue %s', to_json(queue)) || coalesce(
      '; use ' || (SELECT string_agg(r.name, ' or ' ORDER BY r.name) FROM stafett.queue_routes r WHERE r.queue = enqueue.queue), '');
  END IF;

  destination := CASE WHEN route.kind = 'url' THEN stafett.plain_destination(url) WHEN url IS NULL THEN '' END;
  IF destination IS NULL THEN
    IF route.kind <> 'url' THEN
      PERFORM stafett.refuse(format('queue %s has its own destination, so a job takes no url or method', route.queue));
    END IF;
    url := stafett.checked_url(url);
    destination := stafett.destination_of(url);
    IF destination IS NULL THEN
      PERFORM stafett.refuse('url must be an absolute http or https URL, with a host such as example.com, '
        'xn--bcher-kva.example, 192.0.2.1 or [2001:db8::1]');
    END IF;
  END IF;

  IF num_nonnulls(options, headers, run_at, idempotency_key) > 0 THEN
    IF options <> 'null' THEN
      extra := stafett.checked_options(options);
      method := upper((extra ->> 'method') COLLATE "C");
      body_type := CASE WHEN extra ? 'body' THEN 'text' WHEN extra ? 'body_base64' THEN 'bytes' END;
      body := coalesce(body, convert_to(extra ->> 'body', 'UTF8'), stafett.checked_base64(extra ->> 'body_base64'));
      IF route.kind <> 'url' AND method IS NOT NULL THEN
        PERFORM stafett.refuse(format('queue %s has its own destination, so a job takes no url or method', route.queue));
      ELSIF method NOT IN ('POST', 'PUT', 'PATCH', 'DELETE', 'GET') THEN
        PERFORM stafett.refuse('method must be POST, PUT, PATCH, DELETE or GET');
      ELSIF num_nonnulls(payload, extra -> 'body', extra -> 'body_base64') > 1 THEN
        PERFORM stafett.refuse('give at most one of payload, body and body_base64');
      ELSIF method = 'GET' AND body IS NOT NULL THEN
        PERFORM stafett.refuse('a GET has no body');
      ELSIF route.kind = 'workers' AND body_type IS NOT NULL THEN
        PERFORM stafett.refuse('a job for workers takes a payload, not a body');
      ELSIF route.kind = 'workers' AND extra ? 'destination_key' THEN
        PERFORM stafett.refuse('a job for workers takes no destination_key');
      ELSIF route.kind <> 'workers' AND extra ?| '{handler,handler_version}' THEN
        PERFORM stafett.refuse('only a job for workers takes a handler or handler_version');
      ELSIF run_at IS NOT NULL AND extra ? 'delay_seconds' THEN
        PERFORM stafett.refuse('give run_at or delay_seconds, not both');
      END IF;
      destination := concat_ws('#', destination, extra ->> 'destination_key');
      run_at := coalesce(run_at, moment + make_interval(secs => (extra -> 'delay_seconds')::float8));
    END IF;

    IF NOT isfinite(run_at) OR run_at > now() + interval '100 years' AND extra -> 'delay_seconds' IS NULL THEN
      PERFORM stafett.refuse('run_at must be a time within 100 years');
    ELSIF octet_length(idempotency_key) NOT BETWEEN 1 AND 255 THEN
      PERFORM stafett.refuse('idempotency_key must have 1 to 255 bytes');
    ELSIF getdatabaseencoding() = 'SQL_ASCII' THEN
      -- Such a database stores any bytes, and then fails every query that returns them as UTF-8. This raises now.
      PERFORM convert_to(concat_ws(' ', headers, idempotency_key, extra), 'UTF8');
    END IF;

    IF headers IS NOT NULL THEN
      -- Names keep their spelling, for preserve_header_case. Workers get lower case.
      lower_headers := stafett.checked_headers(nullif(headers, 'null'));
      IF route.kind = 'workers' OR lower_headers IS NULL THEN headers := lower_headers; END IF;
    END IF;
  END IF;

  IF octet_length(body) > route.max_payload_size THEN
    PERFORM stafett.refuse(format('the body has %s bytes, and queue %s takes %s', octet_length(body), route.queue, route.max_payload_size));
  END IF;

  job := stafett.insert_job(stafett.new_job(route.queue, route.sub_queue, route.kind, destination,
    coalesce(octet_length(body), 0), coalesce(body, ''), coalesce(body_type, CASE WHEN body IS NULL THEN 'none' ELSE 'json' END),
    url, CASE WHEN url IS NOT NULL THEN coalesce(method, 'POST') END, headers,
    idempotency_key => idempotency_key, ordering_key => extra ->> 'ordering_key', handler => extra ->> 'handler',
    handler_version => extra ->> 'handler_version', labels => extra -> 'labels'), moment, greatest(run_at, moment));
  IF job IS NOT NULL THEN RETURN job; END IF;
  earlier := stafett.earlier_job(route.queue, idempotency_key, route.sub_queue, destination, url,
    CASE WHEN url IS NOT NULL THEN coalesce(method, 'POST') END, coalesce(body, ''));
  IF earlier.same THEN RETURN earlier.id; END IF;
  RAISE unique_violation USING DETAIL = '[0]',
    MESSAGE = 'this idempotency_key already stands for a job with another sub-queue, URL, method or body';
END $$;

CREATE FUNCTION stafett.ensure_tenant(tenant text, name text DEFAULT NULL::text) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
DECLARE
  problem text := CASE
    WHEN tenant IS NULL OR octet_length(tenant) NOT BETWEEN 1 AND 255 THEN 'tenant must have 1 to 255 bytes'
    WHEN tenant IN ('.', '..') THEN 'tenant cannot be . or ..'
    -- Byte by byte, so that it holds in either encoding.
    WHEN encode(convert_to(tenant, 'UTF8'), 'hex') ~ '^(..)*([01].|7f|c2[89].)' THEN 'tenant must not hold a control character'
    WHEN octet_length(convert_to(name, 'UTF8')) NOT BETWEEN 1 AND 255 THEN 'name must have 1 to 255 bytes' END;
  lower_name text := lower(name);
BEGIN
  IF problem IS NOT NULL THEN RAISE invalid_parameter_value USING MESSAGE = 'stafett.ensure_tenant: ' || problem; END IF;
  PERFORM FROM stafett.tenant_named(tenant);
  IF FOUND THEN RETURN false; END IF;

  PERFORM stafett.hold_tenant_queue();
  -- The API searches by Unicode's lower case, which a database in the C locale does not know.
  IF getdatabaseencoding() = 'UTF8' AND to_regcollation('pg_catalog."und-x-icu"') IS NOT NULL THEN
    lower_name := lower(name COLLATE "und-x-icu");
  END IF;
  INSERT INTO stafett.tenants (id, name, name_key, queue, sub_queue, sub_queues)
  VALUES (tenant, ensure_tenant.name, lower_name, 'tenant-events', 'default', '{default}')
  ON CONFLICT (id) WHERE deleted_at IS NULL DO NOTHING;
  IF NOT FOUND THEN RETURN false; END IF;
  INSERT INTO stafett.audit_log (principal_name, action, queue, target)
  VALUES ('sql:' || session_user, 'tenant.create', 'tenant-events', tenant);
  RETURN true;
END $$;

CREATE FUNCTION stafett.erase_event(event uuid) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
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

CREATE FUNCTION stafett.erase_tenant(this_tenant bigint, batch integer) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  ids uuid[];
  still_open text[];
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtextextended('stafett erasure', 0)) THEN RETURN false; END IF;
  -- A transaction that has published to it from an old snapshot holds this row.
  SELECT readers INTO still_open FROM stafett.tenants WHERE number = this_tenant AND deleted_at IS NOT NULL FOR UPDATE SKIP LOCKED;
  IF NOT FOUND THEN RETURN false; END IF;
  -- Other publishers lock no row, which would cost each a write. But any that saw the tenant before it was deleted had
  -- read its table by our first call, and the last step waits for those. A prepared transaction has no pid, and a new name.
  IF still_open IS DISTINCT FROM '{}' THEN
    UPDATE stafett.tenants SET readers = ARRAY(
      SELECT DISTINCT virtualtransaction FROM pg_locks
      WHERE relation = 'stafett.tenants'::regclass AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND (pid IS NULL OR pid <> pg_backend_pid() AND (still_open IS NULL OR virtualtransaction = ANY (still_open))))
    WHERE number = this_tenant RETURNING readers INTO still_open;
  END IF;

  ids := stafett.first_events(ARRAY(
    SELECT id FROM stafett.events WHERE tenant = this_tenant ORDER BY tenant, id LIMIT batch FOR UPDATE), batch);
  IF ids <> '{}' THEN
    PERFORM stafett.finish_unclaimed(
      ARRAY(SELECT job_id FROM unnest(ids) id, stafett.event_jobs(id) WHERE finished_at IS NULL), 'cancelled');
    RETURN stafett.delete_events(ids) > 0;
  END IF;
  IF still_open <> '{}' THEN RETURN false; END IF;
  PERFORM stafett.forget_endpoints(ARRAY(SELECT number FROM stafett.endpoints WHERE tenant = this_tenant LIMIT batch));
  DELETE FROM stafett.tenants WHERE number = this_tenant AND NOT EXISTS (SELECT FROM stafett.endpoints WHERE tenant = this_tenant);
  RETURN true;
END $$;

CREATE FUNCTION stafett.error_key(error_type text) RETURNS bigint
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN hashtextextended(lower((error_type COLLATE "C")), (0)::bigint);

CREATE FUNCTION stafett.event_job_id(event uuid, endpoint bigint) RETURNS uuid
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (encode(OVERLAY(uuid_send(event) PLACING SUBSTRING(sha256((uuid_send(event) || int8send(endpoint))) FROM 1 FOR 7) FROM 10), 'hex'::text))::uuid;

CREATE FUNCTION stafett.event_job_ids(event uuid) RETURNS TABLE(job_id uuid, endpoint bigint)
    LANGUAGE sql STABLE ROWS 3
    AS $$
  SELECT id, endpoint FROM stafett.jobs
  WHERE id BETWEEN stafett.ids_around(event, false) AND stafett.ids_around(event, true) AND event_id = event OFFSET 0
$$;

CREATE FUNCTION stafett.event_jobs(event uuid) RETURNS TABLE(job_id uuid, endpoint bigint, state text, finished_at timestamp with time zone)
    LANGUAGE sql STABLE ROWS 3
    AS $$
  SELECT j.job_id, j.endpoint,
    coalesce(o.state, (SELECT 'in_flight' FROM stafett.pending WHERE job_id = j.job_id AND claim IS NOT NULL), 'pending'), o.finished_at
  FROM stafett.event_job_ids(event) j
  LEFT JOIN LATERAL (SELECT state, finished_at FROM stafett.outcomes WHERE job_id = j.job_id LIMIT 1) o ON true
$$;

CREATE FUNCTION stafett.event_tags(labels jsonb, channels text[]) RETURNS TABLE(tag text)
    LANGUAGE sql IMMUTABLE ROWS 2 PARALLEL SAFE
    AS $$
  SELECT key || ':' || value FROM jsonb_each_text(labels) UNION ALL SELECT ':' || unnest(channels)
$$;

CREATE FUNCTION stafett.event_type_of(job uuid) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
  RETURN (SELECT type FROM stafett.events WHERE id = (SELECT event_id FROM stafett.jobs WHERE id = job));
END $$;

CREATE FUNCTION stafett.expire_endpoints(after bigint, batch integer) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  numbers bigint[] := ARRAY(
    SELECT number FROM stafett.endpoints WHERE deleted_at IS NOT NULL AND number > after ORDER BY number LIMIT batch);
BEGIN
  PERFORM stafett.forget_endpoints(ARRAY(
    SELECT number FROM unnest(numbers) number WHERE NOT stafett.endpoint_has_jobs(number) LIMIT 200));
  RETURN coalesce(numbers[batch], 0);
END $$;

CREATE FUNCTION stafett.expire_events(this_queue text, ttl_succeeded interval, ttl_dead interval, batch integer) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  aged uuid[];
  ids uuid[];
  expired uuid[];
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtextextended('stafett event retention', 0)) THEN RETURN false; END IF;
  aged := ARRAY(
    SELECT oldest.id
    FROM (VALUES ('new', least(ttl_succeeded, ttl_dead)), ('succeeded', ttl_succeeded), ('dead', ttl_dead)) kept (name, ttl),
      LATERAL (
        SELECT id FROM stafett.events WHERE queue = this_queue AND kept_as = kept.name AND kept_since <= now() - kept.ttl
        ORDER BY kept_since LIMIT batch FOR UPDATE SKIP LOCKED
      ) oldest LIMIT batch);
  IF aged = '{}' THEN RETURN false; END IF;
  ids := stafett.first_events(aged, batch);

  WITH judged AS MATERIALIZED (
    SELECT v.id, j.unfinished, v.missed OR j.died AS failed, coalesce(j.ended_at, v.created_at) AS ended_at
    FROM stafett.events v, LATERAL (
      SELECT count(*) > count(finished_at) AS unfinished, count(*) FILTER (WHERE state = 'dead') > 0 AS died,
        max(finished_at) AS ended_at
      FROM stafett.event_jobs(v.id)
    ) j WHERE v.id = ANY (ids)
  ), decided AS MATERIALIZED (
    SELECT *, NOT unfinished AND (ended_at <= now() - CASE WHEN failed THEN ttl_dead ELSE ttl_succeeded END) IS TRUE AS over
    FROM judged
  ), filed AS (
    UPDATE stafett.events v SET kept_since = CASE WHEN d.unfinished THEN now() ELSE d.ended_at END,
      kept_as = CASE WHEN d.unfinished THEN 'new' WHEN d.failed THEN 'dead' ELSE 'succeeded' END
    FROM decided d WHERE v.id = d.id AND v.id = ANY (ids) AND NOT d.over
  )
  SELECT array_agg(id) INTO expired FROM decided WHERE over;
  PERFORM stafett.delete_events(expired);
  -- Going on after a short batch would chase a stream of events, and meet each just before its jobs are old enough.
  RETURN cardinality(aged) = batch OR cardinality(ids) < cardinality(aged);
END $$;

CREATE FUNCTION stafett.expire_finished(ttls jsonb, batch integer) RETURNS integer
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  ids uuid[];
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtextextended('stafett retention', 0)) THEN RETURN 0; END IF;
  ids := ARRAY(
    SELECT aged.job_id FROM (
      SELECT t.queue, stafett.sub_queue_key(t.queue, t.sub_queue, s.state) AS key,
        now() - make_interval(secs => (ttls -> t.queue ->> s.state)::float8 / 1000) AS expiry
      FROM stafett.sub_queue_tallies t,
        LATERAL (VALUES ('succeeded', t.succeeded), ('dead', t.dead), ('cancelled', t.cancelled)) s (state, kept)
      WHERE s.kept > 0 AND ttls -> t.queue ? s.state OFFSET 0
    ) part, LATERAL (
      -- A job ends after it was made, so only ids older than the expiry need a look. `= ANY` and the order leave the
      -- planner only `outcomes_by_sub_queue`.
      SELECT job_id FROM stafett.outcomes
      WHERE stafett.sub_queue_key(queue, sub_queue, state) = ANY (ARRAY[part.key]) AND queue = part.queue
        AND job_id < stafett.id_floor(part.expiry) AND finished_at <= part.expiry
      ORDER BY stafett.sub_queue_key(queue, sub_queue, state), job_id LIMIT batch FOR UPDATE SKIP LOCKED
    ) aged LIMIT batch);
  IF ids = '{}' THEN RETURN 0; END IF;
  RETURN (SELECT count(*) FROM stafett.delete_finished(ids));
END $$;

CREATE FUNCTION stafett.expire_pending(timeouts jsonb, batch integer) RETURNS integer
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  ids uuid[];
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtextextended('stafett pending timeout', 0)) THEN RETURN 0; END IF;
  ids := ARRAY(
    SELECT late.job_id FROM (
      SELECT queue, sub_queue, now() - make_interval(secs => (timeouts ->> queue)::float8 / 1000) AS expiry
      FROM stafett.sub_queue_counts WHERE timeouts ? queue AND unfinished > 0
    ) s, LATERAL (
      (SELECT job_id FROM (
        SELECT lane FROM stafett.lanes WHERE queue = s.queue AND sub_queue = s.sub_queue AND due_at <= s.expiry OFFSET 0
      ) l, LATERAL (
        SELECT job_id FROM stafett.pending
        WHERE lane = l.lane AND lease_until IS NULL AND run_at <= s.expiry AND attempts_spent + lapses = 0 LIMIT batch
      ) unstarted)
      UNION ALL
      (SELECT job_id FROM stafett.waiting
        WHERE stafett.sub_queue_key(queue, sub_queue, '') = stafett.sub_queue_key(s.queue, s.sub_queue, '') AND run_at <= s.expiry LIMIT batch)
    ) late LIMIT batch);
  IF ids = '{}' THEN RETURN 0; END IF;
  RETURN (SELECT count(*) FROM stafett.finish_unclaimed(ids, 'dead', 'pending timeout'));
END $$;

CREATE FUNCTION stafett.finish_unclaimed(ids uuid[], new_state text, reason text DEFAULT NULL::text) RETURNS SETOF uuid
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  IF EXISTS (SELECT FROM stafett.waiting WHERE job_id = ANY (ids)) THEN
    -- Keeps `promote` from moving a job between the two tables while we look.
    PERFORM pg_advisory_xact_lock(hashtextextended('stafett ordering', 0));
  END IF;
  -- In the order of their ids, so that two operations on the same jobs take turns and do not deadlock.
  PERFORM FROM stafett.pending WHERE job_id = ANY (ids) AND claim IS NULL ORDER BY job_id FOR UPDATE;
  RETURN QUERY
  WITH from_waiting AS (
    DELETE FROM stafett.waiting WHERE job_id = ANY (ids)
    RETURNING job_id, lane, run_at AS first_due_at, 0 AS attempts_spent, attempt_number, queue, sub_queue, destination,
      NULL::text AS error_type, ordering_key
  ), from_pending AS (
    DELETE FROM stafett.pending WHERE job_id = ANY (ids) AND claim IS NULL
    RETURNING job_id, lane, first_due_at, attempts_spent, attempt_number, queue, sub_queue, destination,
      error_type, ordering_key
  ), ended AS (
    SELECT * FROM from_waiting UNION ALL SELECT * FROM from_pending
  ), touched AS (
    INSERT INTO stafett.touched_ordering_keys SELECT DISTINCT queue, ordering_key FROM ended WHERE ordering_key IS NOT NULL
  ), announced AS (
    INSERT INTO stafett.lane_changes (queue, sub_queue, destination, due_at, ordered)
    SELECT queue, sub_queue, destination, now(), true FROM ended WHERE ordering_key IS NOT NULL LIMIT 1
  )
  INSERT INTO stafett.outcomes (job_id, lane, finished_at, first_due_at, attempts_spent, attempt_number, state,
    queue, sub_queue, destination, dead_reason, error_type)
  SELECT job_id, lane, now(), first_due_at, attempts_spent, attempt_number, new_state,
    queue, sub_queue, destination, reason, error_type
  FROM ended
  RETURNING job_id;
END $$;

CREATE FUNCTION stafett.fire_schedules(ticks json, batch json, bodies bytea) RETURNS TABLE(index integer, job_id uuid)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
DECLARE
  taken integer[];
  wanted integer[];
  ids uuid[];
BEGIN
  SELECT array_agg(t.index), array_agg(t.job ORDER BY t.job) FILTER (WHERE t.job IS NOT NULL AND s.may_run)
  INTO taken, wanted
  FROM json_to_recordset(ticks)
    AS t (index integer, queue text, name text, version uuid, due_at timestamptz, tick timestamptz, job integer),
  LATERAL (
    -- `last_tick` matters when an edit has set the schedule back to a time that it has just run for.
    SELECT (t.tick <= last_tick) IS NOT TRUE AND (overlap = 'allow' OR NOT (
      EXISTS (SELECT FROM stafett.pending WHERE job_id = last_job_id)
      OR EXISTS (SELECT FROM stafett.waiting WHERE job_id = last_job_id))) AS may_run
    FROM stafett.schedules
    WHERE queue = t.queue AND name = t.name AND version = t.version AND next_at IS NOT DISTINCT FROM t.due_at
    FOR UPDATE SKIP LOCKED
  ) s;

  IF wanted IS NOT NULL THEN
    SELECT array_agg(a.job_id ORDER BY a.ordinality) INTO ids
    FROM stafett.add_jobs((
      SELECT json_agg(job ORDER BY n) FROM json_array_elements(batch) WITH ORDINALITY AS given (job, n)
      WHERE n - 1 = ANY (wanted)
    ), bodies) WITH ORDINALITY a;
  END IF;

  RETURN QUERY
  UPDATE stafett.schedules s SET next_at = t.next_at, error = t.error,
    last_job_id = coalesce(ids[array_position(wanted, t.job)], s.last_job_id),
    last_tick = CASE WHEN t.job = ANY (wanted) THEN coalesce(t.tick, s.last_tick) ELSE s.last_tick END
  FROM json_to_recordset(ticks)
    AS t (index integer, queue text, name text, tick timestamptz, next_at timestamptz, job integer, error text)
  WHERE t.index = ANY (taken) AND s.queue = t.queue AND s.name = t.name
  RETURNING t.index, ids[array_position(wanted, t.job)];
END $$;

CREATE FUNCTION stafett.first_due(lane bigint, since timestamp with time zone) RETURNS TABLE(run_at timestamp with time zone)
    LANGUAGE sql STABLE ROWS 1
    AS $$
  SELECT p.run_at FROM stafett.pending p
  WHERE p.lane = first_due.lane AND p.lease_until IS NULL AND p.run_at >= since ORDER BY p.run_at LIMIT 1
$$;

CREATE FUNCTION stafett.first_events(ids uuid[], most_jobs integer) RETURNS uuid[]
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION stafett.fold_tallies() RETURNS boolean
    LANGUAGE plpgsql
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET work_mem TO '32MB'
    AS $$
DECLARE
  batch CONSTANT integer := 25000;
  addresses tid[];
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtextextended('stafett tallies', 0)) THEN RETURN false; END IF;
  addresses := ARRAY(SELECT address FROM stafett.unfolded_changes LIMIT batch);
  IF addresses = '{}' THEN RETURN false; END IF;
  WITH taken AS (
    DELETE FROM stafett.lane_changes WHERE ctid = ANY (addresses)
    RETURNING *, stafett.lane(queue, sub_queue, destination) AS lane
  ), by_minute AS (
    INSERT INTO stafett.rollups AS r
    SELECT date_bin('1 minute', at, 'epoch'), queue, sub_queue,
      sum(greatest(stored, 0)), sum(greatest(succeeded, 0)), sum(greatest(dead, 0)), sum(failed_attempts),
      sum(stored - succeeded - dead - cancelled), sum(duration_ms), sum(latency_ms)
    FROM taken GROUP BY 1, 2, 3
    ON CONFLICT (minute, queue, sub_queue) DO UPDATE SET
      enqueued = r.enqueued + excluded.enqueued, succeeded = r.succeeded + excluded.succeeded,
      dead = r.dead + excluded.dead, failed_attempts = r.failed_attempts + excluded.failed_attempts,
      backlog_change = r.backlog_change + excluded.backlog_change,
      duration_ms = r.duration_ms + excluded.duration_ms, latency_ms = r.latency_ms + excluded.latency_ms
  ), by_five_minutes AS (
    INSERT INTO stafett.lane_rollups AS r
    SELECT date_bin('5 minutes', at, 'epoch'), lane, sum(succeeded), sum(failed_attempts), sum(duration_ms), sum(latency_ms)
    FROM taken WHERE succeeded > 0 OR failed_attempts > 0 GROUP BY 1, 2
    ON CONFLICT (bucket, lane) DO UPDATE SET
      succeeded = r.succeeded + excluded.succeeded, failed_attempts = r.failed_attempts + excluded.failed_attempts,
      duration_ms = r.duration_ms + excluded.duration_ms, latency_ms = r.latency_ms + excluded.latency_ms
  ), by_lane AS MATERIALIZED (
    SELECT lane, min(queue) AS queue, min(sub_queue) AS sub_queue, min(destination) AS destination,
      sum(stored) AS stored, sum(succeeded) AS succeeded, sum(dead) AS dead, sum(cancelled) AS cancelled, sum(skipped) AS skipped,
      (array_agg(error_type ORDER BY at DESC) FILTER (WHERE error_type IS NOT NULL))[1] AS error_type,
      max(at) FILTER (WHERE error_type IS NOT NULL) AS error_at, max(at) FILTER (WHERE succeeded > 0) AS success_at,
      min(due_at) AS arrival
    FROM taken GROUP BY lane
  ), lane_totals AS (
    INSERT INTO stafett.tallies AS t (lane, queue, sub_queue, destination, stored, succeeded, dead, cancelled, skipped,
      last_error_type, last_error_at, changed_at, last_success_at)
    SELECT lane, queue, sub_queue, destination, stored, succeeded, dead, cancelled, skipped, error_type, error_at, now(), success_at
    FROM by_lane
    ON CONFLICT (lane) DO UPDATE SET
      stored = t.stored + excluded.stored, succeeded = t.succeeded + excluded.succeeded,
      dead = t.dead + excluded.dead, cancelled = t.cancelled + excluded.cancelled, skipped = t.skipped + excluded.skipped,
      last_error_type = coalesce(excluded.last_error_type, t.last_error_type),
      last_error_at = coalesce(excluded.last_error_at, t.last_error_at), changed_at = excluded.changed_at,
      last_success_at = greatest(excluded.last_success_at, t.last_success_at)
  ), sub_queue_totals AS (
    INSERT INTO stafett.sub_queue_tallies AS t
    SELECT queue, sub_queue, sum(stored), sum(succeeded), sum(dead), sum(cancelled), now(), sum(skipped) FROM by_lane GROUP BY 1, 2
    ON CONFLICT (queue, sub_queue) DO UPDATE SET
      stored = t.stored + excluded.stored, succeeded = t.succeeded + excluded.succeeded,
      dead = t.dead + excluded.dead, cancelled = t.cancelled + excluded.cancelled, skipped = t.skipped + excluded.skipped,
      changed_at = excluded.changed_at
  ), heads AS MATERIALIZED (
    SELECT b.lane, b.queue, b.sub_queue, b.destination, b.arrival, known.address, known.due_at AS was_due_at, head.run_at,
      CASE WHEN b.arrival IS NULL THEN known.xid ELSE pg_current_xact_id() END AS xid
    FROM by_lane b
    LEFT JOIN LATERAL (SELECT ctid AS address, due_at, xid FROM stafett.lanes WHERE lane = b.lane LIMIT 1) known ON true
    LEFT JOIN LATERAL stafett.first_due(b.lane, least(known.due_at, b.arrival)) head ON true
  ), emptied AS (
    DELETE FROM stafett.lanes WHERE ctid = ANY (ARRAY(SELECT address FROM heads WHERE run_at IS NULL AND address IS NOT NULL))
  )
  INSERT INTO stafett.lanes (lane, due_at, xid, queue, sub_queue, destination)
  SELECT lane, run_at, xid, queue, sub_queue, destination FROM heads
  WHERE run_at IS NOT NULL AND (arrival IS NOT NULL OR run_at <> was_due_at)
  ON CONFLICT (lane) DO UPDATE SET due_at = excluded.due_at, xid = excluded.xid;
  RETURN cardinality(addresses) = batch;
END $$;

CREATE FUNCTION stafett.follow_sequence() RETURNS trigger
    LANGUAGE plpgsql
    AS $_$
DECLARE
  counter regclass := pg_get_serial_sequence(TG_RELID::regclass::text, TG_ARGV[0]);
  taken bigint;
BEGIN
  EXECUTE format('SELECT ($1).%I', TG_ARGV[0]) INTO taken USING NEW;
  IF taken > coalesce(pg_sequence_last_value(counter), 0) AND current_setting('transaction_read_only') = 'off' THEN
    PERFORM setval(counter, taken);
  END IF;
  RETURN NEW;
END $_$;

CREATE FUNCTION stafett.forget_endpoints(numbers bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  PERFORM FROM stafett.endpoints WHERE number = ANY (numbers) ORDER BY number FOR UPDATE;
  DELETE FROM stafett.breakers WHERE (queue, destination) IN (
    SELECT queue, destination FROM unnest(numbers) number, stafett.endpoint_lanes(number));
  DELETE FROM stafett.endpoints WHERE number = ANY (numbers);
END $$;

CREATE FUNCTION stafett.forget_xid() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  NEW.xid := NULL;
  RETURN NEW;
END $$;

CREATE FUNCTION stafett.has_succeeded(job uuid) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
  RETURN EXISTS (SELECT FROM stafett.outcomes WHERE job_id = job AND state = 'succeeded')
    OR EXISTS (SELECT FROM stafett.attempts WHERE job_id = job AND outcome = 'success');
END $$;

CREATE FUNCTION stafett.hold_tenant_queue() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  -- Two callers who shared the lock and then both wrote would deadlock.
  IF EXISTS (SELECT FROM stafett.queue_routes WHERE queue = 'tenant-events') THEN
    PERFORM FROM stafett.policy_version FOR SHARE;
  ELSE
    PERFORM FROM stafett.policy_version FOR UPDATE;
  END IF;

  IF NOT EXISTS (SELECT FROM stafett.queue_routes WHERE queue = 'tenant-events') THEN
    INSERT INTO stafett.policy_entries (scope, name, body) VALUES ('built-in', 'tenant-events', '"provisional"');
    INSERT INTO stafett.queue_routes (name, queue, sub_queue, kind, max_payload_size, refusal)
    SELECT route, 'tenant-events', 'default', 'endpoints', max_payload_size,
      'queue tenant-events carries the events of tenants; publish one with stafett.publish()'
    FROM stafett.queue_routes, unnest('{tenant-events,tenant-events.default}'::text[]) route WHERE name = 'default';
    UPDATE stafett.policy_version SET version = version + 1;
  END IF;

  IF NOT EXISTS (SELECT FROM stafett.queue_routes WHERE queue = 'tenant-events' AND name = 'tenant-events.default' AND kind = 'endpoints')
    OR EXISTS (SELECT FROM stafett.policy_entries WHERE scope = 'removed' AND name = 'tenant-events')
  THEN
    RAISE undefined_object USING MESSAGE = 'stafett.ensure_tenant: tenant-events.default takes no tenants; '
      'create this one with PUT /v1/tenants/{tenant}, which takes a queue';
  END IF;
END $$;

CREATE FUNCTION stafett.hurry_endpoint(endpoint bigint, batch integer) RETURNS integer
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  seen record;
BEGIN
  SELECT count(*) AS jobs, max(run_at) AS until, array_agg(job_id) FILTER (WHERE is_wanted) AS ids, bool_or(hurry_again) AS again
  INTO seen FROM (
    SELECT p.job_id, p.run_at, e.hurry_again, e.hurry_again OR p.is_unhurried AS is_wanted
    FROM stafett.endpoints e, stafett.endpoint_lanes(endpoint) l, LATERAL (
      SELECT job_id, run_at, hurried IS DISTINCT FROM attempts_spent AS is_unhurried FROM stafett.pending
      WHERE lane = l.lane AND lease_until IS NULL AND run_at > greatest(e.hurry_after, now())
      ORDER BY run_at FETCH FIRST (batch) ROWS WITH TIES
    ) p WHERE e.number = endpoint
    ORDER BY p.run_at FETCH FIRST (batch) ROWS WITH TIES
  ) next;
  IF seen.ids IS NOT NULL THEN PERFORM stafett.bring_forward(seen.ids); END IF;
  UPDATE stafett.pending SET hurried = attempts_spent WHERE seen.again IS NOT TRUE AND job_id = ANY (ARRAY(
    SELECT job_id FROM stafett.pending WHERE job_id = ANY (seen.ids) FOR UPDATE SKIP LOCKED));
  UPDATE stafett.endpoints SET hurry_after = CASE WHEN seen.jobs >= batch THEN seen.until END,
    hurry_again = hurry_again AND seen.jobs >= batch
  WHERE number = endpoint;
  RETURN seen.jobs;
END $$;

CREATE FUNCTION stafett.id_floor(at timestamp with time zone) RETURNS uuid
    LANGUAGE sql STABLE
    RETURN ((lpad(to_hex((floor(LEAST(GREATEST(((date_part('epoch'::text, at) * (1000)::double precision) + (0.0005)::double precision), (0)::double precision), ('281474976710655'::bigint)::double precision)))::bigint), 12, '0'::text) || '00000000000000000000'::text))::uuid;

CREATE FUNCTION stafett.ids_around(id uuid, last boolean) RETURNS uuid
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (("left"((id)::text, 21) || CASE WHEN last THEN 'ff-ffffffffffff'::text ELSE '00-000000000000'::text END))::uuid;

CREATE FUNCTION stafett.index_event(event uuid, tenant bigint, labels jsonb, channels text[], missed_by bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  IF labels IS NOT NULL OR channels IS NOT NULL THEN
    INSERT INTO stafett.event_labels (tenant, event_id, label) SELECT tenant, event, tag FROM stafett.event_tags(labels, channels);
  END IF;
  IF missed_by IS NOT NULL THEN
    INSERT INTO stafett.rechecks SELECT event, endpoint, stafett.endpoint_destination(tenant, endpoint, false) FROM unnest(missed_by) endpoint;
  END IF;
END $$;

CREATE FUNCTION stafett.index_labels(ids uuid[], labels jsonb[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO stafett.job_labels (job_id, label)
  SELECT job.id, key || ':' || value FROM unnest(ids, labels) AS job (id, given), jsonb_each_text(job.given);
END $$;

CREATE FUNCTION stafett.insert_job(job stafett.new_job, created_at timestamp with time zone, due timestamp with time zone) RETURNS uuid
    LANGUAGE plpgsql
    AS $$
DECLARE
  job_id uuid := coalesce(job.id, stafett.new_id((date_part('epoch', created_at) * 1000000)::bigint));
BEGIN
  IF job.idempotency_key IS NOT NULL THEN
    INSERT INTO stafett.jobs (id, created_at, queue, sub_queue, kind, destination, url, method, headers, body_type, body,
      ordering_key, handler, handler_version, labels, idempotency_key)
    VALUES (job_id, created_at, job.queue, job.sub_queue, job.kind, job.destination, job.url, job.method, job.headers,
      job.body_type, job.body, job.ordering_key, job.handler, job.handler_version, job.labels, job.idempotency_key)
    ON CONFLICT (queue, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING;
    IF NOT FOUND THEN RETURN NULL; END IF;
  ELSIF job.attempt_number IS NULL THEN
    INSERT INTO stafett.jobs (id, created_at, queue, sub_queue, kind, destination, url, method, headers, body_type, body,
      ordering_key, handler, handler_version, labels, notice, event_id, tenant, endpoint, test)
    VALUES (job_id, created_at, job.queue, job.sub_queue, job.kind, job.destination, job.url, job.method, job.headers,
      job.body_type, job.body, job.ordering_key, job.handler, job.handler_version, job.labels,
      job.notice, job.event_id, job.tenant, job.endpoint, job.test);
  END IF;
  IF job.labels IS NOT NULL THEN PERFORM stafett.index_labels(ARRAY[job_id], ARRAY[job.labels]); END IF;
  IF job.ordering_key IS NULL THEN
    INSERT INTO stafett.pending (job_id, lane, run_at, first_due_at, size, attempt_number, trigger, queue, sub_queue, kind, destination)
    VALUES (job_id, stafett.lane(job.queue, job.sub_queue, job.destination), due, due, job.size, coalesce(job.attempt_number, 0),
      job.trigger, job.queue, job.sub_queue, job.kind, job.destination);
  ELSE
    job.ordering_key := coalesce(stafett.endpoint_ordering_key(job.endpoint, job.ordering_key), job.ordering_key);
    INSERT INTO stafett.waiting (job_id, lane, run_at, size, attempt_number, trigger, queue, sub_queue, kind, destination, ordering_key)
    VALUES (job_id, stafett.lane(job.queue, job.sub_queue, job.destination), due, job.size, coalesce(job.attempt_number, 0),
      job.trigger, job.queue, job.sub_queue, job.kind, job.destination, job.ordering_key);
    INSERT INTO stafett.touched_ordering_keys VALUES (job.queue, job.ordering_key);
  END IF;
  INSERT INTO stafett.lane_changes (queue, sub_queue, destination, stored, due_at, ordered)
  VALUES (job.queue, job.sub_queue, job.destination, (job.attempt_number IS NULL)::integer, due, job.ordering_key IS NOT NULL);
  RETURN job_id;
END $$;

CREATE FUNCTION stafett.insert_jobs(batch stafett.new_job[], bodies bytea DEFAULT '\x'::bytea, moment timestamp with time zone DEFAULT clock_timestamp(), OUT ids uuid[], OUT dues timestamp with time zone[]) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
#variable_conflict use_column
DECLARE
  job stafett.new_job;
  microseconds bigint;
  has_keyed boolean;
  has_plain boolean;
  has_labelled boolean;
  has_ordered boolean;
BEGIN
  IF cardinality(batch) = 1 THEN
    job := batch[1];
    job.body := coalesce(job.body, substring(bodies FROM job.start + 1 FOR job.size));
    dues := ARRAY[greatest(job.run_at, moment + make_interval(secs => coalesce(job.delay_seconds, 0)))];
    ids := ARRAY[stafett.insert_job(job, coalesce(job.created_at, moment), dues[1])];
    RETURN;
  END IF;

  microseconds := date_part('epoch', moment) * 1000000;
  -- A microsecond apart, since ids must keep the order of the batch, and a lane gives out jobs by their due times.
  SELECT array_agg(coalesce(id, stafett.new_id(microseconds + ordinality - 1))),
    array_agg(greatest(run_at, moment + make_interval(secs => coalesce(delay_seconds, 0) + (ordinality - 1) / 1e6::float8))),
    bool_or(idempotency_key IS NOT NULL), bool_or(idempotency_key IS NULL AND attempt_number IS NULL),
    bool_or(labels IS NOT NULL), bool_or(ordering_key IS NOT NULL)
  INTO ids, dues, has_keyed, has_plain, has_labelled, has_ordered FROM unnest(batch) WITH ORDINALITY;
  IF ids IS NULL THEN RETURN; END IF;

  -- Only submitted jobs have keys. `ON CONFLICT` makes each row cost 5% more, so other batches go without.
  IF has_keyed THEN
    WITH stored AS (
      INSERT INTO stafett.jobs (id, created_at, queue, sub_queue, kind, destination, url, method, headers, body_type, body,
        ordering_key, handler, handler_version, labels, idempotency_key)
      SELECT ids[ordinality], moment + make_interval(secs => (ordinality - 1) / 1e6::float8), queue, sub_queue, kind,
        destination, url, method, headers, body_type, coalesce(body, substring(bodies FROM start + 1 FOR size)),
        ordering_key, handler, handler_version, labels, idempotency_key
      FROM unnest(batch) WITH ORDINALITY
      ON CONFLICT (queue, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING
      RETURNING id
    )
    SELECT array_agg(CASE WHEN id IN (SELECT id FROM stored) THEN id END) INTO ids FROM unnest(ids) id;
  ELSIF has_plain THEN
    INSERT INTO stafett.jobs (id, created_at, queue, sub_queue, kind, destination, url, method, headers, body_type, body,
      ordering_key, handler, handler_version, labels, notice, event_id, tenant, endpoint, test)
    SELECT ids[ordinality], coalesce(created_at, moment + make_interval(secs => (ordinality - 1) / 1e6::float8)), queue,
      sub_queue, kind, destination, url, method, headers, body_type, coalesce(body, substring(bodies FROM start + 1 FOR size)),
      ordering_key, handler, handler_version, labels, notice, event_id, tenant, endpoint, test
    FROM unnest(batch) WITH ORDINALITY WHERE attempt_number IS NULL;
  END IF;
  IF has_labelled THEN
    PERFORM stafett.index_labels(array_agg(ids[ordinality]), array_agg(labels))
    FROM unnest(batch) WITH ORDINALITY WHERE ids[ordinality] IS NOT NULL;
  END IF;

  WITH unordered AS (
    INSERT INTO stafett.pending (job_id, lane, run_at, first_due_at, size, attempt_number, trigger, queue, sub_queue, kind, destination)
    SELECT ids[ordinality], stafett.lane(queue, sub_queue, destination), dues[ordinality], dues[ordinality], size,
      coalesce(attempt_number, 0), trigger, queue, sub_queue, kind, destination
    FROM unnest(batch) WITH ORDINALITY WHERE ids[ordinality] IS NOT NULL AND ordering_key IS NULL
  )
  INSERT INTO stafett.lane_changes (queue, sub_queue, destination, ordered, stored, due_at)
  SELECT queue, sub_queue, destination, ordering_key IS NOT NULL, count(*) - count(attempt_number), min(dues[ordinality])
  FROM unnest(batch) WITH ORDINALITY WHERE ids[ordinality] IS NOT NULL GROUP BY 1, 2, 3, 4;
  IF has_ordered THEN
    WITH ordered AS (
      INSERT INTO stafett.waiting (job_id, lane, run_at, size, attempt_number, trigger, queue, sub_queue, kind, destination, ordering_key)
      SELECT ids[ordinality], stafett.lane(queue, sub_queue, destination), dues[ordinality], size,
        coalesce(attempt_number, 0), trigger, queue, sub_queue, kind, destination,
        coalesce(stafett.endpoint_ordering_key(endpoint, ordering_key), ordering_key)
      FROM unnest(batch) WITH ORDINALITY WHERE ids[ordinality] IS NOT NULL AND ordering_key IS NOT NULL ORDER BY ordinality
      RETURNING queue, ordering_key
    )
    INSERT INTO stafett.touched_ordering_keys SELECT DISTINCT queue, ordering_key FROM ordered;
  END IF;
END $$;

CREATE FUNCTION stafett.ipv6_host(host text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
DECLARE
  address inet;
  ipv4 bigint;
BEGIN
  address := btrim(host, '[]')::inet;
  IF family(address) = 4 THEN RETURN NULL; END IF;
  host := host(address);
  -- Postgres writes the end of some addresses as IPv4, which a URL never does.
  IF host LIKE '%.%' THEN
    ipv4 := split_part(host, ':', -1)::inet - inet '0.0.0.0';
    host := rtrim(host, '0123456789.') || to_hex(ipv4 >> 16) || ':' || to_hex(ipv4 & 65535);
  END IF;
  RETURN '[' || host || ']';
EXCEPTION WHEN invalid_text_representation THEN
  RETURN NULL;
END $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE stafett.endpoints (
    number bigint NOT NULL,
    tenant bigint NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    deleted_at timestamp with time zone,
    last_success_at timestamp with time zone,
    last_failure_at timestamp with time zone,
    failing_since timestamp with time zone,
    previous_expires_at timestamp with time zone,
    held_until timestamp with time zone,
    disabled_at timestamp with time zone,
    changed_at timestamp with time zone,
    spacing_ms double precision,
    resets integer DEFAULT 0 NOT NULL,
    concurrency integer,
    last_failure_status integer,
    closing boolean DEFAULT false NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL,
    event_types json,
    patterns text[] NOT NULL,
    rate text,
    description text,
    metadata json NOT NULL,
    disabled_reason text,
    last_failure_type text,
    held_reason text,
    masked json NOT NULL,
    master_key_id text,
    sealed bytea,
    hurry_after timestamp with time zone,
    hurry_again boolean,
    failed_types text[],
    typical_ms integer,
    urls_key_id text,
    sealed_urls bytea,
    channels text[],
    down_since timestamp with time zone,
    noticed_at timestamp with time zone,
    chosen_at timestamp with time zone,
    alias text COLLATE pg_catalog."C",
    pull_token_hash bytea,
    pulled_until timestamp with time zone,
    temporary boolean,
    secret_rotated_at timestamp with time zone,
    CONSTRAINT deleted_endpoints_keep_no_secret CHECK (((deleted_at IS NULL) = (sealed IS NOT NULL))),
    CONSTRAINT endpoints_disabled_reason_check CHECK ((disabled_reason = ANY (ARRAY['manual'::text, 'gone'::text, 'failing'::text, 'not_pulled'::text])))
)
WITH (fillfactor='80');

CREATE TABLE stafett.events (
    id uuid NOT NULL,
    tenant bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    kept_since timestamp with time zone NOT NULL,
    test boolean NOT NULL,
    missed boolean NOT NULL,
    kept_as text DEFAULT 'new'::text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    idempotency_key text COLLATE pg_catalog."C",
    ordering_key text COLLATE pg_catalog."C",
    labels jsonb,
    body bytea NOT NULL,
    addressees bigint[],
    message_id text COLLATE pg_catalog."C",
    channels text[],
    headers jsonb,
    erased_at timestamp with time zone
)
WITH (autovacuum_vacuum_scale_factor='0.05');

CREATE FUNCTION stafett.is_for(v stafett.events, e stafett.endpoints, type_pattern text) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
  SELECT NOT v.test AND v.type LIKE type_pattern AND stafett.is_subscribed(e.patterns, e.channels, v.type, v.channels)
    AND (e.number <> ALL (v.addressees)) IS NOT TRUE
$$;

CREATE FUNCTION stafett.is_replayable(event uuid, event_created_at timestamp with time zone, endpoint bigint, endpoint_created_at timestamp with time zone, everything boolean) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
#variable_conflict use_variable
DECLARE
  job uuid := stafett.event_job_id(event, endpoint);
BEGIN
  RETURN (EXISTS (SELECT FROM stafett.outcomes WHERE job_id = job) OR NOT EXISTS (SELECT FROM stafett.jobs WHERE id = job))
    AND (everything OR event_created_at >= endpoint_created_at AND NOT stafett.is_settled(job)
      AND NOT EXISTS (SELECT FROM stafett.deleted_successes WHERE event_id = event AND job_id = job)
      -- Before its types or channels changed, it may not have wanted the event.
      AND (NOT EXISTS (SELECT FROM stafett.endpoints WHERE number = endpoint AND chosen_at > event_created_at)
        OR EXISTS (SELECT FROM stafett.jobs WHERE id = job)
        OR EXISTS (SELECT FROM stafett.misses m WHERE m.endpoint = is_replayable.endpoint AND event_id = event)))
    AND NOT EXISTS (SELECT FROM stafett.events WHERE id = event AND endpoint <> ALL (addressees));
END $$;

CREATE FUNCTION stafett.is_settled(job uuid) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
  RETURN stafett.has_succeeded(job) OR EXISTS (SELECT FROM stafett.outcomes WHERE job_id = job AND state = 'skipped');
END $$;

CREATE FUNCTION stafett.is_subscribed(patterns text[], channels text[], event_type text, event_channels text[]) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((event_type ~~ ANY (patterns)) AND ((channels IS NULL) OR ((channels && event_channels) IS TRUE)));

CREATE FUNCTION stafett.lane(queue text, sub_queue text, destination text) RETURNS bigint
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN hashtextextended((((((queue COLLATE "C") || ' '::text) || sub_queue) || ' '::text) || destination), (0)::bigint);

CREATE FUNCTION stafett.lane_pages(cursors json, size integer, horizon_ms double precision) RETURNS TABLE(lanes json, next json)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
  horizon timestamptz := now() + make_interval(secs => horizon_ms / 1000);
BEGIN
  RETURN QUERY
  SELECT page.* FROM json_to_recordset(cursors) AS c (queue text, "subQueue" text, "dueAt" timestamptz, lane bigint), LATERAL (
    SELECT coalesce(json_agg(head.due) FILTER (WHERE head.run_at <= horizon), '[]'),
      json_agg(json_build_object('queue', c.queue, 'subQueue', c."subQueue", 'dueAt', l.due_at, 'lane', l.lane::text))
        FILTER (WHERE l.place = size) -> 0
    FROM (
      SELECT lane, due_at, row_number() OVER (ORDER BY due_at, lane ROWS CURRENT ROW) AS place FROM stafett.lanes
      WHERE queue = c.queue AND sub_queue = c."subQueue" AND due_at <= horizon
        AND (due_at, lane) > (coalesce(c."dueAt", '-infinity'), coalesce(c.lane, 0))
      ORDER BY due_at, lane LIMIT size
    ) l LEFT JOIN LATERAL stafett.due_lane(l.lane, l.due_at) head ON true
  ) page;
END $$;

CREATE FUNCTION stafett.lease_jobs(lanes json, token uuid, byte_budget bigint) RETURNS stafett.claimed[]
    LANGUAGE plpgsql
    AS $$
DECLARE
  free stafett.lane_request[];
  held stafett.lane_request[];
  wanted stafett.lane_request;
  job stafett.claimed;
  jobs stafett.claimed[] := '{}';
BEGIN
  SELECT array_agg(r) FILTER (WHERE is_held IS NOT TRUE), coalesce(array_agg(r) FILTER (WHERE is_held), '{}') INTO free, held
  FROM (
    SELECT r, r.probe OR r.test OR r.limited
      OR (SELECT true FROM stafett.pauses WHERE queue = r.queue COLLATE "default" AND sub_queue IN ('', r.sub_queue) LIMIT 1)
      OR r.cooldown_ms IS NOT NULL AND r.kind <> 'workers'
        AND (SELECT next_probe_at IS NOT NULL FROM stafett.breakers WHERE queue = r.queue AND destination = r.destination)
      OR r.endpoint IS NOT NULL AND (
        SELECT num_nonnulls(deleted_at, disabled_reason, concurrency, spacing_ms, pulled_until) FROM stafett.endpoints WHERE number = r.endpoint
      ) IS DISTINCT FROM 0 AS is_held
    FROM json_populate_recordset(NULL::stafett.lane_request, lanes) r OFFSET 0
  ) judged;

  FOREACH wanted IN ARRAY held LOOP
    FOR job IN SELECT * FROM stafett.claim_held(wanted, token, byte_budget) LOOP
      job.request := wanted.request;
      byte_budget := byte_budget - coalesce(job.size, 0);
      jobs := jobs || job;
    END LOOP;
  END LOOP;
  IF free IS NULL THEN RETURN jobs; END IF;
  RETURN jobs || stafett.claim_lanes(free, token, byte_budget);
END $$;

CREATE FUNCTION stafett.limit_key(queue text, destination text) RETURNS bigint
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN stafett.lane(queue, ''::text, destination);

CREATE FUNCTION stafett.new_job(queue text, sub_queue text, kind text, destination text, size integer, body bytea DEFAULT '\x'::bytea, body_type text DEFAULT 'json'::text, url text DEFAULT NULL::text, method text DEFAULT NULL::text, headers jsonb DEFAULT NULL::jsonb, idempotency_key text DEFAULT NULL::text, ordering_key text DEFAULT NULL::text, handler text DEFAULT NULL::text, handler_version text DEFAULT NULL::text, labels jsonb DEFAULT NULL::jsonb, id uuid DEFAULT NULL::uuid, created_at timestamp with time zone DEFAULT NULL::timestamp with time zone, notice boolean DEFAULT NULL::boolean, event_id uuid DEFAULT NULL::uuid, tenant bigint DEFAULT NULL::bigint, endpoint bigint DEFAULT NULL::bigint, test boolean DEFAULT NULL::boolean, trigger text DEFAULT NULL::text, attempt_number integer DEFAULT NULL::integer) RETURNS stafett.new_job
    LANGUAGE sql IMMUTABLE
    RETURN ROW(queue, sub_queue, kind, destination, url, method, headers, body_type, NULL::integer, size, NULL::timestamp with time zone, NULL::double precision, idempotency_key, ordering_key, handler, handler_version, labels, id, created_at, notice, event_id, tenant, endpoint, test, trigger, attempt_number, body)::stafett.new_job;

CREATE FUNCTION stafett.new_event_job(event uuid, created_at timestamp with time zone, ordering_key text, size integer, tenant bigint, endpoint bigint, test boolean, queue text, sub_queue text, trigger text) RETURNS stafett.new_job
    LANGUAGE sql IMMUTABLE
    RETURN stafett.new_job(queue, sub_queue, 'endpoints'::text, stafett.endpoint_destination(tenant, endpoint, test), size, id => stafett.event_job_id(event, endpoint), created_at => created_at, method => 'POST'::text, ordering_key => ordering_key, event_id => event, tenant => tenant, endpoint => endpoint, test => test, trigger => trigger);

CREATE FUNCTION stafett.new_id(microseconds bigint) RETURNS uuid
    LANGUAGE sql
    RETURN (encode(OVERLAY(uuid_send(gen_random_uuid()) PLACING int8send(((((microseconds / 1000) << 16) | (28672)::bigint) | ((microseconds % (1000)::bigint) << 2))) FROM 1 FOR 8), 'hex'::text))::uuid;

CREATE FUNCTION stafett.note_endpoint_attempts(notes json) RETURNS TABLE(endpoint bigint, reason text)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
  moment timestamptz := clock_timestamp();
  locked bigint[] := ARRAY(
    SELECT number FROM stafett.endpoints WHERE number = ANY (ARRAY(SELECT number FROM json_to_recordset(notes) AS n (number bigint)))
    FOR NO KEY UPDATE SKIP LOCKED);
  verdict record;
BEGIN
  FOR verdict IN
    WITH noted AS (
      UPDATE stafett.endpoints e SET
        last_success_at = CASE WHEN n.succeeded THEN moment ELSE e.last_success_at END,
        last_failure_at = CASE WHEN n.error_type IS NULL THEN e.last_failure_at ELSE moment END,
        last_failure_type = coalesce(n.error_type, e.last_failure_type),
        last_failure_status = CASE WHEN n.error_type IS NULL THEN e.last_failure_status ELSE n.status END,
        down_since = CASE WHEN NOT n.failing THEN NULL WHEN n.succeeded THEN moment ELSE coalesce(e.down_since, moment) END,
        failing_since = CASE WHEN NOT n.failing THEN NULL
          WHEN n.succeeded OR e.last_failure_at < moment - interval '3 days' THEN moment
          ELSE coalesce(e.failing_since, moment) END,
        failed_types = nullif(ARRAY(
          SELECT unnest(n.failed_types) UNION (SELECT unnest(e.failed_types) WHERE n.has_recovered IS NOT TRUE EXCEPT SELECT unnest(n.succeeded_types))
          LIMIT 100), '{}'),
        typical_ms = n.typical_ms
      FROM (
        SELECT n.*, was.* FROM json_to_recordset(notes) AS n (number bigint, resets integer, succeeded boolean, failing boolean,
          gone boolean, error_type text, status integer, disable_after_ms float8, succeeded_types text[], failed_types text[],
          typical_ms integer),
          -- An outage has ended if what failed now succeeds. The success of another type says nothing of that.
          LATERAL (
            SELECT n.succeeded AND least(failing_since, last_failure_at) <= moment - interval '1 second'
              AND last_failure_status IS DISTINCT FROM 429
              AND (failed_types && n.succeeded_types OR failing_since IS NOT NULL AND last_failure_status IS NULL) AS has_recovered
            FROM stafett.endpoints WHERE number = n.number LIMIT 1
          ) was
        WHERE number = ANY (locked) OFFSET 0
      ) n
      WHERE e.number = n.number AND n.resets = e.resets
      RETURNING e.number, e.disabled_reason, n.has_recovered, CASE WHEN n.gone THEN 'gone' WHEN n.disable_after_ms > 0
        AND e.failing_since <= moment - make_interval(secs => n.disable_after_ms / 1000) THEN 'failing' END AS cause
    )
    SELECT number, cause FROM noted WHERE (cause IS NOT NULL OR has_recovered) AND disabled_reason IS NULL
  LOOP
    IF verdict.cause IS NULL THEN
      UPDATE stafett.endpoints SET hurry_after = '-infinity' WHERE number = verdict.number;
      PERFORM stafett.hurry_endpoint(verdict.number, 16);
    ELSIF stafett.disable_endpoint(verdict.number, verdict.cause) THEN
      RETURN QUERY SELECT verdict.number, verdict.cause;
    END IF;
  END LOOP;
END $$;

CREATE FUNCTION stafett.note_failures(streaks json) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
  streak record;
  probe_at timestamptz;
BEGIN
  FOR streak IN
    SELECT * FROM json_to_recordset(streaks)
      AS s (queue text, destination text, recovered boolean, failures integer, threshold integer, cooldown_ms float8)
    -- A healthy destination has no row, and its successes end here.
    WHERE failures > 0 OR (SELECT true FROM stafett.breakers b WHERE b.queue = s.queue AND b.destination = s.destination)
    ORDER BY queue, destination
  LOOP
    IF streak.recovered THEN
      DELETE FROM stafett.breakers WHERE queue = streak.queue AND destination = streak.destination;
    END IF;
    CONTINUE WHEN streak.failures = 0;
    probe_at := now() + make_interval(secs => streak.cooldown_ms / 1000);
    INSERT INTO stafett.breakers AS b
    VALUES (streak.queue, streak.destination, streak.failures,
      CASE WHEN streak.failures >= streak.threshold THEN probe_at END, now())
    ON CONFLICT (queue, destination) DO UPDATE SET failures = b.failures + streak.failures, failed_at = now(),
      next_probe_at = coalesce(b.next_probe_at, CASE WHEN b.failures + streak.failures >= streak.threshold THEN probe_at END);
  END LOOP;
END $$;

CREATE FUNCTION stafett.note_miss() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO stafett.misses VALUES (NEW.endpoint, NEW.event_id, true) ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;

CREATE FUNCTION stafett.note_unknown_tenant(tenant text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  PERFORM nextval('stafett.unknown_tenant_events');
  IF nextval('stafett.unknown_tenant_turns') > 10000 THEN RETURN; END IF;
  -- Such a database stores any bytes, and then fails every query that returns them as UTF-8.
  IF getdatabaseencoding() = 'SQL_ASCII' THEN tenant := encode(convert_to(tenant, 'SQL_ASCII'), 'escape'); END IF;
  INSERT INTO stafett.unknown_tenants VALUES (left(tenant, 255));
END $$;

CREATE FUNCTION stafett.notice_outages(this_queue text, failing_after interval, batch integer) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  recovered json[];
  failing json[];
BEGIN
  WITH ended AS (
    UPDATE stafett.endpoints SET noticed_at = NULL WHERE number = ANY (ARRAY(
      SELECT number FROM stafett.endpoints e
      WHERE noticed_at < coalesce(down_since, 'infinity') AND deleted_at IS NULL
        AND (SELECT queue FROM stafett.tenants WHERE number = e.tenant) = this_queue
      LIMIT batch FOR NO KEY UPDATE SKIP LOCKED))
    RETURNING tenant, id
  )
  SELECT array_agg(json_build_object('tenant', (SELECT id FROM stafett.tenants WHERE number = tenant), 'endpoint', id))
  INTO recovered FROM ended;

  WITH begun AS (
    UPDATE stafett.endpoints SET noticed_at = clock_timestamp() WHERE number = ANY (ARRAY(
      SELECT number FROM stafett.endpoints e
      WHERE down_since <= now() - failing_after AND disabled_reason IS NULL AND deleted_at IS NULL AND noticed_at IS NULL
        AND (SELECT queue FROM stafett.tenants WHERE number = e.tenant) = this_queue
      LIMIT batch FOR NO KEY UPDATE SKIP LOCKED))
    RETURNING tenant, id, down_since, last_failure_status, last_failure_type
  )
  SELECT array_agg(json_build_object('tenant', (SELECT id FROM stafett.tenants WHERE number = tenant), 'endpoint', id,
    'failing_since', to_char(down_since AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
    'status', last_failure_status, 'error_type', last_failure_type))
  INTO failing FROM begun;

  IF recovered IS NOT NULL THEN PERFORM stafett.add_notices(this_queue, 'endpoint.recovered', recovered); END IF;
  IF failing IS NOT NULL THEN PERFORM stafett.add_notices(this_queue, 'endpoint.failing', failing); END IF;
  RETURN coalesce(batch IN (cardinality(recovered), cardinality(failing)), false);
END $$;

CREATE FUNCTION stafett.open_pull(token_hash bytea) RETURNS json
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION stafett.plain_destination(url text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN ((octet_length(url) <= 255) AND ((url COLLATE "C") ~ '^https?://(?:(?:[a-z0-9-]+\.)*[a-z][a-z0-9-]*|(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9]))(?::(?:[1-9]|[1-5][0-9]|6[0-4])[0-9]{3})?(?:/[!-~]*)?$'::text)) THEN ((split_part(url, '/'::text, 1) || '//'::text) || split_part(url, '/'::text, 3)) ELSE NULL::text END;

CREATE FUNCTION stafett.promote() RETURNS SETOF json
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
#variable_conflict use_column
DECLARE
  batch CONSTANT integer := 5000;
  touches tid[];
  gained record;
BEGIN
  IF NOT EXISTS (SELECT FROM stafett.touched_ordering_keys) THEN RETURN; END IF;
  PERFORM stafett.require_read_committed();
  PERFORM pg_advisory_xact_lock(hashtextextended('stafett ordering', 0));
  touches := ARRAY(SELECT ctid FROM stafett.touched_ordering_keys LIMIT batch);
  WITH touched AS (
    DELETE FROM stafett.touched_ordering_keys WHERE ctid = ANY (touches) RETURNING queue, ordering_key
  ), moved AS (
    DELETE FROM stafett.waiting WHERE job_id = ANY (ARRAY(
      SELECT (SELECT job_id FROM stafett.waiting w WHERE w.queue = k.queue AND w.ordering_key = k.ordering_key ORDER BY place LIMIT 1)
      FROM (SELECT DISTINCT queue, ordering_key FROM touched) k
      WHERE (SELECT true FROM stafett.pending p WHERE p.queue = k.queue AND p.ordering_key = k.ordering_key) IS NULL
    )) AND (SELECT true FROM stafett.catching_up c WHERE c.destination = waiting.destination LIMIT 1) IS NULL
    RETURNING *
  ), promoted AS (
    INSERT INTO stafett.pending (job_id, lane, run_at, first_due_at, size, attempt_number, queue, sub_queue, kind, destination, ordering_key, xid, trigger)
    SELECT job_id, lane, run_at, run_at, size, attempt_number, queue, sub_queue, kind, destination, ordering_key, xid, trigger FROM moved
  ), noted AS (
    INSERT INTO stafett.lane_changes (queue, sub_queue, destination, due_at)
    SELECT queue, sub_queue, destination, min(run_at) FROM moved GROUP BY 1, 2, 3
  )
  SELECT array_agg(lane) AS lanes, array_agg(run_at) AS times INTO gained
  FROM (SELECT lane, min(run_at) AS run_at FROM moved GROUP BY lane) each;
  RETURN QUERY SELECT due FROM unnest(gained.lanes, gained.times) AS l (lane, since), stafett.due_lane(lane, since);
  IF cardinality(touches) = batch THEN RETURN NEXT NULL; END IF;
END $$;

CREATE FUNCTION stafett.publish(tenant text, type text, payload json, idempotency_key text DEFAULT NULL::text, options jsonb DEFAULT NULL::jsonb) RETURNS text
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$
DECLARE
  body bytea := convert_to(payload::text, 'UTF8');
  problem text := CASE
    WHEN tenant IS NULL THEN 'tenant is required'
    WHEN type IS NULL OR type COLLATE "C" !~ '^[A-Za-z0-9._:/-]+$' OR length(type) > 255 OR type IN ('.', '..')
      THEN 'type must be 1 to 255 letters, digits and ._:/-'
    WHEN body IS NULL THEN 'payload is required'
    WHEN octet_length(idempotency_key) NOT BETWEEN 1 AND 255 THEN 'idempotency_key must have 1 to 255 bytes' END;
  message_id text;
  ordering_key text;
  labels jsonb;
  channels text[];
  headers jsonb;
  owner record;
  added stafett.added_event;
BEGIN
  -- PL/pgSQL prepares each expression anew in every transaction, so one test stands before all that is rare.
  IF problem IS NOT NULL OR options NOT IN ('null', '{}') OR getdatabaseencoding() = 'SQL_ASCII' THEN
    IF problem IS NOT NULL THEN PERFORM stafett.refuse(problem); END IF;
    SELECT * INTO message_id, ordering_key, labels, channels, headers FROM stafett.checked_event_options(nullif(options, 'null'));
    -- A SQL_ASCII database stores any bytes, and then fails every query that returns them as UTF-8. This raises now.
    PERFORM convert_to(concat_ws(' ', idempotency_key, options), 'UTF8');
  END IF;

  SELECT t.number, t.queue, t.sub_queue, (SELECT max_payload_size FROM stafett.queue_routes WHERE name = t.queue) AS most INTO owner
  FROM stafett.tenant_of(tenant) t;
  IF NOT FOUND OR octet_length(body) > owner.most THEN
    IF FOUND THEN
      PERFORM stafett.refuse(format('the payload has %s bytes, and queue %s takes %s', octet_length(body), owner.queue, owner.most));
    END IF;
    PERFORM stafett.note_unknown_tenant(tenant);
    RETURN NULL;
  END IF;

  added := stafett.add_event(owner.number, owner.queue, owner.sub_queue, type, body, idempotency_key, message_id,
    ordering_key, labels, channels, headers);
  IF added.outcome = 'conflict' OR current_setting('transaction_isolation') <> 'read committed' THEN
    IF added.outcome = 'conflict' THEN
      RAISE unique_violation USING MESSAGE =
        'this idempotency_key or message_id already stands for an event with another type, payload, channels or message_id';
    END IF;
    -- An old snapshot hides any change to the endpoints, and even that the tenant is being erased.
    PERFORM FROM stafett.tenants WHERE number = owner.number FOR KEY SHARE;
    INSERT INTO stafett.rechecks VALUES (added.id);
  END IF;
  RETURN added.id;
END $_$;

CREATE FUNCTION stafett.published(tenant text) RETURNS TABLE(id text, type text, payload json, labels jsonb, created_at timestamp with time zone)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN QUERY
  SELECT e.id::text, e.type COLLATE "default", nullif(convert_from(e.body, 'UTF8'), '')::json, coalesce(e.labels, '{}'), e.created_at
  FROM stafett.tenant_named(published.tenant) t JOIN stafett.events e ON e.tenant = t.number
  WHERE NOT e.test
  ORDER BY e.id;
END $$;

CREATE FUNCTION stafett.published_events(ids uuid[]) RETURNS TABLE(id uuid, message_id text, created_at timestamp with time zone, jobs json)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
  RETURN QUERY SELECT v.id, coalesce(v.message_id, v.id::text) COLLATE "default", v.created_at, (
    SELECT coalesce(json_agg(json_build_object(
      'id', j.job_id, 'endpoint', (SELECT e.id FROM stafett.endpoints e WHERE e.number = j.endpoint)) ORDER BY j.endpoint), '[]')
    FROM stafett.event_jobs(v.id) j)
  FROM stafett.events v WHERE v.id = ANY (ids);
END $$;

CREATE FUNCTION stafett.pull_endpoint_of(destination text) RETURNS TABLE(number bigint)
    LANGUAGE sql STABLE ROWS 1
    AS $$
  SELECT e.number FROM stafett.endpoints e
  WHERE starts_with(destination, 'endpoint:') AND e.pull_token_hash IS NOT NULL
    AND stafett.endpoint_destination(e.tenant, e.number, false) COLLATE "C" = replace(destination, '/test', '')
  LIMIT 1
$$;

CREATE FUNCTION stafett.punycode(label text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
DECLARE
  points integer[] := ARRAY(SELECT ascii(letter) FROM unnest(string_to_array(label, NULL)) letter);
  encoded text := regexp_replace(label, '[^\x01-\x7f]', '', 'g');
  basic integer := length(encoded);
  handled integer := basic;
  digits CONSTANT text := 'abcdefghijklmnopqrstuvwxyz0123456789';
  previous integer := 128;
  bias integer := 72;
  delta bigint := 0;
  wanted integer;
  point integer;
  rest bigint;
  step integer;
  threshold integer;
BEGIN
  IF basic = length(label) THEN RETURN label; END IF;
  IF basic > 0 THEN encoded := encoded || '-'; END IF;
  FOR wanted IN SELECT DISTINCT p FROM unnest(points) p WHERE p > 127 ORDER BY p LOOP
    delta := delta + (wanted - previous)::bigint * (handled + 1);
    FOREACH point IN ARRAY points LOOP
      IF point < wanted THEN delta := delta + 1; END IF;
      CONTINUE WHEN point <> wanted;
      rest := delta;
      step := 36;
      LOOP
        threshold := least(greatest(step - bias, 1), 26);
        EXIT WHEN rest < threshold;
        encoded := encoded || substr(digits, (threshold + (rest - threshold) % (36 - threshold))::integer + 1, 1);
        rest := (rest - threshold) / (36 - threshold);
        step := step + 36;
      END LOOP;
      encoded := encoded || substr(digits, rest::integer + 1, 1);
      delta := delta / CASE WHEN handled = basic THEN 700 ELSE 2 END;
      handled := handled + 1;
      delta := delta + delta / handled;
      bias := 0;
      WHILE delta > 455 LOOP
        delta := delta / 35;
        bias := bias + 36;
      END LOOP;
      bias := bias + 36 * delta / (delta + 38);
      delta := 0;
    END LOOP;
    delta := delta + 1;
    previous := wanted + 1;
  END LOOP;
  RETURN 'xn--' || encoded;
END $$;

CREATE FUNCTION stafett.put_in_order(endpoint bigint, ids uuid[]) RETURNS void
    LANGUAGE sql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
  UPDATE stafett.waiting SET place = ('x' || encode(uuid_send(job_id), 'hex'))::bit(64)::bigint - 9223372036854775807
  WHERE job_id = ANY (ARRAY(
    SELECT w.job_id FROM (
      SELECT queue, ordering_key, max(stafett.event_job_id(id, endpoint)::text COLLATE "C")::uuid AS last
      FROM stafett.events WHERE id = ANY (ids) AND ordering_key IS NOT NULL GROUP BY 1, 2
    ) k, LATERAL (
      SELECT job_id FROM stafett.waiting
      WHERE queue = k.queue AND ordering_key = stafett.endpoint_ordering_key(endpoint, k.ordering_key) AND place > 0 OFFSET 0
    ) w WHERE w.job_id <= k.last))
$$;

CREATE FUNCTION stafett.recheck_events(batch integer) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  taken stafett.rechecks[];
  owed json;
BEGIN
  IF NOT EXISTS (SELECT FROM stafett.rechecks) THEN RETURN false; END IF;
  IF NOT pg_try_advisory_xact_lock(hashtextextended('stafett rechecks', 0)) THEN RETURN false; END IF;
  -- The lock keeps an endpoint from being enabled meanwhile. So if we find it disabled, its replay will find the event.
  WITH gone AS (
    DELETE FROM stafett.rechecks r WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM stafett.rechecks c
      WHERE (SELECT true FROM stafett.endpoints WHERE number = c.endpoint FOR SHARE SKIP LOCKED)
        OR (SELECT true FROM stafett.endpoints WHERE number = c.endpoint) IS NULL
      LIMIT batch))
    RETURNING r
  )
  SELECT array_agg(r) INTO taken FROM gone;

  WITH wanted AS MATERIALIZED (
    SELECT v.id, v.tenant, e.number, r.endpoint IS NOT NULL AS named
    FROM unnest(taken) r, LATERAL (SELECT id, tenant, type, channels, created_at, test FROM stafett.events WHERE id = r.event_id LIMIT 1) v,
      LATERAL (
        SELECT number FROM stafett.endpoints
        WHERE tenant = v.tenant AND number = coalesce(r.endpoint, number) AND deleted_at IS NULL AND disabled_reason IS NULL
          AND created_at <= v.created_at AND stafett.is_subscribed(patterns, channels, v.type, v.channels) OFFSET 0
      ) e
    WHERE NOT v.test AND (SELECT true FROM stafett.jobs WHERE id = stafett.event_job_id(v.id, e.number)) IS NULL
  ), named AS (
    -- The next call makes these jobs, once the endpoint is known to be catching up.
    INSERT INTO stafett.rechecks
    SELECT id, number, stafett.endpoint_destination(tenant, number, false) FROM wanted WHERE NOT named
  )
  SELECT json_agg(o) INTO owed FROM (SELECT number, array_agg(id) AS ids FROM wanted WHERE named GROUP BY 1 ORDER BY 1) o;

  PERFORM stafett.replay_events(number, ids, false, 'submit') FROM json_to_recordset(owed) AS o (number bigint, ids uuid[]);
  PERFORM stafett.resume_ordering(ARRAY(SELECT DISTINCT endpoint FROM unnest(taken) WHERE endpoint IS NOT NULL));
  PERFORM stafett.put_in_order(number, ids) FROM json_to_recordset(owed) AS o (number bigint, ids uuid[]);
  RETURN coalesce(cardinality(taken) = batch, false);
END $$;

CREATE FUNCTION stafett.recipients_of(this_tenant bigint, event_type text, event_channels text[], test_endpoint bigint) RETURNS TABLE(number bigint, id text, misses boolean)
    LANGUAGE sql STABLE ROWS 2
    AS $$
  SELECT number, id COLLATE "default", disabled_reason IS NOT NULL AND test_endpoint IS NULL FROM stafett.endpoints
  WHERE tenant = this_tenant AND deleted_at IS NULL
    AND coalesce(number = test_endpoint, stafett.is_subscribed(patterns, channels, event_type, event_channels))
$$;

CREATE FUNCTION stafett.record(results json, streaks json DEFAULT NULL::json, successes stafett.successes DEFAULT NULL::stafett.successes) RETURNS SETOF uuid
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
  moment timestamptz := clock_timestamp();
  lost uuid[];
BEGIN
  IF successes.ids <> '{}' THEN lost := stafett.record_successes(successes, moment); END IF;
  IF results IS NOT NULL THEN lost := lost || stafett.record_results(results, moment); END IF;
  IF streaks IS NOT NULL THEN PERFORM stafett.note_failures(streaks); END IF;
  IF lost <> '{}' THEN RETURN QUERY SELECT unnest(lost); END IF;
END $$;

CREATE FUNCTION stafett.record_endpoint_results(results json, streaks json, successes stafett.successes, notes json) RETURNS TABLE(tenant text, endpoint text, reason text, lost uuid, locked bigint)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
  -- One more success of a sound endpoint is written once a minute, since the counts have the time of the last, or once a
  -- second while its pace changes. Only its row can say so: it may have failed since the job was claimed.
  notes := (
    SELECT json_agg(note) FROM ROWS FROM (
      json_array_elements(notes), json_to_recordset(notes) AS (number bigint, error_type text, typical_ms integer)
    ) n (note, number, error_type, typical_ms)
    WHERE n.error_type IS NOT NULL OR (
      SELECT down_since IS NULL AND failed_types IS NULL AND last_success_at > now()
        - CASE WHEN abs(e.typical_ms - n.typical_ms) < 100 THEN interval '1 minute' ELSE interval '1 second' END
      FROM stafett.endpoints e WHERE e.number = n.number) IS NOT TRUE);
  IF results IS NULL AND notes IS NULL THEN
    RETURN QUERY SELECT NULL::text, NULL::text, NULL::text, id, NULL::bigint FROM stafett.record(NULL, streaks, successes) id;
    RETURN;
  END IF;

  -- One more success of a sound endpoint needs no lock.
  RETURN QUERY SELECT NULL::text, NULL::text, NULL::text, NULL::uuid, n.number
  FROM json_to_recordset(notes) AS n (number bigint, error_type text),
    LATERAL (SELECT down_since FROM stafett.endpoints WHERE number = n.number LIMIT 1) e
  WHERE CASE WHEN n.error_type IS NOT NULL OR e.down_since IS NOT NULL THEN
    (SELECT true FROM stafett.endpoints WHERE number = n.number FOR NO KEY UPDATE SKIP LOCKED) IS NULL
    OR EXISTS (
      SELECT FROM stafett.endpoint_lanes(n.number) l
      WHERE (SELECT true FROM stafett.breakers WHERE queue = l.queue AND destination = l.destination) IS DISTINCT FROM
        (SELECT true FROM stafett.breakers WHERE queue = l.queue AND destination = l.destination FOR UPDATE SKIP LOCKED)) END;
  IF FOUND THEN RETURN; END IF;

  RETURN QUERY SELECT (SELECT t.id::text FROM stafett.tenants t WHERE t.number = e.tenant), e.id::text, d.reason, NULL::uuid, NULL::bigint
  FROM stafett.note_endpoint_attempts(notes) d
  LEFT JOIN LATERAL (SELECT * FROM stafett.endpoints WHERE number = d.endpoint LIMIT 1) e ON true;

  IF EXISTS (SELECT FROM json_to_recordset(results) AS r (endpoint bigint) WHERE r.endpoint IS NOT NULL) THEN
    -- Failures from before an endpoint was enabled or mended must not open its breaker again.
    streaks := (
      SELECT json_agg(s) FROM json_array_elements(streaks) s
      WHERE (s ->> 'resets')::integer = (SELECT resets FROM stafett.endpoints WHERE number = (s ->> 'endpoint')::bigint));
    -- Their jobs go again at once. So does one that was to die with its endpoint, whose notice would have stood for it.
    results := (
      SELECT json_agg(CASE
        WHEN r ->> 'dead_reason' = 'endpoint disabled' AND e.is_active OR r ->> 'state' = 'pending' AND e.is_mended
        THEN r || '{"state":"pending","outcome":"retryable","delay_ms":0,"dead_reason":null}' ELSE r END)
      FROM jsonb_array_elements(results::jsonb) r LEFT JOIN LATERAL (
        SELECT disabled_reason IS NULL AS is_active, resets <> (r ->> 'resets')::integer AS is_mended
        FROM stafett.endpoints WHERE number = (r ->> 'endpoint')::bigint LIMIT 1
      ) e ON true);
  END IF;
  RETURN QUERY SELECT NULL::text, NULL::text, NULL::text, id, NULL::bigint FROM stafett.record(results, streaks, successes) id;
END $$;

CREATE FUNCTION stafett.record_results(results json, moment timestamp with time zone) RETURNS uuid[]
    LANGUAGE plpgsql
    AS $$
DECLARE
  lost uuid[];
  finished tid[];
  returned json;
BEGIN
  WITH reported AS MATERIALIZED (
    SELECT r.*, p.* FROM json_to_recordset(results) AS r (
      id uuid, claim uuid, state text, outcome text, started_ms float8, duration_ms integer, status integer,
      error_type text, error text, response text, dead_reason text, delay_ms float8, result text, skip_reason text
    ) LEFT JOIN LATERAL (
      SELECT ctid AS address, lane, first_due_at, attempts_spent, attempt_number, queue, sub_queue, destination, ordering_key,
        CASE WHEN planned_at IS NULL THEN trigger ELSE 'retry' END AS trigger
      FROM stafett.pending WHERE job_id = r.id AND claim = r.claim FOR UPDATE
    ) p ON true
  ), ended AS (
    INSERT INTO stafett.outcomes (job_id, lane, finished_at, first_due_at, success_started_at, success_duration_ms,
      success_status, success_trigger, attempts_spent, attempt_number, state, queue, sub_queue, destination, dead_reason,
      error_type, result, skip_reason)
    SELECT id, lane, moment, first_due_at, CASE WHEN outcome = 'success' THEN to_timestamp(started_ms / 1000) END,
      CASE WHEN outcome = 'success' THEN duration_ms END, CASE WHEN outcome = 'success' THEN status END,
      CASE WHEN outcome = 'success' THEN trigger END,
      attempts_spent + ((outcome <> 'lease_expired') IS TRUE)::integer, attempt_number + (outcome IS NOT NULL)::integer,
      state, queue, sub_queue, destination, dead_reason, error_type, result, skip_reason
    FROM reported WHERE address IS NOT NULL AND state <> 'pending'
  ), failed AS (
    INSERT INTO stafett.attempts (job_id, number, started_at, duration_ms, status, outcome, error_type, error, response, trigger)
    SELECT id, attempt_number + 1, to_timestamp(started_ms / 1000), duration_ms, status, outcome, error_type, error,
      decode(response, 'base64'), trigger
    FROM reported WHERE address IS NOT NULL AND outcome <> 'success'
  ), touched AS (
    INSERT INTO stafett.touched_ordering_keys
    SELECT queue, ordering_key FROM reported WHERE ordering_key IS NOT NULL AND state <> 'pending'
  )
  SELECT array_agg(id) FILTER (WHERE address IS NULL),
    array_agg(address) FILTER (WHERE address IS NOT NULL AND state <> 'pending'),
    json_agg(json_build_object('address', address, 'outcome', outcome, 'error_type', error_type, 'delay_ms', delay_ms))
      FILTER (WHERE address IS NOT NULL AND state = 'pending')
  INTO lost, finished, returned FROM reported;

  -- New statements, whose snapshots see the row versions that were locked above.
  DELETE FROM stafett.pending WHERE ctid = ANY (finished);
  IF returned IS NOT NULL THEN
    WITH unclaimed AS (
      UPDATE stafett.pending p SET claim = NULL, lease_until = NULL, limit_key = NULL,
        -- When an early attempt fails, the job waits for the time that was planned, unless it is to go again at once.
        run_at = coalesce(CASE WHEN r.outcome = 'retryable' AND r.delay_ms > 0 THEN p.planned_at END,
          moment + make_interval(secs => r.delay_ms / 1000), p.run_at),
        attempt_number = p.attempt_number + (r.outcome IS NOT NULL)::integer,
        attempts_spent = p.attempts_spent + ((r.outcome = 'retryable' AND p.planned_at IS NULL) IS TRUE)::integer,
        lapses = p.lapses + ((r.outcome = 'lease_expired') IS TRUE)::integer,
        trigger = CASE WHEN r.outcome IS NULL THEN p.trigger ELSE 'backoff' END,
        error_type = coalesce(r.error_type, p.error_type)
      FROM json_to_recordset(returned) AS r (address tid, outcome text, error_type text, delay_ms float8)
      WHERE p.ctid = r.address
      RETURNING p.queue, p.sub_queue, p.destination, p.run_at
    )
    INSERT INTO stafett.lane_changes (queue, sub_queue, destination, due_at)
    SELECT queue, sub_queue, destination, min(run_at) FROM unclaimed GROUP BY 1, 2, 3;
  END IF;
  RETURN lost;
END $$;

CREATE FUNCTION stafett.record_successes(given stafett.successes, moment timestamp with time zone) RETURNS uuid[]
    LANGUAGE plpgsql
    AS $$
DECLARE
  recorded uuid[];
BEGIN
  WITH ended AS (
    DELETE FROM stafett.pending WHERE job_id = ANY (given.ids) AND claim = (given.claims)[width_bucket(job_id, given.ids)]
    RETURNING width_bucket(job_id, given.ids) AS n, job_id, lane, first_due_at, attempts_spent, attempt_number, queue, sub_queue,
      destination, CASE WHEN planned_at IS NULL THEN trigger ELSE 'retry' END AS trigger
  ), stored AS (
    INSERT INTO stafett.outcomes (job_id, lane, finished_at, first_due_at, success_started_at, success_duration_ms,
      success_status, success_trigger, attempts_spent, attempt_number, state, queue, sub_queue, destination)
    SELECT job_id, lane, moment, first_due_at, to_timestamp((given.started_ms)[n] / 1000::float8), (given.durations_ms)[n],
      nullif((given.statuses)[n], 0), trigger, attempts_spent + 1, attempt_number + 1, 'succeeded', queue, sub_queue, destination
    FROM ended RETURNING job_id
  )
  SELECT ARRAY(SELECT job_id FROM stored) INTO recorded;
  IF cardinality(recorded) = cardinality(given.ids) THEN RETURN '{}'; END IF;
  RETURN ARRAY(SELECT unnest(given.ids) EXCEPT SELECT unnest(recorded));
END $$;

CREATE FUNCTION stafett.redrive(ids uuid[], new_message_id boolean, only_state text DEFAULT NULL::text) RETURNS TABLE(job_id uuid)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
DECLARE
  taken uuid[];
BEGIN
  taken := (stafett.insert_jobs(stafett.take_finished(ARRAY(
    SELECT job_id FROM stafett.outcomes o WHERE job_id = ANY (ids) AND coalesce(state = only_state, true)
      -- The message id of an event's job is the event's id.
      AND (NOT new_message_id OR (SELECT event_id FROM stafett.jobs WHERE id = o.job_id) IS NULL)
    -- In the order of their ids, so that two operations on the same jobs take turns and do not deadlock.
    ORDER BY job_id FOR UPDATE
  ), 'redrive'))).ids;
  IF new_message_id THEN
    INSERT INTO stafett.earlier_message_ids (job_id, message_id)
    SELECT id, message_id FROM stafett.jobs WHERE id = ANY (taken) AND message_id IS NOT NULL;
    UPDATE stafett.jobs SET message_id = stafett.new_id((date_part('epoch', clock_timestamp()) * 1000000)::bigint)
    WHERE id = ANY (taken);
  END IF;
  RETURN QUERY SELECT unnest(taken);
END $$;

CREATE FUNCTION stafett.redrive_refusals(ids uuid[]) RETURNS TABLE(job_id uuid, reason text)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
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

CREATE FUNCTION stafett.refund_skips(skips json) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
  skip record;
BEGIN
  FOR skip IN
    SELECT queue, destination, count(*) FILTER (WHERE limited) AS turns,
      (SELECT next_probe_at > now() FROM stafett.breakers WHERE queue = s.queue AND destination = s.destination) AS is_open
    FROM json_to_recordset(skips) AS s (queue text, destination text, limited boolean) GROUP BY 1, 2
  LOOP
    IF skip.turns > 0 THEN
      UPDATE stafett.rates SET last_at = last_at - (needed_until - last_at) * skip.turns,
        needed_until = needed_until - (needed_until - last_at) * skip.turns
      WHERE limit_key = (
        SELECT limit_key FROM stafett.rates WHERE limit_key = stafett.limit_key(skip.queue, skip.destination) FOR UPDATE SKIP LOCKED);
    END IF;
    IF skip.is_open THEN
      UPDATE stafett.breakers SET next_probe_at = now(), probes = greatest(probes - 1, 0) WHERE (queue, destination) = (
        SELECT queue, destination FROM stafett.breakers
        WHERE queue = skip.queue AND destination = skip.destination AND next_probe_at > now() FOR UPDATE SKIP LOCKED);
    END IF;
  END LOOP;
END $$;

CREATE FUNCTION stafett.refuse(problem text) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
  stack text;
BEGIN
  GET DIAGNOSTICS stack = PG_CONTEXT;
  RAISE invalid_parameter_value
  USING MESSAGE = concat_ws(': ', substring(stack FROM '(stafett\.(?:enqueue|publish))\('), problem);
END $$;

CREATE FUNCTION stafett.renew(leases json) RETURNS SETOF uuid
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
  RETURN QUERY
  WITH leased AS MATERIALIZED (
    SELECT p.ctid AS address, l.lease_ms
    FROM json_to_recordset(leases) AS l (id uuid, claim uuid, lease_ms float8),
      LATERAL (SELECT ctid FROM stafett.pending WHERE job_id = l.id AND claim = l.claim FOR UPDATE SKIP LOCKED) p
  )
  UPDATE stafett.pending p SET lease_until = clock_timestamp() + make_interval(secs => leased.lease_ms / 1000)
  FROM leased WHERE p.ctid = leased.address
  RETURNING p.job_id;
END $$;

CREATE FUNCTION stafett.repeated_event(tenant bigint, idempotency_key text, message_id text, type text, channels text[], body bytea) RETURNS stafett.added_event
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_variable
DECLARE
  earlier stafett.events;
  added stafett.added_event;
BEGIN
  SELECT * INTO earlier FROM stafett.events v WHERE v.tenant = tenant AND v.message_id = message_id COLLATE "C";
  IF NOT FOUND THEN
    SELECT * INTO earlier FROM stafett.events v WHERE v.tenant = tenant AND v.idempotency_key = idempotency_key COLLATE "C";
  END IF;
  IF NOT FOUND THEN
    RAISE serialization_failure USING MESSAGE = 'the event with this idempotency_key or message_id has just expired; try again';
  END IF;
  added.id := earlier.id;
  added.outcome := CASE WHEN earlier.type = type COLLATE "C" AND earlier.body = body
    AND (message_id IS NULL OR earlier.message_id = message_id COLLATE "C")
    AND (num_nonnulls(earlier.channels, channels) = 0 OR earlier.channels @> channels AND earlier.channels <@ channels)
    THEN 'duplicate' ELSE 'conflict' END;
  RETURN added;
END $$;

CREATE FUNCTION stafett.replay_events(endpoint bigint, ids uuid[], everything boolean, trigger text DEFAULT 'replay'::text) RETURNS integer
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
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

CREATE FUNCTION stafett.require_read_committed() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE invalid_transaction_state USING
      MESSAGE = 'ordering keys and destination limits need default_transaction_isolation = read committed';
  END IF;
END $$;

CREATE FUNCTION stafett.rescue() RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  results json;
BEGIN
  -- After a restart of the database, those who hold results get to record them first.
  IF now() - pg_postmaster_start_time() BETWEEN '0' AND '3 s' THEN RETURN; END IF;
  SELECT json_agg(json_build_object(
      'id', job_id, 'claim', claim, 'outcome', 'lease_expired', 'error_type', 'LEASE_EXPIRED',
      'started_ms', date_part('epoch', lease_until) * 1000, 'duration_ms', 0,
      'state', CASE WHEN is_last THEN 'dead' ELSE 'pending' END, 'delay_ms', CASE WHEN lapses >= 9 THEN 3600000 END,
      'dead_reason', CASE WHEN is_last THEN 'lease expired' END))
  INTO results FROM (
    SELECT *, lapses >= 9 AND (lapses >= 9 + 72 OR (SELECT number FROM stafett.pull_endpoint_of(p.destination)) IS NULL) AS is_last
    FROM stafett.pending p WHERE lease_until < now() LIMIT 5000 FOR UPDATE SKIP LOCKED
  ) lapsed;
  IF results IS NOT NULL THEN PERFORM stafett.record(results); END IF;
END $$;

CREATE FUNCTION stafett.reset_endpoint(endpoint bigint, enable boolean) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  UPDATE stafett.endpoints SET failing_since = NULL, typical_ms = NULL, resets = resets + 1,
    closing = closing AND NOT enable, pulled_until = CASE WHEN pulled_until < now() THEN now() ELSE pulled_until END,
    disabled_reason = CASE WHEN NOT enable THEN disabled_reason END, disabled_at = CASE WHEN NOT enable THEN disabled_at END
  WHERE number = endpoint;
  PERFORM stafett.retry_endpoint(endpoint);
END $$;

CREATE FUNCTION stafett.resume_ordering(endpoints bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  IF endpoints = '{}' THEN RETURN; END IF;
  -- So every `promote` has either ended, and we see its keys, or will see that the endpoints have caught up.
  PERFORM pg_advisory_xact_lock(hashtextextended('stafett ordering', 0));
  INSERT INTO stafett.touched_ordering_keys
  SELECT k.* FROM unnest(endpoints) endpoint, stafett.endpoint_lanes(endpoint) l,
    LATERAL (SELECT DISTINCT queue, ordering_key FROM stafett.waiting WHERE lane = l.lane) k;
END $$;

CREATE FUNCTION stafett.retry_endpoint(endpoint bigint) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  UPDATE stafett.endpoints SET changed_at = clock_timestamp(), hurry_after = '-infinity', hurry_again = true,
    failed_types = NULL
  WHERE number = endpoint;
  DELETE FROM stafett.breakers WHERE (queue, destination) IN (SELECT queue, destination FROM stafett.endpoint_lanes(endpoint));
  PERFORM stafett.hurry_endpoint(endpoint, 1000);
END $$;

CREATE FUNCTION stafett.retry_job(job uuid) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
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

CREATE FUNCTION stafett.seen_by(earlier pg_snapshot, xid xid8) RETURNS boolean
    LANGUAGE sql STABLE
    RETURN ((xid IS NULL) OR pg_visible_in_snapshot(xid, earlier) OR (NOT pg_visible_in_snapshot(xid, pg_current_snapshot())));

CREATE FUNCTION stafett.signs_of_work(asked text[]) RETURNS SETOF text
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
  RETURN QUERY SELECT sign FROM unnest(asked) sign WHERE CASE sign
    -- No lease can be renewed on a read-only server. Its chore must fail there, so that it waits for renewals afterwards.
    WHEN 'lapsed leases' THEN EXISTS (SELECT FROM stafett.pending WHERE lease_until < now())
      OR current_setting('transaction_read_only')::boolean
    WHEN 'unclaimed jobs' THEN EXISTS (SELECT FROM stafett.pending WHERE lease_until IS NULL)
    WHEN 'touched keys' THEN EXISTS (SELECT FROM stafett.touched_ordering_keys)
    WHEN 'unfolded changes' THEN EXISTS (SELECT FROM stafett.unfolded_changes)
    WHEN 'closing endpoints' THEN EXISTS (SELECT FROM stafett.endpoints WHERE closing)
    WHEN 'hurried endpoints' THEN EXISTS (SELECT FROM stafett.endpoints WHERE hurry_after IS NOT NULL)
    WHEN 'deleted tenants' THEN EXISTS (SELECT FROM stafett.tenants WHERE deleted_at IS NOT NULL)
    WHEN 'endpoints catching up' THEN EXISTS (SELECT FROM stafett.rechecks) OR EXISTS (SELECT FROM stafett.replays) END;
END $$;

CREATE FUNCTION stafett.sub_queue_key(queue text, sub_queue text, part text) RETURNS bigint
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN hashtextextended((((((queue COLLATE "C") || ' '::text) || sub_queue) || ' '::text) || part), (0)::bigint);

CREATE FUNCTION stafett.svix_notice(notice_type text, notice json) RETURNS TABLE(svix_type text, svix_data json)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $_$
DECLARE
  layout constant text := 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"';
  uid constant text := '^[A-Za-z0-9._-]+$';
  e stafett.endpoints;
  job uuid;
  names jsonb;
BEGIN
  svix_type := CASE notice_type WHEN 'job.dead' THEN 'message.attempt.exhausted' WHEN 'endpoint.disabled' THEN notice_type
    WHEN 'endpoint.failing' THEN 'message.attempt.failing' WHEN 'endpoint.recovered' THEN 'message.attempt.recovered' END;
  IF notice_type = 'job.dead' THEN
    job := notice ->> 'id';
    SELECT * INTO e FROM stafett.endpoints WHERE number = (SELECT endpoint FROM stafett.jobs WHERE id = job);
  ELSIF svix_type IS NOT NULL THEN
    SELECT * INTO e FROM stafett.endpoints WHERE tenant = (SELECT number FROM stafett.tenant_named(notice ->> 'tenant'))
      AND id = (notice ->> 'endpoint') COLLATE "C" AND deleted_at IS NULL;
  END IF;
  IF e.number IS NULL THEN RETURN; END IF;
  SELECT jsonb_build_object('appId', coalesce(alias, id), 'appUid', CASE WHEN id ~ uid AND id !~ '^app_' THEN id END,
    'endpointId', coalesce(e.alias, e.id))
  INTO names FROM stafett.tenants WHERE number = e.tenant;

  IF notice_type = 'endpoint.disabled' THEN
    svix_data := names || jsonb_build_object('endpointUid', CASE WHEN e.id !~ '^ep_' THEN e.id END,
      'failSince', to_char(coalesce(e.failing_since, now()) AT TIME ZONE 'UTC', layout),
      'trigger', CASE notice ->> 'reason' WHEN 'manual' THEN 'manual' ELSE 'automatic' END);
    RETURN NEXT;
    RETURN;
  END IF;

  -- Svix tells of a message where we tell of an endpoint, so one of its latest stands for the rest.
  IF job IS NULL THEN
    SELECT j.job_id INTO job FROM stafett.endpoint_lanes(e.number) l, LATERAL (
      (SELECT job_id FROM stafett.outcomes
       WHERE lane = l.lane AND state = CASE notice_type WHEN 'endpoint.failing' THEN 'dead' ELSE 'succeeded' END COLLATE "C"
       ORDER BY job_id DESC LIMIT 1)
      UNION ALL
      (SELECT job_id FROM stafett.pending
       WHERE notice_type = 'endpoint.failing' AND error_type IS NOT NULL AND lane = l.lane AND lease_until IS NULL
       ORDER BY run_at DESC LIMIT 1)
      UNION ALL
      (SELECT job_id FROM stafett.pending
       WHERE notice_type = 'endpoint.failing' AND error_type IS NOT NULL
         AND limit_key = stafett.limit_key(l.queue, l.destination) AND lease_until IS NOT NULL LIMIT 1)
    ) j WHERE NOT l.test ORDER BY 1 DESC LIMIT 1;
  END IF;
  SELECT names || jsonb_build_object('msgId', coalesce(v.message_id, v.id::text, ''),
    'msgEventId', CASE WHEN v.idempotency_key ~ uid THEN v.idempotency_key END,
    'lastAttempt', jsonb_build_object('id', coalesce(a.id, ''), 'responseStatusCode', coalesce(a.status, 0),
      'timestamp', to_char(coalesce(a.started_at, now()) AT TIME ZONE 'UTC', layout)))
  INTO svix_data FROM (SELECT) one
  LEFT JOIN stafett.events v ON v.id = (SELECT event_id FROM stafett.jobs WHERE id = job)
  LEFT JOIN (SELECT * FROM stafett.attempt_history WHERE job_id = job ORDER BY number DESC LIMIT 1) a ON true;
  RETURN NEXT;
END $_$;

CREATE FUNCTION stafett.sweep_lanes(start bigint, batch integer) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
  resume bigint;
BEGIN
  WITH RECURSIVE heads AS (
    (SELECT lane, run_at, queue, sub_queue, destination, 0 AS place FROM stafett.pending
      WHERE lease_until IS NULL AND lane >= start ORDER BY lane, run_at LIMIT 1)
    UNION ALL
    SELECT later.*, place + 1 FROM heads, LATERAL (
      SELECT lane, run_at, queue, sub_queue, destination FROM stafett.pending
      WHERE lease_until IS NULL AND lane > heads.lane ORDER BY lane, run_at LIMIT 1
    ) later WHERE place < batch
  ), noted AS (
    INSERT INTO stafett.lane_changes (queue, sub_queue, destination, due_at)
    SELECT queue, sub_queue, destination, run_at FROM heads
    WHERE (SELECT due_at <= run_at FROM stafett.lanes WHERE lane = heads.lane) IS NOT TRUE
  )
  SELECT lane INTO resume FROM heads WHERE place = batch;
  RETURN resume;
END $$;

CREATE FUNCTION stafett.take_finished(ids uuid[], next_trigger text) RETURNS stafett.new_job[]
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  jobs stafett.new_job[];
BEGIN
  WITH taken AS (
    DELETE FROM stafett.outcomes WHERE job_id = ANY (ids) AND job_id NOT IN (SELECT job_id FROM stafett.redrive_refusals(ids))
    RETURNING *
  ), history AS (
    INSERT INTO stafett.attempts (job_id, number, started_at, duration_ms, status, outcome, trigger)
    SELECT job_id, attempt_number, success_started_at, success_duration_ms, success_status, 'success', success_trigger
    FROM taken WHERE success_started_at IS NOT NULL
  )
  SELECT array_agg(stafett.new_job(t.queue, t.sub_queue, j.kind, t.destination, j.size, id => t.job_id, endpoint => j.endpoint,
    ordering_key => j.ordering_key, trigger => next_trigger, attempt_number => t.attempt_number) ORDER BY t.job_id)
  INTO jobs FROM taken t, LATERAL (
    SELECT kind, endpoint, ordering_key, CASE WHEN event_id IS NULL THEN octet_length(body)
      ELSE (SELECT octet_length(v.body) FROM stafett.events v WHERE v.id = event_id) END AS size
    FROM stafett.jobs WHERE id = t.job_id LIMIT 1
  ) j;
  RETURN jobs;
END $$;

CREATE TABLE stafett.tenants (
    number bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    deleted_at timestamp with time zone,
    id text NOT NULL COLLATE pg_catalog."C",
    name text,
    name_key text COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    sub_queue text NOT NULL COLLATE pg_catalog."C",
    sub_queues text[] NOT NULL,
    metadata json DEFAULT '{}'::json NOT NULL,
    readers text[],
    alias text COLLATE pg_catalog."C",
    changed_at timestamp with time zone
);

CREATE FUNCTION stafett.tenant_named(wanted text) RETURNS SETOF stafett.tenants
    LANGUAGE sql STABLE ROWS 1
    AS $$
  (SELECT * FROM stafett.tenants WHERE id = ANY (ARRAY[wanted COLLATE "C"]) AND deleted_at IS NULL ORDER BY id)
  UNION ALL
  (SELECT * FROM stafett.tenants WHERE alias = ANY (ARRAY[wanted COLLATE "C"]) AND deleted_at IS NULL ORDER BY alias)
  LIMIT 1
$$;

CREATE FUNCTION stafett.tenant_of(tenant text, tenant_number bigint DEFAULT NULL::bigint, places text[] DEFAULT NULL::text[]) RETURNS TABLE(number bigint, queue text, sub_queue text, allowed boolean)
    LANGUAGE sql STABLE ROWS 1
    AS $$
  SELECT number, queue, sub_queue, coalesce(number = tenant_number, queue || ' ' || sub_queue = ANY (places), false)
  FROM stafett.tenant_named(tenant)
$$;

CREATE FUNCTION stafett.tidy() RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtextextended('stafett tallies', 0)) THEN RETURN; END IF;
  DELETE FROM stafett.rollups WHERE minute < now() - interval '7 days';
  DELETE FROM stafett.lane_rollups WHERE bucket < now() - interval '65 minutes';
  DELETE FROM stafett.tallies WHERE empty_since < now() - interval '65 minutes';
  DELETE FROM stafett.sub_queue_tallies
  WHERE (stored, succeeded, dead, cancelled) = (0, 0, 0, 0) AND changed_at < now() - interval '65 minutes';
  DELETE FROM stafett.rates WHERE limit_key IN (
    SELECT limit_key FROM stafett.rates WHERE needed_until < now() - interval '1 minute' FOR UPDATE SKIP LOCKED);
  DELETE FROM stafett.breakers WHERE (queue, destination) IN (
    SELECT queue, destination FROM stafett.breakers
    WHERE greatest(failed_at, next_probe_at) < now() - interval '1 day' FOR UPDATE SKIP LOCKED);
END $$;

CREATE FUNCTION stafett.unicode_host(host text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
DECLARE
  known CONSTANT text := '^[-a-z0-9._'
    -- Latin, Greek, Cyrillic and Armenian, in lower case.
    'ß-öø-ÿāăąćĉċčďđēĕėęěĝğġģĥħĩīĭįıĵķĺļľłńņňŋōŏőœŕŗřśŝşšţťŧũūŭůűųŵŷźżžơưǎǐǒǔșțəẁẃẅ'
    'ạảấầẩẫậắằẳẵặẹẻẽếềểễệỉịọỏốồổỗộớờởỡợụủứừửữựỳỵỷỹΐά-ώа-џґғқңүұҳһәөա-ֆ'
    -- Hebrew to Myanmar, Georgian, Ethiopic, Khmer, kana, ideographs and Hangul.
    '\u05d0-\u109f\u10d0-\u10fa\u1200-\u137f\u1780-\u17b3\u17b6-\u17dd\u3005-\u3007\u3041-\u30fe\u3400-\u9fff\uac00-\ud7a3'
    -- Emoji.
    '\u2600-\u27bf\U0001f300-\U0001faff]+$';
BEGIN
  IF getdatabaseencoding() <> 'UTF8' THEN RETURN NULL; END IF;
  -- NFKC turns some symbols into a final sigma, and UTS 46 into the other one.
  IF normalize(replace(host, 'ς', ''), NFKC) ~ 'ς' THEN RETURN NULL; END IF;
  host := translate(normalize(host, NFKC), '。', '.');
  -- The lower case of these depends on the locale, or on their place in the word.
  IF host ~ '[İΣẞ]' THEN RETURN NULL; END IF;
  -- ASCII goes first, since a Turkish locale would make a dotless letter of I.
  host := lower(lower(host COLLATE "C") COLLATE "default");
  IF host !~ known THEN RETURN NULL; END IF;
  RETURN (SELECT string_agg(stafett.punycode(label), '.' ORDER BY n)
    FROM unnest(string_to_array(host, '.')) WITH ORDINALITY AS labels (label, n));
END $_$;

CREATE FUNCTION stafett.unindex_jobs() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
  DELETE FROM stafett.job_labels WHERE ctid = ANY (ARRAY(
    SELECT (SELECT ctid FROM stafett.job_labels WHERE label = (key || ':' || value) COLLATE "C" AND job_id = changed.id)
    FROM changed, jsonb_each_text(labels) WHERE labels IS NOT NULL));
  DELETE FROM stafett.earlier_message_ids WHERE job_id = ANY (ARRAY(SELECT id FROM changed WHERE message_id IS NOT NULL));
  RETURN NULL;
END $$;

CREATE FUNCTION stafett.url_rest(url text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN replace(regexp_replace(url, '^[^/]*//([^/?#]*@)?[^/?#]*/?'::text, '\1/'::text), ''''::text, '%27'::text);

CREATE FUNCTION stafett.wake() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  -- Each notification moves the clock on by its pause. It is further ahead than a second only if the time was set back.
  ahead_ms float8 := pg_sequence_last_value('stafett.wake_clock') - date_part('epoch', clock_timestamp()) * 1000;
BEGIN
  IF ahead_ms BETWEEN 180 AND 1000 THEN RETURN NULL; END IF;
  -- The poll finds later jobs. Postgres cannot prepare a transaction that has a notification.
  IF NEW.due_at > clock_timestamp() + interval '1 minute' OR left(current_query(), 40) ~* '^\s*prepare\s+transaction' THEN
    RETURN NULL;
  END IF;
  -- After SET CONSTRAINTS ALL IMMEDIATE this runs long before the commit, so a holder silences others only for a while.
  IF NOT pg_try_advisory_xact_lock(hashtextextended('stafett wake', 0)) AND ahead_ms BETWEEN -100 AND 1000 THEN
    RETURN NULL;
  END IF;
  PERFORM setval('stafett.wake_clock', (date_part('epoch', clock_timestamp()) * 1000
      + CASE WHEN ahead_ms BETWEEN 0 AND 1000 THEN ahead_ms ELSE 0 END
      + coalesce(nullif(current_setting('stafett.wake_ms', true), ''), '20')::integer)::bigint),
    pg_notify('stafett_jobs', CASE WHEN NEW.ordered THEN 'ordered' ELSE json_build_array(json_build_array(
      NEW.queue, NEW.sub_queue, NEW.destination, floor(date_part('epoch', NEW.due_at) * 1000)::bigint))::text END);
  RETURN NULL;
END $$;

CREATE TABLE stafett.alert_notifications (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    place bigint NOT NULL,
    alert_id uuid,
    topic text,
    channel text NOT NULL,
    event text NOT NULL,
    message json NOT NULL,
    recipients json,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    next_attempt_at timestamp with time zone DEFAULT now() NOT NULL,
    attempted_at timestamp with time zone,
    error text,
    settings_hash text,
    CONSTRAINT alert_notifications_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'sent'::text, 'failed'::text])))
);

ALTER TABLE stafett.alert_notifications ALTER COLUMN place ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME stafett.alert_notifications_place_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE stafett.alert_turns (
    single boolean DEFAULT true NOT NULL,
    taken_at timestamp with time zone,
    evaluated_at timestamp with time zone,
    version integer DEFAULT 0 NOT NULL,
    CONSTRAINT alert_turns_single_check CHECK (single)
);

CREATE TABLE stafett.alerts (
    id uuid NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL,
    "position" integer NOT NULL,
    summary text NOT NULL,
    value double precision NOT NULL,
    threshold double precision,
    started_at timestamp with time zone NOT NULL,
    fired_at timestamp with time zone,
    notified_at timestamp with time zone,
    resolved_at timestamp with time zone,
    channels json NOT NULL,
    rules json,
    closed boolean DEFAULT false NOT NULL
);

CREATE TABLE stafett.attempts (
    job_id uuid NOT NULL,
    started_at timestamp with time zone NOT NULL,
    number integer NOT NULL,
    duration_ms integer NOT NULL,
    status integer,
    outcome text NOT NULL,
    error_type text,
    error text,
    response bytea,
    xid xid8 DEFAULT pg_current_xact_id(),
    trigger text
);

CREATE TABLE stafett.outcomes (
    job_id uuid NOT NULL,
    lane bigint NOT NULL,
    finished_at timestamp with time zone NOT NULL,
    first_due_at timestamp with time zone NOT NULL,
    success_started_at timestamp with time zone,
    success_duration_ms integer,
    success_status integer,
    attempts_spent integer NOT NULL,
    attempt_number integer NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    sub_queue text NOT NULL COLLATE pg_catalog."C",
    destination text NOT NULL COLLATE pg_catalog."C",
    dead_reason text,
    error_type text,
    result text,
    xid xid8 DEFAULT pg_current_xact_id(),
    success_trigger text,
    skip_reason text
)
WITH (autovacuum_vacuum_scale_factor='0.05');

CREATE VIEW stafett.attempt_history AS
 SELECT stored.job_id,
    stored.number,
    stored.started_at,
    stored.duration_ms,
    stored.outcome,
    stored.status,
    stored.error_type,
    stored.error,
    stored.response,
    (((stored.job_id)::text || '_'::text) || lpad(to_hex(stored.number), 8, '0'::text)) AS id,
    COALESCE(stored.trigger, 'submit'::text) AS trigger
   FROM ( SELECT attempts.job_id,
            attempts.number,
            attempts.started_at,
            attempts.duration_ms,
            attempts.outcome,
            attempts.status,
            attempts.error_type,
            attempts.error,
            attempts.response,
            attempts.trigger
           FROM stafett.attempts
        UNION ALL
         SELECT outcomes.job_id,
            outcomes.attempt_number,
            outcomes.success_started_at,
            outcomes.success_duration_ms,
            'success'::text,
            outcomes.success_status,
            NULL::text,
            NULL::text,
            NULL::bytea,
            outcomes.success_trigger
           FROM stafett.outcomes
          WHERE (outcomes.success_started_at IS NOT NULL)) stored;

CREATE TABLE stafett.audit_log (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    updated_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    principal_name text NOT NULL,
    action text NOT NULL,
    queue text,
    target text,
    count bigint,
    details json,
    CONSTRAINT audit_log_count_check CHECK ((count >= 0))
);

CREATE TABLE stafett.autoscale_reports (
    queue text NOT NULL COLLATE pg_catalog."C",
    holder uuid NOT NULL,
    report json NOT NULL
);

CREATE TABLE stafett.autoscaler (
    single boolean DEFAULT true NOT NULL,
    holder uuid NOT NULL,
    host text NOT NULL,
    until timestamp with time zone NOT NULL,
    CONSTRAINT autoscaler_single_check CHECK (single)
);

CREATE TABLE stafett.breakers (
    queue text NOT NULL COLLATE pg_catalog."C",
    destination text NOT NULL COLLATE pg_catalog."C",
    failures integer NOT NULL,
    next_probe_at timestamp with time zone,
    failed_at timestamp with time zone NOT NULL,
    probes integer DEFAULT 0 NOT NULL,
    probed_types text[] DEFAULT '{}'::text[] NOT NULL,
    examined_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    next_jobs uuid[] DEFAULT '{}'::uuid[] NOT NULL
);

CREATE TABLE stafett.rechecks (
    event_id uuid NOT NULL,
    endpoint bigint,
    destination text COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='1000');

ALTER TABLE ONLY stafett.rechecks REPLICA IDENTITY FULL;

CREATE TABLE stafett.replays (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    endpoint bigint NOT NULL,
    lease_until timestamp with time zone NOT NULL,
    destination text NOT NULL COLLATE pg_catalog."C",
    progress json NOT NULL
);

CREATE VIEW stafett.catching_up AS
 SELECT rechecks.destination
   FROM stafett.rechecks
UNION ALL
 SELECT replays.destination
   FROM stafett.replays;

CREATE TABLE stafett.deleted_successes (
    event_id uuid NOT NULL,
    job_id uuid NOT NULL
);

CREATE TABLE stafett.earlier_message_ids (
    job_id uuid NOT NULL,
    message_id uuid NOT NULL
);

CREATE TABLE stafett.endpoint_history (
    endpoint bigint NOT NULL,
    changed_at timestamp with time zone NOT NULL,
    url text NOT NULL,
    headers jsonb NOT NULL,
    urls_key_id text,
    sealed_urls bytea
);

ALTER TABLE stafett.endpoints ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME stafett.endpoints_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE stafett.event_labels (
    tenant bigint NOT NULL,
    event_id uuid NOT NULL,
    label text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE stafett.event_types (
    type text NOT NULL COLLATE pg_catalog."C",
    description text,
    example text,
    schema text,
    archived boolean DEFAULT false NOT NULL,
    deprecated boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    changed_at timestamp with time zone DEFAULT now() NOT NULL,
    request_key text
);

CREATE TABLE stafett.jobs (
    id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    message_id uuid,
    queue text NOT NULL COLLATE pg_catalog."C",
    sub_queue text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    destination text NOT NULL COLLATE pg_catalog."C",
    url text,
    method text,
    headers jsonb,
    body_type text NOT NULL,
    idempotency_key text COLLATE pg_catalog."C",
    ordering_key text COLLATE pg_catalog."C",
    handler text,
    handler_version text,
    body bytea NOT NULL,
    labels jsonb,
    notice boolean,
    event_id uuid,
    tenant bigint,
    endpoint bigint,
    test boolean
);

CREATE VIEW stafett.job_contents AS
 SELECT j.id,
    COALESCE(v.message_id, (COALESCE(j.event_id, j.message_id, j.id))::text) AS message_id,
    j.created_at,
    j.queue,
    j.sub_queue,
    j.kind,
    j.destination,
    COALESCE(j.url, ( SELECT NULLIF(endpoints.url, 'https://pull.invalid'::text) AS "nullif"
           FROM stafett.endpoints
          WHERE (endpoints.number = j.endpoint))) AS url,
    j.method,
    COALESCE(v.headers, j.headers) AS headers,
    j.body_type,
    COALESCE(v.body, j.body) AS body,
    COALESCE(v.labels, j.labels) AS labels,
    COALESCE(v.idempotency_key, j.idempotency_key) AS idempotency_key,
    COALESCE(v.ordering_key, j.ordering_key) AS ordering_key,
    j.handler,
    j.handler_version,
    j.notice,
    j.event_id,
    v.type,
    v.channels,
    j.test,
    j.endpoint,
    ( SELECT tenants.id
           FROM stafett.tenants
          WHERE (tenants.number = j.tenant)) AS tenant_id,
    ( SELECT endpoints.id
           FROM stafett.endpoints
          WHERE (endpoints.number = j.endpoint)) AS endpoint_id
   FROM (stafett.jobs j
     LEFT JOIN LATERAL ( SELECT events.id,
            events.tenant,
            events.created_at,
            events.kept_since,
            events.test,
            events.missed,
            events.kept_as,
            events.queue,
            events.type,
            events.idempotency_key,
            events.ordering_key,
            events.labels,
            events.body,
            events.addressees,
            events.message_id,
            events.channels,
            events.headers
           FROM stafett.events
          WHERE (events.id = j.event_id)
         LIMIT 1) v ON (true));

CREATE TABLE stafett.job_labels (
    job_id uuid NOT NULL,
    label text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE stafett.kept_answers (
    key text NOT NULL COLLATE pg_catalog."C",
    endpoint bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    master_key_id text NOT NULL,
    sealed bytea NOT NULL
);

CREATE TABLE stafett.lane_changes (
    at timestamp with time zone DEFAULT now() NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    sub_queue text NOT NULL COLLATE pg_catalog."C",
    destination text NOT NULL COLLATE pg_catalog."C",
    stored bigint DEFAULT 0 NOT NULL,
    succeeded bigint DEFAULT 0 NOT NULL,
    dead bigint DEFAULT 0 NOT NULL,
    cancelled bigint DEFAULT 0 NOT NULL,
    failed_attempts bigint DEFAULT 0 NOT NULL,
    duration_ms bigint DEFAULT 0 NOT NULL,
    latency_ms bigint DEFAULT 0 NOT NULL,
    error_type text,
    due_at timestamp with time zone,
    ordered boolean,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    skipped bigint DEFAULT 0 NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='1000', vacuum_truncate='false', autovacuum_vacuum_cost_delay='0');

ALTER TABLE ONLY stafett.lane_changes REPLICA IDENTITY FULL;

CREATE TABLE stafett.lane_rollups (
    bucket timestamp with time zone NOT NULL,
    lane bigint NOT NULL,
    succeeded bigint NOT NULL,
    failed_attempts bigint NOT NULL,
    duration_ms bigint NOT NULL,
    latency_ms bigint NOT NULL
)
WITH (fillfactor='70');

CREATE TABLE stafett.lanes (
    lane bigint NOT NULL,
    due_at timestamp with time zone NOT NULL,
    xid xid8,
    queue text NOT NULL COLLATE pg_catalog."C",
    sub_queue text NOT NULL COLLATE pg_catalog."C",
    destination text NOT NULL COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_scale_factor='0.01', autovacuum_vacuum_threshold='1000', vacuum_truncate='false');

CREATE TABLE stafett.machine_backoffs (
    queue text NOT NULL COLLATE pg_catalog."C",
    backoff json NOT NULL
);

CREATE TABLE stafett.machines (
    name text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    provider text NOT NULL,
    account json NOT NULL,
    label text NOT NULL,
    state text DEFAULT 'planned'::text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    requested_at timestamp with time zone,
    listed_at timestamp with time zone,
    ready_at timestamp with time zone,
    silent_since timestamp with time zone,
    token_hash text,
    provider_id text,
    host text,
    gpu text,
    price_per_hour double precision,
    protected boolean DEFAULT false NOT NULL,
    fault text,
    avoid_host boolean DEFAULT false NOT NULL,
    CONSTRAINT machines_check CHECK (((requested_at IS NULL) = (state = 'planned'::text))),
    CONSTRAINT machines_state_check CHECK ((state = ANY (ARRAY['planned'::text, 'requested'::text, 'booting'::text, 'running'::text, 'draining'::text, 'destroying'::text, 'ended'::text])))
);

CREATE TABLE stafett.misses (
    endpoint bigint NOT NULL,
    event_id uuid NOT NULL,
    disabled boolean NOT NULL
);

CREATE TABLE stafett.notice_routes (
    queue text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    to_queue text NOT NULL COLLATE pg_catalog."C",
    to_sub_queue text NOT NULL COLLATE pg_catalog."C",
    to_kind text NOT NULL,
    format text
);

CREATE TABLE stafett.pauses (
    queue text NOT NULL,
    sub_queue text NOT NULL
);

CREATE TABLE stafett.pending (
    job_id uuid NOT NULL,
    lane bigint NOT NULL,
    run_at timestamp with time zone NOT NULL,
    first_due_at timestamp with time zone NOT NULL,
    size integer NOT NULL,
    attempts_spent integer DEFAULT 0 NOT NULL,
    attempt_number integer DEFAULT 0 NOT NULL,
    lapses integer DEFAULT 0 NOT NULL,
    claim uuid,
    lease_until timestamp with time zone,
    limit_key bigint,
    queue text NOT NULL COLLATE pg_catalog."C",
    sub_queue text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    destination text NOT NULL COLLATE pg_catalog."C",
    error_type text,
    ordering_key text COLLATE pg_catalog."C",
    xid xid8 DEFAULT pg_current_xact_id(),
    planned_at timestamp with time zone,
    hurried integer,
    trigger text,
    CONSTRAINT claims_have_leases CHECK (((claim IS NULL) = (lease_until IS NULL)))
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');

CREATE TABLE stafett.people (
    name text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    groups json NOT NULL,
    signed_in_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE stafett.policy_entries (
    scope text NOT NULL,
    name text NOT NULL,
    body json NOT NULL,
    written_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT policy_entries_scope_check CHECK ((scope = ANY (ARRAY['file'::text, 'queue'::text, 'defaults'::text, 'alerts'::text, 'providers'::text, 'removed'::text, 'built-in'::text])))
);

CREATE TABLE stafett.policy_version (
    single boolean DEFAULT true NOT NULL,
    version bigint NOT NULL,
    CONSTRAINT policy_version_single_check CHECK (single)
);

CREATE TABLE stafett.portal_limits (
    tenant bigint NOT NULL,
    rested_at timestamp with time zone NOT NULL,
    kind text NOT NULL
);

CREATE TABLE stafett.portal_links (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    tenant bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    revoked boolean DEFAULT false NOT NULL,
    read_only boolean NOT NULL,
    token_hash bytea NOT NULL,
    maker text NOT NULL,
    maker_proof bytea NOT NULL,
    return_url text
);

CREATE TABLE stafett.queue_holds (
    queue text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL,
    until timestamp with time zone NOT NULL
);

CREATE TABLE stafett.queue_routes (
    name text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    sub_queue text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    max_payload_size bigint NOT NULL,
    refusal text
);

CREATE UNLOGGED TABLE stafett.rates (
    limit_key bigint NOT NULL,
    last_at timestamp with time zone NOT NULL,
    needed_until timestamp with time zone NOT NULL
)
WITH (fillfactor='50');

CREATE TABLE stafett.restore_marker (
    single boolean DEFAULT true NOT NULL,
    xid xid8 NOT NULL,
    CONSTRAINT restore_marker_single_check CHECK (single)
);

CREATE TABLE stafett.rollups (
    minute timestamp with time zone NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    sub_queue text NOT NULL COLLATE pg_catalog."C",
    enqueued bigint NOT NULL,
    succeeded bigint NOT NULL,
    dead bigint NOT NULL,
    failed_attempts bigint NOT NULL,
    backlog_change bigint NOT NULL,
    duration_ms bigint NOT NULL,
    latency_ms bigint NOT NULL
)
WITH (fillfactor='70');

CREATE TABLE stafett.schedules (
    queue text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    cron text NOT NULL,
    timezone text NOT NULL,
    missed text NOT NULL,
    overlap text NOT NULL,
    job text NOT NULL,
    next_at timestamp with time zone,
    last_tick timestamp with time zone,
    last_job_id uuid,
    error text,
    CONSTRAINT schedules_missed_check CHECK ((missed = ANY (ARRAY['latest'::text, 'skip'::text]))),
    CONSTRAINT schedules_overlap_check CHECK ((overlap = ANY (ARRAY['allow'::text, 'skip'::text]))),
    CONSTRAINT schedules_source_check CHECK ((source = ANY (ARRAY['api'::text, 'policy'::text])))
);

CREATE TABLE stafett.schema_migrations (
    version integer NOT NULL,
    name text NOT NULL,
    oldest_compatible integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT schema_migrations_check CHECK ((oldest_compatible <= version))
);

CREATE TABLE stafett.session_secret (
    only_row boolean DEFAULT true NOT NULL,
    secret text NOT NULL,
    CONSTRAINT session_secret_only_row_check CHECK (only_row)
);

CREATE TABLE stafett.sessions (
    id_hash bytea NOT NULL,
    principal text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE TABLE stafett.sub_queue_tallies (
    queue text NOT NULL COLLATE pg_catalog."C",
    sub_queue text NOT NULL COLLATE pg_catalog."C",
    stored bigint NOT NULL,
    succeeded bigint NOT NULL,
    dead bigint NOT NULL,
    cancelled bigint NOT NULL,
    changed_at timestamp with time zone NOT NULL,
    skipped bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='50');

CREATE VIEW stafett.unfolded_changes AS
 SELECT lane_changes.ctid AS address,
    lane_changes.at,
    lane_changes.queue,
    lane_changes.sub_queue,
    lane_changes.destination,
    lane_changes.stored,
    lane_changes.succeeded,
    lane_changes.dead,
    lane_changes.cancelled,
    lane_changes.failed_attempts,
    lane_changes.duration_ms,
    lane_changes.latency_ms,
    lane_changes.error_type,
    lane_changes.due_at,
    lane_changes.ordered,
    lane_changes.xid,
    lane_changes.skipped
   FROM stafett.lane_changes
  WHERE (lane_changes.xid >= '0'::xid8);

CREATE VIEW stafett.sub_queue_counts AS
 SELECT counts.queue,
    counts.sub_queue,
    (sum((((counts.stored - counts.succeeded) - counts.dead) - counts.cancelled)))::bigint AS unfinished,
    (sum(counts.succeeded))::bigint AS succeeded,
    (sum(counts.dead))::bigint AS dead,
    (sum((counts.cancelled - counts.skipped)))::bigint AS cancelled,
    (sum(counts.skipped))::bigint AS skipped
   FROM ( SELECT sub_queue_tallies.queue,
            sub_queue_tallies.sub_queue,
            sub_queue_tallies.stored,
            sub_queue_tallies.succeeded,
            sub_queue_tallies.dead,
            sub_queue_tallies.cancelled,
            sub_queue_tallies.skipped
           FROM stafett.sub_queue_tallies
        UNION ALL
         SELECT unfolded_changes.queue,
            unfolded_changes.sub_queue,
            unfolded_changes.stored,
            unfolded_changes.succeeded,
            unfolded_changes.dead,
            unfolded_changes.cancelled,
            unfolded_changes.skipped
           FROM stafett.unfolded_changes) counts
  GROUP BY counts.queue, counts.sub_queue;

CREATE TABLE stafett.tallies (
    lane bigint NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    sub_queue text NOT NULL COLLATE pg_catalog."C",
    destination text NOT NULL COLLATE pg_catalog."C",
    stored bigint NOT NULL,
    succeeded bigint NOT NULL,
    dead bigint NOT NULL,
    cancelled bigint NOT NULL,
    last_error_type text,
    last_error_at timestamp with time zone,
    changed_at timestamp with time zone NOT NULL,
    last_success_at timestamp with time zone,
    trouble bigint GENERATED ALWAYS AS ((((ceil((ln(((1)::double precision + (GREATEST((0)::bigint, (dead +
CASE
    WHEN (last_error_at >= COALESCE(last_success_at, '-infinity'::timestamp with time zone)) THEN (((stored - succeeded) - dead) - cancelled)
    ELSE (0)::bigint
END)))::double precision)) / ln((2)::double precision))))::bigint << 32) + COALESCE(((date_part('epoch'::text, (last_error_at - '1970-01-01 00:00:00+00'::timestamp with time zone)))::bigint / 300), (0)::bigint))) STORED,
    activity bigint GENERATED ALWAYS AS ((((ceil((ln(((1)::double precision + (GREATEST((0)::bigint, (((stored - succeeded) - dead) - cancelled)))::double precision)) / ln((2)::double precision))))::bigint << 32) + ((date_part('epoch'::text, (changed_at - '1970-01-01 00:00:00+00'::timestamp with time zone)))::bigint / 300))) STORED,
    empty_since timestamp with time zone GENERATED ALWAYS AS (
CASE
    WHEN ((stored = 0) AND (succeeded = 0) AND (dead = 0) AND (cancelled = 0)) THEN changed_at
    ELSE NULL::timestamp with time zone
END) STORED,
    skipped bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='50');

ALTER TABLE stafett.tenants ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME stafett.tenants_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE stafett.touched_ordering_keys (
    queue text NOT NULL COLLATE pg_catalog."C",
    ordering_key text NOT NULL COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='1000');

ALTER TABLE ONLY stafett.touched_ordering_keys REPLICA IDENTITY FULL;

CREATE SEQUENCE stafett.unknown_tenant_events
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE SEQUENCE stafett.unknown_tenant_turns
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE stafett.unknown_tenants (
    tenant text NOT NULL COLLATE pg_catalog."C",
    count bigint DEFAULT 1 NOT NULL,
    last_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='1000', vacuum_truncate='false');

ALTER TABLE ONLY stafett.unknown_tenants REPLICA IDENTITY FULL;

CREATE TABLE stafett.vault_entries (
    vault text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    secret boolean NOT NULL,
    master_key_id text NOT NULL,
    sealed bytea NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE stafett.vaults (
    name text NOT NULL COLLATE pg_catalog."C",
    description text,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE stafett.waiting (
    job_id uuid NOT NULL,
    lane bigint NOT NULL,
    place bigint NOT NULL,
    run_at timestamp with time zone NOT NULL,
    size integer NOT NULL,
    attempt_number integer DEFAULT 0 NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    sub_queue text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    destination text NOT NULL COLLATE pg_catalog."C",
    ordering_key text NOT NULL COLLATE pg_catalog."C",
    xid xid8 DEFAULT pg_current_xact_id(),
    trigger text
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000', vacuum_truncate='false');

ALTER TABLE stafett.waiting ALTER COLUMN place ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME stafett.waiting_place_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE SEQUENCE stafett.wake_clock
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE stafett.workers (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    principal text NOT NULL,
    serves jsonb NOT NULL,
    state text DEFAULT 'starting'::text NOT NULL,
    reason text,
    concurrency integer DEFAULT 0 NOT NULL,
    running integer DEFAULT 0 NOT NULL,
    drain_requested boolean DEFAULT false NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    busy_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT workers_state_check CHECK ((state = ANY (ARRAY['starting'::text, 'ready'::text, 'unhealthy'::text, 'draining'::text])))
)
WITH (fillfactor='50');

INSERT INTO stafett.alert_notifications OVERRIDING SYSTEM VALUE VALUES ('efb0c7c3-634c-4a99-92d1-2fb2ced37ad2', 1, 'afa0d1a8-5d5c-405c-a8ae-9b20d83b0c68', 'default dead', 'webhook', 'firing', '{"type":"alert.firing","timestamp":"2027-01-02T08:11:07.827Z","text":"Firing: Queue default has 2 dead jobs; the threshold is 0.","data":{"id":"afa0d1a8-5d5c-405c-a8ae-9b20d83b0c68","queue":"default","rule":"dead","summary":"Queue default has 2 dead jobs; the threshold is 0.","value":2,"threshold":0,"reminder":false,"started_at":"2027-01-02T08:11:07.827Z","resolved_at":null,"dashboard_url":null}}', NULL, '2027-01-02 08:11:07.832088+00', 'pending', 0, '2027-01-02 08:11:07.832088+00', NULL, NULL, NULL);
INSERT INTO stafett.alert_notifications OVERRIDING SYSTEM VALUE VALUES ('de694d18-88fd-497b-a130-0aa83e903f79', 2, '82f95864-52f3-4584-bff6-976675f45b9a', 'tasks dead', 'webhook', 'firing', '{"type":"alert.firing","timestamp":"2027-01-02T08:11:07.827Z","text":"Firing: Queue tasks has 1 dead job; the threshold is 0.","data":{"id":"82f95864-52f3-4584-bff6-976675f45b9a","queue":"tasks","rule":"dead","summary":"Queue tasks has 1 dead job; the threshold is 0.","value":1,"threshold":0,"reminder":false,"started_at":"2027-01-02T08:11:07.827Z","resolved_at":null,"dashboard_url":null}}', NULL, '2027-01-02 08:11:07.832088+00', 'pending', 0, '2027-01-02 08:11:07.832088+00', NULL, NULL, NULL);

INSERT INTO stafett.alert_turns VALUES (true, '2027-01-02 08:11:07.827164+00', '2027-01-02 08:11:07.832088+00', 2);

INSERT INTO stafett.alerts VALUES ('afa0d1a8-5d5c-405c-a8ae-9b20d83b0c68', 'default', 'dead', 0, 'Queue default has 2 dead jobs; the threshold is 0.', 2, 0, '2027-01-02 08:11:07.827+00', '2027-01-02 08:11:07.827+00', '2027-01-02 08:11:07.827+00', NULL, '["webhook"]', '["0/0"]', false);
INSERT INTO stafett.alerts VALUES ('82f95864-52f3-4584-bff6-976675f45b9a', 'tasks', 'dead', 0, 'Queue tasks has 1 dead job; the threshold is 0.', 1, 0, '2027-01-02 08:11:07.827+00', '2027-01-02 08:11:07.827+00', '2027-01-02 08:11:07.827+00', NULL, '["webhook"]', '["0/0"]', false);

INSERT INTO stafett.attempts VALUES ('01a2d573-d26c-750c-a0ac-6e71286a4557', '2027-01-02 08:11:07.247+00', 1, 2, 410, 'permanent', 'HTTP_410', 'the destination answered 410', NULL, '766', NULL);
INSERT INTO stafett.attempts VALUES ('01a2d573-d297-70bc-af5e-8da61fcec2af', '2027-01-02 08:11:07.292+00', 1, 3, 410, 'permanent', 'HTTP_410', 'the destination answered 410', NULL, '769', NULL);
INSERT INTO stafett.attempts VALUES ('01a2d573-d297-70bc-af5e-8da61fcec2af', '2027-01-02 08:11:07.335+00', 2, 2, 410, 'permanent', 'HTTP_410', 'the destination answered 410', NULL, '772', 'redrive');
INSERT INTO stafett.attempts VALUES ('01a2d573-d2de-7b50-95fe-495d5edcf9dc', '2027-01-02 08:11:07.365+00', 1, 3, 503, 'retryable', 'HTTP_503', 'the destination answered 503', NULL, '782', NULL);
INSERT INTO stafett.attempts VALUES ('01a2d573-d367-71a8-80bf-74faa71aff63', '2027-01-02 08:11:07.503+00', 1, 0, NULL, 'permanent', 'ValueError', 'not an image', NULL, '802', NULL);

INSERT INTO stafett.audit_log VALUES ('e120ff49-2831-4cab-a923-50fd870d2476', '2027-01-02 08:11:06.750001+00', '2027-01-02 08:11:06.750001+00', 'config files', 'config.load', NULL, NULL, 1, NULL);
INSERT INTO stafett.audit_log VALUES ('7b590448-36ef-4e65-997e-2d3904d98dd2', '2027-01-02 08:11:06.805946+00', '2027-01-02 08:11:06.805946+00', 'api-key', 'vault.create', NULL, 'billing', NULL, NULL);
INSERT INTO stafett.audit_log VALUES ('f587b56d-2ca6-4fd2-b960-b6bbf17899fc', '2027-01-02 08:11:06.82922+00', '2027-01-02 08:11:06.82922+00', 'api-key', 'vault.set', NULL, 'billing/TOKEN', NULL, '{"created":true}');
INSERT INTO stafett.audit_log VALUES ('b1fec163-fd63-4535-a039-83e5597fa880', '2027-01-02 08:11:06.835989+00', '2027-01-02 08:11:06.835989+00', 'api-key', 'vault.set', NULL, 'billing/SIGNING_SECRET', NULL, '{"created":true}');
INSERT INTO stafett.audit_log VALUES ('443c121d-8715-457e-b2fd-5bd486299ada', '2027-01-02 08:11:06.841302+00', '2027-01-02 08:11:06.841302+00', 'api-key', 'vault.set', NULL, 'billing/REGION', NULL, '{"created":true}');
INSERT INTO stafett.audit_log VALUES ('88c3456f-a8f3-422b-85c4-293346d989c8', '2027-01-02 08:11:06.85682+00', '2027-01-02 08:11:06.85682+00', 'api-key', 'config.set', 'tasks', NULL, NULL, '{"created":true,"changed":["limits.ttl_dead","workers","store_results"]}');
INSERT INTO stafett.audit_log VALUES ('9f1cc827-75f5-4fc6-95f5-7bd6e054e88d', '2027-01-02 08:11:06.863478+00', '2027-01-02 08:11:06.863478+00', 'api-key', 'queue.pause', 'webhooks.free', NULL, NULL, NULL);
INSERT INTO stafett.audit_log VALUES ('55e6d0d5-8e35-43b1-881e-3430224138f2', '2027-01-02 08:11:07.332355+00', '2027-01-02 08:11:07.332356+00', 'api-key', 'job.redrive', 'default', '01a2d573-d297-70bc-af5e-8da61fcec2af', 1, NULL);
INSERT INTO stafett.audit_log VALUES ('30e41d8d-999e-46d9-9f3a-60c33392322f', '2027-01-02 08:11:07.350796+00', '2027-01-02 08:11:07.350796+00', 'api-key', 'job.cancel', 'default', '01a2d573-d2cf-7928-bf90-4b0e63ac7aa7', 1, NULL);

INSERT INTO stafett.jobs VALUES ('01a2d573-d22c-7c7c-8681-48c5bf41f77c', '2027-01-02 08:11:07.180799+00', NULL, 'default', 'default', 'url', 'http://receiver.test', 'http://receiver.test/ok', 'POST', NULL, 'json', 'once', NULL, NULL, NULL, '\x7b2270617468223a226f6b227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d260-7054-ae52-1a2ab74d7003', '2027-01-02 08:11:07.232021+00', NULL, 'ledger', 'default', 'callback', '', NULL, NULL, NULL, 'json', NULL, NULL, NULL, NULL, '\x5b315d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d26c-750c-a0ac-6e71286a4557', '2027-01-02 08:11:07.244323+00', NULL, 'default', 'default', 'url', 'http://receiver.test', 'http://receiver.test/410', 'POST', NULL, 'json', NULL, NULL, NULL, NULL, '\x7b2270617468223a22343130227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d297-70bc-af5e-8da61fcec2af', '2027-01-02 08:11:07.287047+00', '01a2d573-d2c3-7ca4-a5fa-f95c8f39378a', 'default', 'default', 'url', 'http://receiver.test', 'http://receiver.test/redriven/410', 'POST', NULL, 'json', NULL, NULL, NULL, NULL, '\x7b2270617468223a22726564726976656e2f343130227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d2cf-7928-bf90-4b0e63ac7aa7', '2027-01-02 08:11:07.343586+00', NULL, 'default', 'default', 'url', 'http://receiver.test', 'http://receiver.test/never', 'POST', NULL, 'json', NULL, NULL, NULL, NULL, '\x7b2270617468223a226e65766572227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d2d9-7f9c-a945-f1eb2a8cf6b6', '2027-01-02 08:11:07.353999+00', NULL, 'default', 'default', 'url', 'http://receiver.test', 'http://receiver.test/delayed', 'POST', NULL, 'json', NULL, NULL, NULL, NULL, '\x7b2270617468223a2264656c61796564227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d2dc-7608-ab8d-70509c96a9ff', '2027-01-02 08:11:07.356386+00', NULL, 'webhooks', 'free', 'url', 'http://receiver.test', 'http://receiver.test/paused', 'POST', NULL, 'json', NULL, NULL, NULL, NULL, '\x7b2270617468223a22706175736564227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d2de-7b50-95fe-495d5edcf9dc', '2027-01-02 08:11:07.358724+00', NULL, 'default', 'default', 'url', 'http://receiver.test', 'http://receiver.test/503', 'POST', NULL, 'json', NULL, 'retrying', NULL, NULL, '\x7b2270617468223a22353033227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d306-7a18-8c06-a2cfc1a4a961', '2027-01-02 08:11:07.398646+00', NULL, 'webhooks', 'paid', 'url', 'http://receiver.test', 'http://receiver.test/hang', 'POST', NULL, 'json', NULL, 'in flight', NULL, NULL, '\x7b2270617468223a2268616e67227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d333-7408-a47b-335df077094f', '2027-01-02 08:11:07.443258+00', NULL, 'default', 'default', 'url', 'http://receiver.test', 'http://receiver.test/ordered', 'POST', NULL, 'json', NULL, 'retrying', NULL, NULL, '\x7b2270617468223a226f726465726564227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d336-71f8-ac58-7e4b371e4daf', '2027-01-02 08:11:07.446126+00', NULL, 'webhooks', 'paid', 'url', 'http://receiver.test', 'http://receiver.test/ordered', 'POST', NULL, 'json', NULL, 'in flight', NULL, NULL, '\x7b2270617468223a226f726465726564227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d338-7184-945d-f96b5fe1cd67', '2027-01-02 08:11:07.448097+00', NULL, 'default', 'default', 'url', 'http://receiver.test', 'http://receiver.test/ordered', 'POST', NULL, 'json', NULL, 'retrying', NULL, NULL, '\x7b2270617468223a226f726465726564227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d339-7988-a68a-89c8f5ed937d', '2027-01-02 08:11:07.44961+00', NULL, 'webhooks', 'paid', 'url', 'http://receiver.test', 'http://receiver.test/ordered', 'POST', NULL, 'json', NULL, 'in flight', NULL, NULL, '\x7b2270617468223a226f726465726564227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d33c-727c-a96d-b62b16c07034', '2027-01-02 08:11:07.452159+00', NULL, 'default', 'default', 'url', 'http://receiver.test', 'http://receiver.test/text?a=1', 'PUT', '{"x-note": "café", "authorization": "Bearer masked"}', 'text', NULL, NULL, NULL, NULL, '\x626cc3a562c3a67220f09fab900d0a', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d33e-76b8-922c-0836c399c0ff', '2027-01-02 08:11:07.45443+00', NULL, 'default', 'default', 'url', 'http://receiver.test', 'http://receiver.test/bytes', 'POST', NULL, 'bytes', NULL, NULL, NULL, NULL, '\x00fffe275c', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d33f-7f28-b70d-5344a254cb5e', '2027-01-02 08:11:07.45597+00', NULL, 'default', 'default', 'url', 'http://receiver.test', 'http://receiver.test/empty', 'GET', NULL, 'none', NULL, NULL, NULL, NULL, '\x', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d341-7644-bfdd-858c487fb51e', '2027-01-02 08:11:07.457401+00', NULL, 'ledger', 'default', 'callback', '', NULL, NULL, NULL, 'json', NULL, NULL, NULL, NULL, '\x5b325d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d348-7b88-8632-2eb13b7ecf03', '2027-01-02 08:11:07.464738+00', NULL, 'default', 'default', 'url', 'http://receiver.test', 'http://receiver.test/sql', 'POST', NULL, 'json', NULL, NULL, NULL, NULL, '\x7b226e223a2031323334353637383930313233343536373839302e31307d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d34d-7938-af60-1f234c0b13bd', '2027-01-02 08:11:07.46959+00', NULL, 'tasks', 'default', 'workers', '', NULL, NULL, NULL, 'json', NULL, NULL, 'resize', '2', '\x7b226e616d65223a227461736b20737563636565646564227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d367-71a8-80bf-74faa71aff63', '2027-01-02 08:11:07.495106+00', NULL, 'tasks', 'default', 'workers', '', NULL, NULL, NULL, 'json', NULL, NULL, 'resize', '2', '\x7b226e616d65223a227461736b2064656164227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d372-7168-be26-89eb80782db3', '2027-01-02 08:11:07.50609+00', NULL, 'tasks', 'default', 'workers', '', NULL, NULL, NULL, 'json', NULL, 'task', 'resize', '2', '\x7b226e616d65223a227461736b2031227d', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO stafett.jobs VALUES ('01a2d573-d37e-7074-835d-b6cd26aa51f5', '2027-01-02 08:11:07.518029+00', NULL, 'tasks', 'default', 'workers', '', NULL, NULL, NULL, 'json', NULL, 'task', 'resize', '2', '\x7b226e616d65223a227461736b2032227d', NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.17843+00', 'default', 'default', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.180799+00', false, '758', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.209735+00', 'default', 'default', 'http://receiver.test', 0, 1, 0, 0, 0, 10, 30, NULL, NULL, NULL, '760', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.231729+00', 'ledger', 'default', '', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.232021+00', false, '761', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.236242+00', 'ledger', 'default', '', 0, 1, 0, 0, 0, 2, 4, NULL, NULL, NULL, '763', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.244209+00', 'default', 'default', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.244323+00', false, '764', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.250449+00', 'default', 'default', 'http://receiver.test', 0, 0, 0, 0, 1, 2, 0, 'HTTP_410', NULL, NULL, '766', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.250449+00', 'default', 'default', 'http://receiver.test', 0, 0, 1, 0, 0, 0, 0, NULL, NULL, NULL, '766', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.286916+00', 'default', 'default', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.287047+00', false, '767', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.295827+00', 'default', 'default', 'http://receiver.test', 0, 0, 0, 0, 1, 3, 0, 'HTTP_410', NULL, NULL, '769', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.295827+00', 'default', 'default', 'http://receiver.test', 0, 0, 1, 0, 0, 0, 0, NULL, NULL, NULL, '769', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.328725+00', 'default', 'default', 'http://receiver.test', 0, 0, -1, 0, 0, 0, 0, NULL, NULL, NULL, '770', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.328725+00', 'default', 'default', 'http://receiver.test', 0, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.331492+00', false, '770', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.336889+00', 'default', 'default', 'http://receiver.test', 0, 0, 0, 0, 1, 2, 0, 'HTTP_410', NULL, NULL, '772', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.336889+00', 'default', 'default', 'http://receiver.test', 0, 0, 1, 0, 0, 0, 0, NULL, NULL, NULL, '772', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.343424+00', 'default', 'default', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 09:11:07.343586+00', false, '774', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.346018+00', 'default', 'default', 'http://receiver.test', 0, 0, 0, 1, 0, 0, 0, NULL, NULL, NULL, '775', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.35388+00', 'default', 'default', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 09:11:07.353999+00', false, '777', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.35629+00', 'webhooks', 'free', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.356386+00', false, '778', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.358678+00', 'default', 'default', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.358724+00', true, '779', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.360672+00', 'default', 'default', 'http://receiver.test', 0, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.358724+00', NULL, '780', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.368418+00', 'default', 'default', 'http://receiver.test', 0, 0, 0, 0, 1, 3, 0, 'HTTP_503', NULL, NULL, '782', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.368418+00', 'default', 'default', 'http://receiver.test', 0, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 09:11:07.368485+00', NULL, '782', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.398575+00', 'webhooks', 'paid', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.398646+00', true, '783', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.399703+00', 'webhooks', 'paid', 'http://receiver.test', 0, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.398646+00', NULL, '784', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.443119+00', 'default', 'default', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.443258+00', true, '786', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.44606+00', 'webhooks', 'paid', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.446126+00', true, '787', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.448057+00', 'default', 'default', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.448097+00', true, '788', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.449573+00', 'webhooks', 'paid', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.44961+00', true, '789', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.452093+00', 'default', 'default', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.452159+00', false, '790', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.454167+00', 'default', 'default', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.45443+00', false, '791', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.45593+00', 'default', 'default', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.45597+00', false, '792', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.457364+00', 'ledger', 'default', '', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.457401+00', false, '793', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.46285+00', 'default', 'default', 'http://receiver.test', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.464738+00', false, '794', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.469449+00', 'tasks', 'default', '', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.46959+00', false, '795', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.490603+00', 'tasks', 'default', '', 0, 1, 0, 0, 0, 0, 21, NULL, NULL, NULL, '799', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.495035+00', 'tasks', 'default', '', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.495106+00', false, '800', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.5031+00', 'tasks', 'default', '', 0, 0, 0, 0, 1, 0, 0, 'ValueError', NULL, NULL, '802', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.5031+00', 'tasks', 'default', '', 0, 0, 1, 0, 0, 0, 0, NULL, NULL, NULL, '802', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.506026+00', 'tasks', 'default', '', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.50609+00', true, '803', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.507871+00', 'tasks', 'default', '', 0, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.50609+00', NULL, '804', 0);
INSERT INTO stafett.lane_changes VALUES ('2027-01-02 08:11:07.517942+00', 'tasks', 'default', '', 1, 0, 0, 0, 0, 0, 0, NULL, '2027-01-02 08:11:07.518029+00', true, '806', 0);

INSERT INTO stafett.outcomes VALUES ('01a2d573-d22c-7c7c-8681-48c5bf41f77c', -7664683761747088869, '2027-01-02 08:11:07.210941+00', '2027-01-02 08:11:07.180799+00', '2027-01-02 08:11:07.198+00', 10, 200, 1, 1, 'succeeded', 'default', 'default', 'http://receiver.test', NULL, NULL, NULL, '760', NULL, NULL);
INSERT INTO stafett.outcomes VALUES ('01a2d573-d260-7054-ae52-1a2ab74d7003', 1402605473332828212, '2027-01-02 08:11:07.236322+00', '2027-01-02 08:11:07.232021+00', '2027-01-02 08:11:07.234+00', 2, 200, 1, 1, 'succeeded', 'ledger', 'default', '', NULL, NULL, NULL, '763', NULL, NULL);
INSERT INTO stafett.outcomes VALUES ('01a2d573-d26c-750c-a0ac-6e71286a4557', -7664683761747088869, '2027-01-02 08:11:07.25057+00', '2027-01-02 08:11:07.244323+00', NULL, NULL, NULL, 1, 1, 'dead', 'default', 'default', 'http://receiver.test', 'permanent failure', 'HTTP_410', NULL, '766', NULL, NULL);
INSERT INTO stafett.outcomes VALUES ('01a2d573-d297-70bc-af5e-8da61fcec2af', -7664683761747088869, '2027-01-02 08:11:07.336955+00', '2027-01-02 08:11:07.331492+00', NULL, NULL, NULL, 1, 2, 'dead', 'default', 'default', 'http://receiver.test', 'permanent failure', 'HTTP_410', NULL, '772', NULL, NULL);
INSERT INTO stafett.outcomes VALUES ('01a2d573-d2cf-7928-bf90-4b0e63ac7aa7', -7664683761747088869, '2027-01-02 08:11:07.346018+00', '2027-01-02 09:11:07.343586+00', NULL, NULL, NULL, 0, 0, 'cancelled', 'default', 'default', 'http://receiver.test', NULL, NULL, NULL, '775', NULL, NULL);
INSERT INTO stafett.outcomes VALUES ('01a2d573-d34d-7938-af60-1f234c0b13bd', 4070995019599298321, '2027-01-02 08:11:07.490874+00', '2027-01-02 08:11:07.46959+00', '2027-01-02 08:11:07.489+00', 0, NULL, 1, 1, 'succeeded', 'tasks', 'default', '', NULL, NULL, '{"width":640}', '799', NULL, NULL);
INSERT INTO stafett.outcomes VALUES ('01a2d573-d367-71a8-80bf-74faa71aff63', 4070995019599298321, '2027-01-02 08:11:07.503168+00', '2027-01-02 08:11:07.495106+00', NULL, NULL, NULL, 1, 1, 'dead', 'tasks', 'default', '', 'permanent failure', 'ValueError', NULL, '802', NULL, NULL);

INSERT INTO stafett.pauses VALUES ('webhooks', 'free');

INSERT INTO stafett.pending VALUES ('01a2d573-d2d9-7f9c-a945-f1eb2a8cf6b6', -7664683761747088869, '2027-01-02 09:11:07.353999+00', '2027-01-02 09:11:07.353999+00', 18, 0, 0, 0, NULL, NULL, NULL, 'default', 'default', 'url', 'http://receiver.test', NULL, NULL, '777', NULL, NULL, NULL);
INSERT INTO stafett.pending VALUES ('01a2d573-d2dc-7608-ab8d-70509c96a9ff', 8419928090795720827, '2027-01-02 08:11:07.356386+00', '2027-01-02 08:11:07.356386+00', 17, 0, 0, 0, NULL, NULL, NULL, 'webhooks', 'free', 'url', 'http://receiver.test', NULL, NULL, '778', NULL, NULL, NULL);
INSERT INTO stafett.pending VALUES ('01a2d573-d2de-7b50-95fe-495d5edcf9dc', -7664683761747088869, '2027-01-02 09:11:07.368485+00', '2027-01-02 08:11:07.358724+00', 14, 1, 1, 0, NULL, NULL, NULL, 'default', 'default', 'url', 'http://receiver.test', 'HTTP_503', 'retrying', '779', NULL, NULL, 'backoff');
INSERT INTO stafett.pending VALUES ('01a2d573-d306-7a18-8c06-a2cfc1a4a961', -7989731752346217488, '2027-01-02 08:11:07.398646+00', '2027-01-02 08:11:07.398646+00', 15, 0, 0, 0, '9284ecec-ebaf-4f30-9048-073cbb95888f', '2027-01-02 09:11:07.402501+00', 1832725577019034550, 'webhooks', 'paid', 'url', 'http://receiver.test', NULL, 'in flight', '783', NULL, NULL, NULL);
INSERT INTO stafett.pending VALUES ('01a2d573-d33c-727c-a96d-b62b16c07034', -7664683761747088869, '2027-01-02 08:11:07.452159+00', '2027-01-02 08:11:07.452159+00', 15, 0, 0, 0, NULL, NULL, NULL, 'default', 'default', 'url', 'http://receiver.test', NULL, NULL, '790', NULL, NULL, NULL);
INSERT INTO stafett.pending VALUES ('01a2d573-d33e-76b8-922c-0836c399c0ff', -7664683761747088869, '2027-01-02 08:11:07.45443+00', '2027-01-02 08:11:07.45443+00', 5, 0, 0, 0, NULL, NULL, NULL, 'default', 'default', 'url', 'http://receiver.test', NULL, NULL, '791', NULL, NULL, NULL);
INSERT INTO stafett.pending VALUES ('01a2d573-d33f-7f28-b70d-5344a254cb5e', -7664683761747088869, '2027-01-02 08:11:07.45597+00', '2027-01-02 08:11:07.45597+00', 0, 0, 0, 0, NULL, NULL, NULL, 'default', 'default', 'url', 'http://receiver.test', NULL, NULL, '792', NULL, NULL, NULL);
INSERT INTO stafett.pending VALUES ('01a2d573-d341-7644-bfdd-858c487fb51e', 1402605473332828212, '2027-01-02 08:11:07.457401+00', '2027-01-02 08:11:07.457401+00', 3, 0, 0, 0, NULL, NULL, NULL, 'ledger', 'default', 'callback', '', NULL, NULL, '793', NULL, NULL, NULL);
INSERT INTO stafett.pending VALUES ('01a2d573-d348-7b88-8632-2eb13b7ecf03', -7664683761747088869, '2027-01-02 08:11:07.464738+00', '2027-01-02 08:11:07.464738+00', 30, 0, 0, 0, NULL, NULL, NULL, 'default', 'default', 'url', 'http://receiver.test', NULL, NULL, '794', NULL, NULL, NULL);
INSERT INTO stafett.pending VALUES ('01a2d573-d372-7168-be26-89eb80782db3', 4070995019599298321, '2027-01-02 08:11:07.50609+00', '2027-01-02 08:11:07.50609+00', 17, 0, 0, 0, 'dc1fc913-e054-47b9-a058-e65cbbad19c4', '2027-01-02 09:11:07.514532+00', -412708318143865830, 'tasks', 'default', 'workers', '', NULL, 'task', '803', NULL, NULL, NULL);

INSERT INTO stafett.policy_entries VALUES ('file', 'config.yaml', '{"defaults":{"retry":{"max_attempts":3,"initial_backoff":3600000,"max_backoff":7200000},"execution":{"lease":3600000}},"queues":{"webhooks":{"signing":{"secret_ref":["vault://billing/SIGNING_SECRET"]},"sub_queues":[{"name":"paid","priority":10},{"name":"free","priority":3}],"destination":{"concurrency":5,"rate_limit":"100/s","breaker":{"failures":50,"cooldown":60000}}},"ledger":{"callback":{"url":"http://receiver.test/ledger","auth":{"type":"bearer","secret_ref":"vault://billing/TOKEN"}}}},"alerts":{"rules":[{"type":"dead","threshold":0}],"poll_interval":1000,"webhook":{"url":"http://receiver.test/alerts"}}}', '2027-01-02 08:11:06.745199+00');
INSERT INTO stafett.policy_entries VALUES ('queue', 'tasks', '{"own":{"limits":{"ttl_dead":86400000},"workers":true,"store_results":true},"delegated":false}', '2027-01-02 08:11:06.852333+00');

INSERT INTO stafett.policy_version VALUES (true, 9);

INSERT INTO stafett.queue_routes VALUES ('default', 'default', 'default', 'url', 1048576, NULL);
INSERT INTO stafett.queue_routes VALUES ('default.default', 'default', 'default', 'url', 1048576, NULL);
INSERT INTO stafett.queue_routes VALUES ('webhooks.paid', 'webhooks', 'paid', 'url', 1048576, NULL);
INSERT INTO stafett.queue_routes VALUES ('webhooks.free', 'webhooks', 'free', 'url', 1048576, NULL);
INSERT INTO stafett.queue_routes VALUES ('ledger.default', 'ledger', 'default', 'callback', 1048576, NULL);
INSERT INTO stafett.queue_routes VALUES ('ledger', 'ledger', 'default', 'callback', 1048576, NULL);
INSERT INTO stafett.queue_routes VALUES ('webhooks', 'webhooks', 'default', 'url', 1048576, 'queue webhooks has sub-queues; use webhooks.paid or webhooks.free');
INSERT INTO stafett.queue_routes VALUES ('tasks', 'tasks', 'default', 'workers', 1048576, NULL);
INSERT INTO stafett.queue_routes VALUES ('tasks.default', 'tasks', 'default', 'workers', 1048576, NULL);

INSERT INTO stafett.rates VALUES (1832725577019034550, '2027-01-02 08:11:07.3519+00', '2027-01-02 08:11:07.3619+00');

INSERT INTO stafett.restore_marker VALUES (true, '739');

INSERT INTO stafett.schema_migrations VALUES (1, 'jobs', 1, '2027-01-02 08:11:06.30518+00');
INSERT INTO stafett.schema_migrations VALUES (2, 'claims', 2, '2027-01-02 08:11:06.30518+00');
INSERT INTO stafett.schema_migrations VALUES (3, 'policy', 3, '2027-01-02 08:11:06.30518+00');
INSERT INTO stafett.schema_migrations VALUES (4, 'access', 4, '2027-01-02 08:11:06.30518+00');
INSERT INTO stafett.schema_migrations VALUES (5, 'operations', 5, '2027-01-02 08:11:06.30518+00');
INSERT INTO stafett.schema_migrations VALUES (6, 'alerts', 6, '2027-01-02 08:11:06.30518+00');
INSERT INTO stafett.schema_migrations VALUES (7, 'workers', 7, '2027-01-02 08:11:06.30518+00');
INSERT INTO stafett.schema_migrations VALUES (8, 'autoscale', 8, '2027-01-02 08:11:06.30518+00');
INSERT INTO stafett.schema_migrations VALUES (9, 'tenants', 9, '2027-01-02 08:11:06.30518+00');
INSERT INTO stafett.schema_migrations VALUES (10, 'events', 10, '2027-01-02 08:11:06.30518+00');
INSERT INTO stafett.schema_migrations VALUES (11, 'lookups', 11, '2027-01-02 08:11:06.30518+00');

INSERT INTO stafett.session_secret VALUES (true, '6483a490-aaa5-4be3-a1d2-e5cf203036cd94a15788-65be-4238-bbbe-c08a64315c0b');

INSERT INTO stafett.sessions VALUES ('\x9d22905bf398dfaa7da496c93ad150d24ca14cdd60474354c0c060ea32e224dc', 'api-key', '2027-01-02 20:11:07.5202+00');

INSERT INTO stafett.vault_entries VALUES ('billing', 'TOKEN', true, 'ffb2e898fe65c933', '\x74dab971a21f029b319b424f39ab6353b7b9a41db737817e980d978df38f7daf096dd335e9a14ef052d7bcfd21e88c2a4256', '2027-01-02 08:11:06.826029+00');
INSERT INTO stafett.vault_entries VALUES ('billing', 'SIGNING_SECRET', true, 'ffb2e898fe65c933', '\xe02e2a6ae709c97ec8b55988979d4785290d5faf670b5ef72ef3b4a8f7e3ef46a7faccd37baf42ef77a8ac107fc4b1e9d74f10345029f5a6f182eeee8d31dea2a17936eda0a41cc3ddda8ef20214', '2027-01-02 08:11:06.834031+00');
INSERT INTO stafett.vault_entries VALUES ('billing', 'REGION', false, 'ffb2e898fe65c933', '\xe1b8e9c8d0df65e88e6cc7dec1b35179a91ae4dfabff53bc4af03263273501923900c958', '2027-01-02 08:11:06.839771+00');

INSERT INTO stafett.vaults VALUES ('billing', 'Nøkler', '2027-01-02 08:11:06.801819+00');

INSERT INTO stafett.waiting VALUES ('01a2d573-d333-7408-a47b-335df077094f', -7664683761747088869, 3, '2027-01-02 08:11:07.443258+00', 18, 0, 'default', 'default', 'url', 'http://receiver.test', 'retrying', '786', NULL);
INSERT INTO stafett.waiting VALUES ('01a2d573-d336-71f8-ac58-7e4b371e4daf', -7989731752346217488, 4, '2027-01-02 08:11:07.446126+00', 18, 0, 'webhooks', 'paid', 'url', 'http://receiver.test', 'in flight', '787', NULL);
INSERT INTO stafett.waiting VALUES ('01a2d573-d338-7184-945d-f96b5fe1cd67', -7664683761747088869, 5, '2027-01-02 08:11:07.448097+00', 18, 0, 'default', 'default', 'url', 'http://receiver.test', 'retrying', '788', NULL);
INSERT INTO stafett.waiting VALUES ('01a2d573-d339-7988-a68a-89c8f5ed937d', -7989731752346217488, 6, '2027-01-02 08:11:07.44961+00', 18, 0, 'webhooks', 'paid', 'url', 'http://receiver.test', 'in flight', '789', NULL);
INSERT INTO stafett.waiting VALUES ('01a2d573-d37e-7074-835d-b6cd26aa51f5', 4070995019599298321, 8, '2027-01-02 08:11:07.518029+00', 17, 0, 'tasks', 'default', 'workers', '', 'task', '806', NULL);

SELECT pg_catalog.setval('stafett.alert_notifications_place_seq', 2, true);

SELECT pg_catalog.setval('stafett.endpoints_number_seq', 1, false);

SELECT pg_catalog.setval('stafett.tenants_number_seq', 1, false);

SELECT pg_catalog.setval('stafett.unknown_tenant_events', 1, false);

SELECT pg_catalog.setval('stafett.unknown_tenant_turns', 1, false);

SELECT pg_catalog.setval('stafett.waiting_place_seq', 8, true);

SELECT pg_catalog.setval('stafett.wake_clock', 1798877467532, true);

ALTER TABLE ONLY stafett.alert_notifications
    ADD CONSTRAINT alert_notifications_pkey PRIMARY KEY (id);

ALTER TABLE ONLY stafett.alert_turns
    ADD CONSTRAINT alert_turns_pkey PRIMARY KEY (single);

ALTER TABLE ONLY stafett.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);

ALTER TABLE ONLY stafett.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (job_id, number);

ALTER TABLE ONLY stafett.audit_log
    ADD CONSTRAINT audit_log_pkey PRIMARY KEY (id);

ALTER TABLE ONLY stafett.autoscale_reports
    ADD CONSTRAINT autoscale_reports_pkey PRIMARY KEY (queue);

ALTER TABLE ONLY stafett.autoscaler
    ADD CONSTRAINT autoscaler_pkey PRIMARY KEY (single);

ALTER TABLE ONLY stafett.breakers
    ADD CONSTRAINT breakers_pkey PRIMARY KEY (queue, destination);

ALTER TABLE ONLY stafett.deleted_successes
    ADD CONSTRAINT deleted_successes_pkey PRIMARY KEY (event_id, job_id);

ALTER TABLE ONLY stafett.earlier_message_ids
    ADD CONSTRAINT earlier_message_ids_pkey PRIMARY KEY (job_id, message_id);

ALTER TABLE ONLY stafett.endpoint_history
    ADD CONSTRAINT endpoint_history_pkey PRIMARY KEY (endpoint, changed_at);

ALTER TABLE ONLY stafett.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (number);

ALTER TABLE ONLY stafett.event_labels
    ADD CONSTRAINT event_labels_pkey PRIMARY KEY (tenant, label, event_id);

ALTER TABLE ONLY stafett.event_types
    ADD CONSTRAINT event_types_pkey PRIMARY KEY (type);

ALTER TABLE ONLY stafett.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);

ALTER TABLE ONLY stafett.job_labels
    ADD CONSTRAINT job_labels_pkey PRIMARY KEY (label, job_id);

ALTER TABLE ONLY stafett.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);

ALTER TABLE ONLY stafett.kept_answers
    ADD CONSTRAINT kept_answers_pkey PRIMARY KEY (key);

ALTER TABLE ONLY stafett.lane_rollups
    ADD CONSTRAINT lane_rollups_pkey PRIMARY KEY (bucket, lane);

ALTER TABLE ONLY stafett.lanes
    ADD CONSTRAINT lanes_pkey PRIMARY KEY (lane);

ALTER TABLE ONLY stafett.machine_backoffs
    ADD CONSTRAINT machine_backoffs_pkey PRIMARY KEY (queue);

ALTER TABLE ONLY stafett.machines
    ADD CONSTRAINT machines_pkey PRIMARY KEY (name);

ALTER TABLE ONLY stafett.machines
    ADD CONSTRAINT machines_token_hash_key UNIQUE (token_hash);

ALTER TABLE ONLY stafett.misses
    ADD CONSTRAINT misses_pkey PRIMARY KEY (endpoint, event_id);

ALTER TABLE ONLY stafett.notice_routes
    ADD CONSTRAINT notice_routes_pkey PRIMARY KEY (queue, type);

ALTER TABLE ONLY stafett.outcomes
    ADD CONSTRAINT outcomes_pkey PRIMARY KEY (job_id);

ALTER TABLE ONLY stafett.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (queue, sub_queue);

ALTER TABLE ONLY stafett.pending
    ADD CONSTRAINT pending_pkey PRIMARY KEY (job_id);

ALTER TABLE ONLY stafett.people
    ADD CONSTRAINT people_pkey PRIMARY KEY (name);

ALTER TABLE ONLY stafett.policy_entries
    ADD CONSTRAINT policy_entries_pkey PRIMARY KEY (scope, name);

ALTER TABLE ONLY stafett.policy_version
    ADD CONSTRAINT policy_version_pkey PRIMARY KEY (single);

ALTER TABLE ONLY stafett.portal_limits
    ADD CONSTRAINT portal_limits_pkey PRIMARY KEY (tenant, kind);

ALTER TABLE ONLY stafett.portal_links
    ADD CONSTRAINT portal_links_pkey PRIMARY KEY (id);

ALTER TABLE ONLY stafett.portal_links
    ADD CONSTRAINT portal_links_token_hash_key UNIQUE (token_hash);

ALTER TABLE ONLY stafett.queue_holds
    ADD CONSTRAINT queue_holds_pkey PRIMARY KEY (queue);

ALTER TABLE ONLY stafett.queue_routes
    ADD CONSTRAINT queue_routes_pkey PRIMARY KEY (name);

ALTER TABLE ONLY stafett.rates
    ADD CONSTRAINT rates_pkey PRIMARY KEY (limit_key);

ALTER TABLE ONLY stafett.replays
    ADD CONSTRAINT replays_pkey PRIMARY KEY (id);

ALTER TABLE ONLY stafett.restore_marker
    ADD CONSTRAINT restore_marker_pkey PRIMARY KEY (single);

ALTER TABLE ONLY stafett.rollups
    ADD CONSTRAINT rollups_pkey PRIMARY KEY (minute, queue, sub_queue);

ALTER TABLE ONLY stafett.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (queue, name);

ALTER TABLE ONLY stafett.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);

ALTER TABLE ONLY stafett.session_secret
    ADD CONSTRAINT session_secret_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY stafett.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (id_hash);

ALTER TABLE ONLY stafett.sub_queue_tallies
    ADD CONSTRAINT sub_queue_tallies_pkey PRIMARY KEY (queue, sub_queue);

ALTER TABLE ONLY stafett.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (lane);

ALTER TABLE ONLY stafett.tenants
    ADD CONSTRAINT tenants_pkey PRIMARY KEY (number);

ALTER TABLE ONLY stafett.vault_entries
    ADD CONSTRAINT vault_entries_pkey PRIMARY KEY (vault, key);

ALTER TABLE ONLY stafett.vaults
    ADD CONSTRAINT vaults_pkey PRIMARY KEY (name);

ALTER TABLE ONLY stafett.waiting
    ADD CONSTRAINT waiting_pkey PRIMARY KEY (job_id);

ALTER TABLE ONLY stafett.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);

CREATE INDEX alert_notifications_by_alert ON stafett.alert_notifications USING btree (alert_id, place);

CREATE INDEX alert_notifications_by_attempt ON stafett.alert_notifications USING btree (channel, attempted_at);

CREATE INDEX alert_notifications_due ON stafett.alert_notifications USING btree (channel, place) WHERE (state = 'pending'::text);

CREATE INDEX alert_notifications_in_order ON stafett.alert_notifications USING btree (channel, topic, place) WHERE (state = 'pending'::text);

CREATE INDEX alerts_by_end ON stafett.alerts USING btree (resolved_at);

CREATE INDEX attempts_succeeded ON stafett.attempts USING btree (job_id) WHERE (outcome = 'success'::text);

CREATE INDEX audit_log_by_queue ON stafett.audit_log USING btree (queue, created_at, id);

CREATE INDEX audit_log_by_time ON stafett.audit_log USING btree (created_at, id);

CREATE INDEX breakers_open ON stafett.breakers USING btree (next_probe_at) WHERE (next_probe_at IS NOT NULL);

CREATE INDEX earlier_message_ids_by_id ON stafett.earlier_message_ids USING btree (message_id);

CREATE INDEX endpoint_history_unsealed ON stafett.endpoint_history USING btree (endpoint) WHERE (sealed_urls IS NULL);

CREATE UNIQUE INDEX endpoints_by_alias ON stafett.endpoints USING btree (tenant, alias) WHERE ((deleted_at IS NULL) AND (alias IS NOT NULL));

CREATE INDEX endpoints_by_destination ON stafett.endpoints USING btree (stafett.endpoint_destination(tenant, number, false) COLLATE "C");

CREATE UNIQUE INDEX endpoints_by_id ON stafett.endpoints USING btree (tenant, id) WHERE (deleted_at IS NULL);

CREATE INDEX endpoints_by_origin ON stafett.endpoints USING btree ("substring"(url, '^[^/]*//[^/?#]*'::text));

CREATE UNIQUE INDEX endpoints_by_pull_token ON stafett.endpoints USING btree (pull_token_hash) WHERE ((pull_token_hash IS NOT NULL) AND (deleted_at IS NULL));

CREATE INDEX endpoints_by_tenant ON stafett.endpoints USING btree (tenant);

CREATE INDEX endpoints_changed ON stafett.endpoints USING btree (changed_at) WHERE (changed_at IS NOT NULL);

CREATE INDEX endpoints_closing ON stafett.endpoints USING btree (number) WHERE closing;

CREATE INDEX endpoints_deleted ON stafett.endpoints USING btree (number) WHERE (deleted_at IS NOT NULL);

CREATE INDEX endpoints_disabled ON stafett.endpoints USING btree (number) WHERE ((disabled_reason IS NOT NULL) AND (deleted_at IS NULL));

CREATE INDEX endpoints_failing ON stafett.endpoints USING btree (number) WHERE ((down_since IS NOT NULL) AND (disabled_reason IS NULL) AND (deleted_at IS NULL));

CREATE INDEX endpoints_hurried ON stafett.endpoints USING btree (number) WHERE (hurry_after IS NOT NULL);

CREATE INDEX endpoints_recovered ON stafett.endpoints USING btree (number) WHERE ((noticed_at < COALESCE(down_since, 'infinity'::timestamp with time zone)) AND (deleted_at IS NULL));

CREATE INDEX endpoints_unsealed ON stafett.endpoints USING btree (number) WHERE (sealed_urls IS NULL);

CREATE INDEX event_labels_by_label ON stafett.event_labels USING btree (label, event_id);

CREATE UNIQUE INDEX events_by_message_id ON stafett.events USING btree (message_id, tenant) WHERE (message_id IS NOT NULL);

CREATE INDEX events_by_tenant ON stafett.events USING btree (tenant, id);

CREATE INDEX events_by_type ON stafett.events USING btree (tenant, type, id);

CREATE UNIQUE INDEX events_idempotency ON stafett.events USING btree (idempotency_key, tenant) WHERE (idempotency_key IS NOT NULL);

CREATE INDEX events_to_expire ON stafett.events USING btree (queue, kept_as, kept_since);

CREATE INDEX jobs_by_message_id ON stafett.jobs USING btree (message_id) WHERE (message_id IS NOT NULL);

CREATE INDEX jobs_by_ordering_key ON stafett.jobs USING btree (ordering_key, id) WHERE (ordering_key IS NOT NULL);

CREATE UNIQUE INDEX jobs_idempotency ON stafett.jobs USING btree (queue, idempotency_key) WHERE (idempotency_key IS NOT NULL);

CREATE INDEX kept_answers_by_endpoint ON stafett.kept_answers USING btree (endpoint);

CREATE INDEX kept_answers_by_expiry ON stafett.kept_answers USING btree (expires_at);

CREATE INDEX lane_changes_by_xid ON stafett.lane_changes USING btree (xid);

CREATE INDEX lanes_arrivals ON stafett.lanes USING btree (xid);

CREATE INDEX lanes_due ON stafett.lanes USING btree (queue, sub_queue, due_at, lane);

CREATE INDEX misses_by_event ON stafett.misses USING btree (event_id);

CREATE INDEX outcomes_by_error ON stafett.outcomes USING btree (stafett.error_key(error_type), lane, state, job_id) WHERE (error_type IS NOT NULL);

CREATE INDEX outcomes_by_lane ON stafett.outcomes USING btree (lane, state, job_id);

CREATE INDEX outcomes_by_sub_queue ON stafett.outcomes USING btree (stafett.sub_queue_key(queue, sub_queue, state), job_id, finished_at);

CREATE INDEX pending_by_error ON stafett.pending USING btree (stafett.error_key(error_type), lane, job_id) WHERE (error_type IS NOT NULL);

CREATE INDEX pending_by_kind ON stafett.pending USING btree ((((queue || ' '::text) || kind))) WHERE ((lease_until IS NULL) AND (kind <> ''::text));

CREATE INDEX pending_due ON stafett.pending USING btree (lane, run_at) WHERE (lease_until IS NULL);

CREATE INDEX pending_leased ON stafett.pending USING btree (limit_key, lease_until) WHERE (lease_until IS NOT NULL);

CREATE UNIQUE INDEX pending_one_per_key ON stafett.pending USING btree (queue, ordering_key) WHERE (ordering_key IS NOT NULL);

CREATE INDEX portal_links_by_tenant ON stafett.portal_links USING btree (tenant, expires_at);

CREATE INDEX portal_links_to_delete ON stafett.portal_links USING btree (expires_at);

CREATE INDEX rechecks_by_destination ON stafett.rechecks USING btree (destination) WHERE (destination IS NOT NULL);

CREATE INDEX replays_by_destination ON stafett.replays USING btree (destination);

CREATE INDEX schedules_by_next_at ON stafett.schedules USING btree (next_at);

CREATE INDEX tallies_by_activity ON stafett.tallies USING btree (stafett.sub_queue_key(queue, sub_queue, 'activity'::text), activity);

CREATE INDEX tallies_by_destination ON stafett.tallies USING btree (destination, queue);

CREATE INDEX tallies_by_key ON stafett.tallies USING btree (substr(destination, strpos(destination, '#'::text))) WHERE (strpos(destination, '#'::text) > 0);

CREATE INDEX tallies_by_trouble ON stafett.tallies USING btree (stafett.sub_queue_key(queue, sub_queue, 'trouble'::text), trouble) WHERE (trouble > 0);

CREATE INDEX tallies_empty ON stafett.tallies USING btree (empty_since) WHERE (empty_since IS NOT NULL);

CREATE UNIQUE INDEX tenants_by_alias ON stafett.tenants USING btree (alias) WHERE ((deleted_at IS NULL) AND (alias IS NOT NULL));

CREATE UNIQUE INDEX tenants_by_id ON stafett.tenants USING btree (id) WHERE (deleted_at IS NULL);

CREATE INDEX tenants_by_name ON stafett.tenants USING btree (queue, sub_queue, name_key, id) WHERE (name_key IS NOT NULL);

CREATE INDEX tenants_by_queue ON stafett.tenants USING btree (queue, sub_queue, id) WHERE (deleted_at IS NULL);

CREATE INDEX tenants_to_erase ON stafett.tenants USING btree (deleted_at) WHERE (deleted_at IS NOT NULL);

CREATE INDEX waiting_by_sub_queue ON stafett.waiting USING btree (stafett.sub_queue_key(queue, sub_queue, ''::text), run_at);

CREATE INDEX waiting_due ON stafett.waiting USING btree (lane, run_at);

CREATE INDEX waiting_in_order ON stafett.waiting USING btree (queue, ordering_key, place);

CREATE TRIGGER add_outcome_notices AFTER INSERT ON stafett.outcomes REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION stafett.add_outcome_notices();

CREATE TRIGGER count_added AFTER INSERT ON stafett.attempts REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION stafett.count_failures();

CREATE TRIGGER count_added AFTER INSERT ON stafett.outcomes REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION stafett.count_outcomes('1');

CREATE TRIGGER count_removed AFTER DELETE ON stafett.jobs REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION stafett.count_jobs('-1');

CREATE TRIGGER count_removed AFTER DELETE ON stafett.outcomes REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION stafett.count_outcomes('-1');

CREATE TRIGGER follow_sequence BEFORE INSERT ON stafett.alert_notifications FOR EACH ROW EXECUTE FUNCTION stafett.follow_sequence('place');

ALTER TABLE stafett.alert_notifications ENABLE REPLICA TRIGGER follow_sequence;

CREATE TRIGGER follow_sequence BEFORE INSERT ON stafett.endpoints FOR EACH ROW EXECUTE FUNCTION stafett.follow_sequence('number');

ALTER TABLE stafett.endpoints ENABLE REPLICA TRIGGER follow_sequence;

CREATE TRIGGER follow_sequence BEFORE INSERT ON stafett.tenants FOR EACH ROW EXECUTE FUNCTION stafett.follow_sequence('number');

ALTER TABLE stafett.tenants ENABLE REPLICA TRIGGER follow_sequence;

CREATE TRIGGER follow_sequence BEFORE INSERT ON stafett.waiting FOR EACH ROW EXECUTE FUNCTION stafett.follow_sequence('place');

ALTER TABLE stafett.waiting ENABLE REPLICA TRIGGER follow_sequence;

CREATE TRIGGER forget_xid BEFORE INSERT ON stafett.attempts FOR EACH ROW EXECUTE FUNCTION stafett.forget_xid();

ALTER TABLE stafett.attempts ENABLE REPLICA TRIGGER forget_xid;

CREATE TRIGGER forget_xid BEFORE INSERT ON stafett.outcomes FOR EACH ROW EXECUTE FUNCTION stafett.forget_xid();

ALTER TABLE stafett.outcomes ENABLE REPLICA TRIGGER forget_xid;

CREATE TRIGGER forget_xid BEFORE INSERT ON stafett.pending FOR EACH ROW EXECUTE FUNCTION stafett.forget_xid();

ALTER TABLE stafett.pending ENABLE REPLICA TRIGGER forget_xid;

CREATE TRIGGER forget_xid BEFORE INSERT ON stafett.waiting FOR EACH ROW EXECUTE FUNCTION stafett.forget_xid();

ALTER TABLE stafett.waiting ENABLE REPLICA TRIGGER forget_xid;

CREATE TRIGGER note_miss AFTER INSERT ON stafett.rechecks FOR EACH ROW WHEN ((new.endpoint IS NOT NULL)) EXECUTE FUNCTION stafett.note_miss();

CREATE TRIGGER unindex_jobs AFTER DELETE ON stafett.jobs REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION stafett.unindex_jobs();

CREATE CONSTRAINT TRIGGER wake AFTER INSERT ON stafett.lane_changes DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN ((new.due_at IS NOT NULL)) EXECUTE FUNCTION stafett.wake();

ALTER TABLE ONLY stafett.alert_notifications
    ADD CONSTRAINT alert_notifications_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES stafett.alerts(id) ON DELETE CASCADE;

ALTER TABLE ONLY stafett.endpoint_history
    ADD CONSTRAINT endpoint_history_endpoint_fkey FOREIGN KEY (endpoint) REFERENCES stafett.endpoints(number) ON DELETE CASCADE;

ALTER TABLE ONLY stafett.endpoints
    ADD CONSTRAINT endpoints_tenant_fkey FOREIGN KEY (tenant) REFERENCES stafett.tenants(number);

ALTER TABLE ONLY stafett.kept_answers
    ADD CONSTRAINT kept_answers_endpoint_fkey FOREIGN KEY (endpoint) REFERENCES stafett.endpoints(number) ON DELETE CASCADE;

ALTER TABLE ONLY stafett.portal_limits
    ADD CONSTRAINT portal_limits_tenant_fkey FOREIGN KEY (tenant) REFERENCES stafett.tenants(number) ON DELETE CASCADE;

ALTER TABLE ONLY stafett.portal_links
    ADD CONSTRAINT portal_links_tenant_fkey FOREIGN KEY (tenant) REFERENCES stafett.tenants(number) ON DELETE CASCADE;

ALTER TABLE ONLY stafett.vault_entries
    ADD CONSTRAINT vault_entries_vault_fkey FOREIGN KEY (vault) REFERENCES stafett.vaults(name) ON DELETE CASCADE;

REVOKE ALL ON FUNCTION stafett.add_event(tenant bigint, queue text, sub_queue text, type text, body bytea, idempotency_key text, message_id text, ordering_key text, labels jsonb, channels text[], headers jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.add_events(batch json, bodies bytea, most_jobs integer, one_request boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.add_jobs(batch json, bodies bytea) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.add_jobs_or_time_out(batch json, bodies bytea) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.add_lone_event(e stafett.new_event, body bytea) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.add_notices(source text, notice_type text, data json[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.add_outcome_notices() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.address_events(ids uuid[], endpoints bigint[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.arrivals(since pg_snapshot, horizon_ms double precision, OUT snapshot pg_snapshot, OUT lanes json, OUT ordered boolean, OUT overflowed boolean, OUT due integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.bring_forward(ids uuid[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.checked_base64(encoded text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.checked_event_options(options jsonb, OUT message_id text, OUT ordering_key text, OUT labels jsonb, OUT channels text[], OUT headers jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.checked_headers(headers jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.checked_labels(labels jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.checked_options(options jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.checked_url(url text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.claim_endpoint_jobs(lanes json, token uuid, byte_budget bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.claim_held(wanted stafett.lane_request, token uuid, byte_budget bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.claim_jobs(lanes json, token uuid, byte_budget bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.claim_lanes(requests stafett.lane_request[], token uuid, byte_budget bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.claim_limited(wanted stafett.lane_request, token uuid, byte_budget bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.claim_probe(wanted stafett.lane_request, token uuid, byte_budget bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.claimed_endpoint(claimed bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.close_endpoint(endpoint bigint, batch integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.count_failures() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.count_jobs() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.count_missed(this_endpoint bigint, most integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.count_outcomes() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.count_replay(this_endpoint bigint, low uuid, high uuid, type_pattern text, everything boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.delete_endpoints(numbers bigint[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.delete_events(ids uuid[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.delete_finished(ids uuid[], only_state text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.destination_of(url text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.disable_endpoint(endpoint bigint, reason text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.due_jobs(queue text, kind text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.due_lane(lane bigint, since timestamp with time zone) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.due_sub_queues(horizon_ms double precision) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.earlier_job(queue text, idempotency_key text, sub_queue text, destination text, url text, method text, body bytea, OUT id uuid, OUT same boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.end_lane(this_lane bigint, new_state text, reason text, batch integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.end_orphans(batch integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.end_unpulled(queue text, disable_after interval, batch integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.endpoint_destination(tenant bigint, endpoint bigint, test boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.endpoint_has_jobs(endpoint bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.endpoint_lanes(endpoint bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.endpoint_of(destination text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.endpoint_ordering_key(endpoint bigint, ordering_key text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.enqueue(url text, payload json, headers jsonb, queue text, run_at timestamp with time zone, idempotency_key text, options jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.ensure_tenant(tenant text, name text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.erase_event(event uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.erase_tenant(this_tenant bigint, batch integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.error_key(error_type text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.event_job_id(event uuid, endpoint bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.event_job_ids(event uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.event_jobs(event uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.event_tags(labels jsonb, channels text[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.event_type_of(job uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.expire_endpoints(after bigint, batch integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.expire_events(this_queue text, ttl_succeeded interval, ttl_dead interval, batch integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.expire_finished(ttls jsonb, batch integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.expire_pending(timeouts jsonb, batch integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.finish_unclaimed(ids uuid[], new_state text, reason text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.fire_schedules(ticks json, batch json, bodies bytea) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.first_due(lane bigint, since timestamp with time zone) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.first_events(ids uuid[], most_jobs integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.fold_tallies() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.follow_sequence() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.forget_endpoints(numbers bigint[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.forget_xid() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.has_succeeded(job uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.hold_tenant_queue() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.hurry_endpoint(endpoint bigint, batch integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.id_floor(at timestamp with time zone) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.ids_around(id uuid, last boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.index_event(event uuid, tenant bigint, labels jsonb, channels text[], missed_by bigint[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.index_labels(ids uuid[], labels jsonb[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.insert_job(job stafett.new_job, created_at timestamp with time zone, due timestamp with time zone) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.insert_jobs(batch stafett.new_job[], bodies bytea, moment timestamp with time zone, OUT ids uuid[], OUT dues timestamp with time zone[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.ipv6_host(host text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.is_for(v stafett.events, e stafett.endpoints, type_pattern text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.is_replayable(event uuid, event_created_at timestamp with time zone, endpoint bigint, endpoint_created_at timestamp with time zone, everything boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.is_settled(job uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.is_subscribed(patterns text[], channels text[], event_type text, event_channels text[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.lane(queue text, sub_queue text, destination text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.lane_pages(cursors json, size integer, horizon_ms double precision) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.lease_jobs(lanes json, token uuid, byte_budget bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.limit_key(queue text, destination text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.new_job(queue text, sub_queue text, kind text, destination text, size integer, body bytea, body_type text, url text, method text, headers jsonb, idempotency_key text, ordering_key text, handler text, handler_version text, labels jsonb, id uuid, created_at timestamp with time zone, notice boolean, event_id uuid, tenant bigint, endpoint bigint, test boolean, trigger text, attempt_number integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.new_event_job(event uuid, created_at timestamp with time zone, ordering_key text, size integer, tenant bigint, endpoint bigint, test boolean, queue text, sub_queue text, trigger text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.new_id(microseconds bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.note_endpoint_attempts(notes json) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.note_failures(streaks json) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.note_miss() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.note_unknown_tenant(tenant text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.notice_outages(this_queue text, failing_after interval, batch integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.open_pull(token_hash bytea) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.plain_destination(url text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.promote() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.publish(tenant text, type text, payload json, idempotency_key text, options jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.published(tenant text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.published_events(ids uuid[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.pull_endpoint_of(destination text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.punycode(label text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.put_in_order(endpoint bigint, ids uuid[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.recheck_events(batch integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.recipients_of(this_tenant bigint, event_type text, event_channels text[], test_endpoint bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.record(results json, streaks json, successes stafett.successes) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.record_endpoint_results(results json, streaks json, successes stafett.successes, notes json) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.record_results(results json, moment timestamp with time zone) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.record_successes(given stafett.successes, moment timestamp with time zone) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.redrive(ids uuid[], new_message_id boolean, only_state text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.redrive_refusals(ids uuid[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.refund_skips(skips json) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.refuse(problem text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.renew(leases json) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.repeated_event(tenant bigint, idempotency_key text, message_id text, type text, channels text[], body bytea) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.replay_events(endpoint bigint, ids uuid[], everything boolean, trigger text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.require_read_committed() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.rescue() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.reset_endpoint(endpoint bigint, enable boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.resume_ordering(endpoints bigint[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.retry_endpoint(endpoint bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.retry_job(job uuid) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.seen_by(earlier pg_snapshot, xid xid8) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.signs_of_work(asked text[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.sub_queue_key(queue text, sub_queue text, part text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.svix_notice(notice_type text, notice json) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.sweep_lanes(start bigint, batch integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.take_finished(ids uuid[], next_trigger text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.tenant_named(wanted text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.tenant_of(tenant text, tenant_number bigint, places text[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.tidy() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.unicode_host(host text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.unindex_jobs() FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.url_rest(url text) FROM PUBLIC;

REVOKE ALL ON FUNCTION stafett.wake() FROM PUBLIC;

