-- What the migrations add up to, for reading and diffing. Written by `pnpm generate`.
-- The body of each function is in src/functions.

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
  queue text COLLATE "C",
  sub_queue text COLLATE "C",
  destination text COLLATE "C",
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
  tenant text COLLATE "C",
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

CREATE TABLE stafett.alert_notifications (
  id uuid DEFAULT gen_random_uuid() NOT NULL,
  place bigint GENERATED ALWAYS AS IDENTITY NOT NULL,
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
  CONSTRAINT alert_notifications_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES stafett.alerts(id) ON DELETE CASCADE,
  CONSTRAINT alert_notifications_pkey PRIMARY KEY (id),
  CONSTRAINT alert_notifications_state_check CHECK (state = ANY (ARRAY['pending'::text, 'sent'::text, 'failed'::text]))
);
CREATE INDEX alert_notifications_by_alert ON stafett.alert_notifications USING btree (alert_id, place);
CREATE INDEX alert_notifications_by_attempt ON stafett.alert_notifications USING btree (channel, attempted_at);
CREATE INDEX alert_notifications_due ON stafett.alert_notifications USING btree (channel, place) WHERE (state = 'pending'::text);
CREATE INDEX alert_notifications_in_order ON stafett.alert_notifications USING btree (channel, topic, place) WHERE (state = 'pending'::text);
CREATE TRIGGER follow_sequence BEFORE INSERT ON stafett.alert_notifications FOR EACH ROW EXECUTE FUNCTION stafett.follow_sequence('place');

CREATE TABLE stafett.alert_turns (
  single boolean DEFAULT true NOT NULL,
  taken_at timestamp with time zone,
  evaluated_at timestamp with time zone,
  version integer DEFAULT 0 NOT NULL,
  CONSTRAINT alert_turns_pkey PRIMARY KEY (single),
  CONSTRAINT alert_turns_single_check CHECK (single)
);

CREATE TABLE stafett.alerts (
  id uuid NOT NULL,
  queue text COLLATE "C" NOT NULL,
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
  closed boolean DEFAULT false NOT NULL,
  CONSTRAINT alerts_pkey PRIMARY KEY (id)
);
CREATE INDEX alerts_by_end ON stafett.alerts USING btree (resolved_at);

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
  trigger text,
  CONSTRAINT attempts_pkey PRIMARY KEY (job_id, number)
);
CREATE INDEX attempts_succeeded ON stafett.attempts USING btree (job_id) WHERE (outcome = 'success'::text);
CREATE TRIGGER count_added AFTER INSERT ON stafett.attempts REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION stafett.count_failures();
CREATE TRIGGER forget_xid BEFORE INSERT ON stafett.attempts FOR EACH ROW EXECUTE FUNCTION stafett.forget_xid();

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
  CONSTRAINT audit_log_count_check CHECK (count >= 0),
  CONSTRAINT audit_log_pkey PRIMARY KEY (id)
);
CREATE INDEX audit_log_by_queue ON stafett.audit_log USING btree (queue, created_at, id);
CREATE INDEX audit_log_by_time ON stafett.audit_log USING btree (created_at, id);

CREATE TABLE stafett.autoscale_reports (
  queue text COLLATE "C" NOT NULL,
  holder uuid NOT NULL,
  report json NOT NULL,
  CONSTRAINT autoscale_reports_pkey PRIMARY KEY (queue)
);

CREATE TABLE stafett.autoscaler (
  single boolean DEFAULT true NOT NULL,
  holder uuid NOT NULL,
  host text NOT NULL,
  until timestamp with time zone NOT NULL,
  CONSTRAINT autoscaler_pkey PRIMARY KEY (single),
  CONSTRAINT autoscaler_single_check CHECK (single)
);

CREATE TABLE stafett.breakers (
  queue text COLLATE "C" NOT NULL,
  destination text COLLATE "C" NOT NULL,
  failures integer NOT NULL,
  next_probe_at timestamp with time zone,
  failed_at timestamp with time zone NOT NULL,
  probes integer DEFAULT 0 NOT NULL,
  probed_types text[] DEFAULT '{}'::text[] NOT NULL,
  examined_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
  next_jobs uuid[] DEFAULT '{}'::uuid[] NOT NULL,
  CONSTRAINT breakers_pkey PRIMARY KEY (queue, destination)
);
CREATE INDEX breakers_open ON stafett.breakers USING btree (next_probe_at) WHERE (next_probe_at IS NOT NULL);

CREATE TABLE stafett.deleted_successes (
  event_id uuid NOT NULL,
  job_id uuid NOT NULL,
  CONSTRAINT deleted_successes_pkey PRIMARY KEY (event_id, job_id)
);

CREATE TABLE stafett.earlier_message_ids (
  job_id uuid NOT NULL,
  message_id uuid NOT NULL,
  CONSTRAINT earlier_message_ids_pkey PRIMARY KEY (job_id, message_id)
);
CREATE INDEX earlier_message_ids_by_id ON stafett.earlier_message_ids USING btree (message_id);

CREATE TABLE stafett.endpoint_history (
  endpoint bigint NOT NULL,
  changed_at timestamp with time zone NOT NULL,
  url text NOT NULL,
  headers jsonb NOT NULL,
  urls_key_id text,
  sealed_urls bytea,
  CONSTRAINT endpoint_history_endpoint_fkey FOREIGN KEY (endpoint) REFERENCES stafett.endpoints(number) ON DELETE CASCADE,
  CONSTRAINT endpoint_history_pkey PRIMARY KEY (endpoint, changed_at)
);
CREATE INDEX endpoint_history_unsealed ON stafett.endpoint_history USING btree (endpoint) WHERE (sealed_urls IS NULL);

CREATE TABLE stafett.endpoints (
  number bigint GENERATED BY DEFAULT AS IDENTITY NOT NULL,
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
  id text COLLATE "C" NOT NULL,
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
  alias text COLLATE "C",
  pull_token_hash bytea,
  pulled_until timestamp with time zone,
  temporary boolean,
  secret_rotated_at timestamp with time zone,
  CONSTRAINT deleted_endpoints_keep_no_secret CHECK ((deleted_at IS NULL) = (sealed IS NOT NULL)),
  CONSTRAINT endpoints_disabled_reason_check CHECK (disabled_reason = ANY (ARRAY['manual'::text, 'gone'::text, 'failing'::text, 'not_pulled'::text])),
  CONSTRAINT endpoints_pkey PRIMARY KEY (number),
  CONSTRAINT endpoints_tenant_fkey FOREIGN KEY (tenant) REFERENCES stafett.tenants(number)
) WITH (fillfactor=80);
CREATE INDEX endpoints_by_destination ON stafett.endpoints USING btree (stafett.endpoint_destination(tenant, number, false) COLLATE "C");
CREATE INDEX endpoints_by_origin ON stafett.endpoints USING btree ("substring"(url, '^[^/]*//[^/?#]*'::text));
CREATE INDEX endpoints_by_tenant ON stafett.endpoints USING btree (tenant);
CREATE INDEX endpoints_changed ON stafett.endpoints USING btree (changed_at) WHERE (changed_at IS NOT NULL);
CREATE INDEX endpoints_closing ON stafett.endpoints USING btree (number) WHERE closing;
CREATE INDEX endpoints_deleted ON stafett.endpoints USING btree (number) WHERE (deleted_at IS NOT NULL);
CREATE INDEX endpoints_disabled ON stafett.endpoints USING btree (number) WHERE ((disabled_reason IS NOT NULL) AND (deleted_at IS NULL));
CREATE INDEX endpoints_failing ON stafett.endpoints USING btree (number) WHERE ((down_since IS NOT NULL) AND (disabled_reason IS NULL) AND (deleted_at IS NULL));
CREATE INDEX endpoints_hurried ON stafett.endpoints USING btree (number) WHERE (hurry_after IS NOT NULL);
CREATE INDEX endpoints_recovered ON stafett.endpoints USING btree (number) WHERE ((noticed_at < COALESCE(down_since, 'infinity'::timestamp with time zone)) AND (deleted_at IS NULL));
CREATE INDEX endpoints_unsealed ON stafett.endpoints USING btree (number) WHERE (sealed_urls IS NULL);
CREATE TRIGGER follow_sequence BEFORE INSERT ON stafett.endpoints FOR EACH ROW EXECUTE FUNCTION stafett.follow_sequence('number');
CREATE UNIQUE INDEX endpoints_by_alias ON stafett.endpoints USING btree (tenant, alias) WHERE ((deleted_at IS NULL) AND (alias IS NOT NULL));
CREATE UNIQUE INDEX endpoints_by_id ON stafett.endpoints USING btree (tenant, id) WHERE (deleted_at IS NULL);
CREATE UNIQUE INDEX endpoints_by_pull_token ON stafett.endpoints USING btree (pull_token_hash) WHERE ((pull_token_hash IS NOT NULL) AND (deleted_at IS NULL));

CREATE TABLE stafett.event_labels (
  tenant bigint NOT NULL,
  event_id uuid NOT NULL,
  label text COLLATE "C" NOT NULL,
  CONSTRAINT event_labels_pkey PRIMARY KEY (tenant, label, event_id)
);
CREATE INDEX event_labels_by_label ON stafett.event_labels USING btree (label, event_id);

CREATE TABLE stafett.event_types (
  type text COLLATE "C" NOT NULL,
  description text,
  example text,
  schema text,
  archived boolean DEFAULT false NOT NULL,
  deprecated boolean DEFAULT false NOT NULL,
  created_at timestamp with time zone DEFAULT now() NOT NULL,
  changed_at timestamp with time zone DEFAULT now() NOT NULL,
  request_key text,
  CONSTRAINT event_types_pkey PRIMARY KEY (type)
);

CREATE TABLE stafett.events (
  id uuid NOT NULL,
  tenant bigint NOT NULL,
  created_at timestamp with time zone NOT NULL,
  kept_since timestamp with time zone NOT NULL,
  test boolean NOT NULL,
  missed boolean NOT NULL,
  kept_as text COLLATE "C" DEFAULT 'new'::text NOT NULL,
  queue text COLLATE "C" NOT NULL,
  type text COLLATE "C" NOT NULL,
  idempotency_key text COLLATE "C",
  ordering_key text COLLATE "C",
  labels jsonb,
  body bytea COMPRESSION lz4 NOT NULL,
  addressees bigint[],
  message_id text COLLATE "C",
  channels text[],
  headers jsonb,
  erased_at timestamp with time zone,
  CONSTRAINT events_pkey PRIMARY KEY (id)
) WITH (autovacuum_vacuum_scale_factor=0.05);
CREATE INDEX events_by_tenant ON stafett.events USING btree (tenant, id);
CREATE INDEX events_by_type ON stafett.events USING btree (tenant, type, id);
CREATE INDEX events_to_expire ON stafett.events USING btree (queue, kept_as, kept_since);
CREATE UNIQUE INDEX events_by_message_id ON stafett.events USING btree (message_id, tenant) WHERE (message_id IS NOT NULL);
CREATE UNIQUE INDEX events_idempotency ON stafett.events USING btree (idempotency_key, tenant) WHERE (idempotency_key IS NOT NULL);

CREATE TABLE stafett.job_labels (
  job_id uuid NOT NULL,
  label text COLLATE "C" NOT NULL,
  CONSTRAINT job_labels_pkey PRIMARY KEY (label, job_id)
);

CREATE TABLE stafett.jobs (
  id uuid NOT NULL,
  created_at timestamp with time zone NOT NULL,
  message_id uuid,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  kind text NOT NULL,
  destination text COLLATE "C" NOT NULL,
  url text,
  method text,
  headers jsonb,
  body_type text NOT NULL,
  idempotency_key text COLLATE "C",
  ordering_key text COLLATE "C",
  handler text,
  handler_version text,
  body bytea COMPRESSION lz4 NOT NULL,
  labels jsonb,
  notice boolean,
  event_id uuid,
  tenant bigint,
  endpoint bigint,
  test boolean,
  CONSTRAINT jobs_pkey PRIMARY KEY (id)
);
CREATE INDEX jobs_by_message_id ON stafett.jobs USING btree (message_id) WHERE (message_id IS NOT NULL);
CREATE INDEX jobs_by_ordering_key ON stafett.jobs USING btree (ordering_key, id) WHERE (ordering_key IS NOT NULL);
CREATE TRIGGER count_removed AFTER DELETE ON stafett.jobs REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION stafett.count_jobs('-1');
CREATE TRIGGER unindex_jobs AFTER DELETE ON stafett.jobs REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION stafett.unindex_jobs();
CREATE UNIQUE INDEX jobs_idempotency ON stafett.jobs USING btree (queue, idempotency_key) WHERE (idempotency_key IS NOT NULL);

CREATE TABLE stafett.kept_answers (
  key text COLLATE "C" NOT NULL,
  endpoint bigint NOT NULL,
  expires_at timestamp with time zone NOT NULL,
  master_key_id text NOT NULL,
  sealed bytea NOT NULL,
  CONSTRAINT kept_answers_endpoint_fkey FOREIGN KEY (endpoint) REFERENCES stafett.endpoints(number) ON DELETE CASCADE,
  CONSTRAINT kept_answers_pkey PRIMARY KEY (key)
);
CREATE INDEX kept_answers_by_endpoint ON stafett.kept_answers USING btree (endpoint);
CREATE INDEX kept_answers_by_expiry ON stafett.kept_answers USING btree (expires_at);

CREATE TABLE stafett.lane_changes (
  at timestamp with time zone DEFAULT now() NOT NULL,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  destination text COLLATE "C" NOT NULL,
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
) WITH (autovacuum_vacuum_scale_factor=0, autovacuum_vacuum_threshold=1000, vacuum_truncate=false, autovacuum_vacuum_cost_delay=0);
ALTER TABLE stafett.lane_changes REPLICA IDENTITY FULL;
CREATE CONSTRAINT TRIGGER wake AFTER INSERT ON stafett.lane_changes DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN (new.due_at IS NOT NULL) EXECUTE FUNCTION stafett.wake();
CREATE INDEX lane_changes_by_xid ON stafett.lane_changes USING btree (xid);

CREATE TABLE stafett.lane_rollups (
  bucket timestamp with time zone NOT NULL,
  lane bigint NOT NULL,
  succeeded bigint NOT NULL,
  failed_attempts bigint NOT NULL,
  duration_ms bigint NOT NULL,
  latency_ms bigint NOT NULL,
  CONSTRAINT lane_rollups_pkey PRIMARY KEY (bucket, lane)
) WITH (fillfactor=70);

CREATE TABLE stafett.lanes (
  lane bigint NOT NULL,
  due_at timestamp with time zone NOT NULL,
  xid xid8,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  destination text COLLATE "C" NOT NULL,
  CONSTRAINT lanes_pkey PRIMARY KEY (lane)
) WITH (autovacuum_vacuum_scale_factor=0.01, autovacuum_vacuum_threshold=1000, vacuum_truncate=false);
CREATE INDEX lanes_arrivals ON stafett.lanes USING btree (xid);
CREATE INDEX lanes_due ON stafett.lanes USING btree (queue, sub_queue, due_at, lane);

CREATE TABLE stafett.machine_backoffs (
  queue text COLLATE "C" NOT NULL,
  backoff json NOT NULL,
  CONSTRAINT machine_backoffs_pkey PRIMARY KEY (queue)
);

CREATE TABLE stafett.machines (
  name text COLLATE "C" NOT NULL,
  queue text COLLATE "C" NOT NULL,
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
  CONSTRAINT machines_check CHECK ((requested_at IS NULL) = (state = 'planned'::text)),
  CONSTRAINT machines_pkey PRIMARY KEY (name),
  CONSTRAINT machines_state_check CHECK (state = ANY (ARRAY['planned'::text, 'requested'::text, 'booting'::text, 'running'::text, 'draining'::text, 'destroying'::text, 'ended'::text])),
  CONSTRAINT machines_token_hash_key UNIQUE (token_hash)
);

CREATE TABLE stafett.misses (
  endpoint bigint NOT NULL,
  event_id uuid NOT NULL,
  disabled boolean NOT NULL,
  CONSTRAINT misses_pkey PRIMARY KEY (endpoint, event_id)
);
CREATE INDEX misses_by_event ON stafett.misses USING btree (event_id);

CREATE TABLE stafett.notice_routes (
  queue text COLLATE "C" NOT NULL,
  type text COLLATE "C" NOT NULL,
  to_queue text COLLATE "C" NOT NULL,
  to_sub_queue text COLLATE "C" NOT NULL,
  to_kind text NOT NULL,
  format text,
  CONSTRAINT notice_routes_pkey PRIMARY KEY (queue, type)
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
  state text COLLATE "C" NOT NULL,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  destination text COLLATE "C" NOT NULL,
  dead_reason text,
  error_type text,
  result text,
  xid xid8 DEFAULT pg_current_xact_id(),
  success_trigger text,
  skip_reason text,
  CONSTRAINT outcomes_pkey PRIMARY KEY (job_id)
) WITH (autovacuum_vacuum_scale_factor=0.05);
CREATE INDEX outcomes_by_error ON stafett.outcomes USING btree (stafett.error_key(error_type), lane, state, job_id) WHERE (error_type IS NOT NULL);
CREATE INDEX outcomes_by_lane ON stafett.outcomes USING btree (lane, state, job_id);
CREATE INDEX outcomes_by_sub_queue ON stafett.outcomes USING btree (stafett.sub_queue_key(queue, sub_queue, state), job_id, finished_at);
CREATE TRIGGER add_outcome_notices AFTER INSERT ON stafett.outcomes REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION stafett.add_outcome_notices();
CREATE TRIGGER count_added AFTER INSERT ON stafett.outcomes REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION stafett.count_outcomes('1');
CREATE TRIGGER count_removed AFTER DELETE ON stafett.outcomes REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION stafett.count_outcomes('-1');
CREATE TRIGGER forget_xid BEFORE INSERT ON stafett.outcomes FOR EACH ROW EXECUTE FUNCTION stafett.forget_xid();

CREATE TABLE stafett.pauses (
  queue text NOT NULL,
  sub_queue text NOT NULL,
  CONSTRAINT pauses_pkey PRIMARY KEY (queue, sub_queue)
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
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  kind text NOT NULL,
  destination text COLLATE "C" NOT NULL,
  error_type text,
  ordering_key text COLLATE "C",
  xid xid8 DEFAULT pg_current_xact_id(),
  planned_at timestamp with time zone,
  hurried integer,
  trigger text,
  CONSTRAINT claims_have_leases CHECK ((claim IS NULL) = (lease_until IS NULL)),
  CONSTRAINT pending_pkey PRIMARY KEY (job_id)
) WITH (autovacuum_vacuum_scale_factor=0, autovacuum_vacuum_threshold=10000, autovacuum_vacuum_cost_delay=0, vacuum_truncate=false);
CREATE INDEX pending_by_error ON stafett.pending USING btree (stafett.error_key(error_type), lane, job_id) WHERE (error_type IS NOT NULL);
CREATE INDEX pending_by_kind ON stafett.pending USING btree ((((queue || ' '::text) || kind))) WHERE ((lease_until IS NULL) AND (kind <> ''::text));
CREATE INDEX pending_due ON stafett.pending USING btree (lane, run_at) WHERE (lease_until IS NULL);
CREATE INDEX pending_leased ON stafett.pending USING btree (limit_key, lease_until) WHERE (lease_until IS NOT NULL);
CREATE TRIGGER forget_xid BEFORE INSERT ON stafett.pending FOR EACH ROW EXECUTE FUNCTION stafett.forget_xid();
CREATE UNIQUE INDEX pending_one_per_key ON stafett.pending USING btree (queue, ordering_key) WHERE (ordering_key IS NOT NULL);

CREATE TABLE stafett.people (
  name text COLLATE "C" NOT NULL,
  subject text COLLATE "C" NOT NULL,
  groups json NOT NULL,
  signed_in_at timestamp with time zone DEFAULT now() NOT NULL,
  CONSTRAINT people_pkey PRIMARY KEY (name)
);

CREATE TABLE stafett.policy_entries (
  scope text NOT NULL,
  name text NOT NULL,
  body json NOT NULL,
  written_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
  CONSTRAINT policy_entries_pkey PRIMARY KEY (scope, name),
  CONSTRAINT policy_entries_scope_check CHECK (scope = ANY (ARRAY['file'::text, 'queue'::text, 'defaults'::text, 'alerts'::text, 'providers'::text, 'removed'::text, 'built-in'::text]))
);

CREATE TABLE stafett.policy_version (
  single boolean DEFAULT true NOT NULL,
  version bigint NOT NULL,
  CONSTRAINT policy_version_pkey PRIMARY KEY (single),
  CONSTRAINT policy_version_single_check CHECK (single)
);

CREATE TABLE stafett.portal_limits (
  tenant bigint NOT NULL,
  rested_at timestamp with time zone NOT NULL,
  kind text NOT NULL,
  CONSTRAINT portal_limits_pkey PRIMARY KEY (tenant, kind),
  CONSTRAINT portal_limits_tenant_fkey FOREIGN KEY (tenant) REFERENCES stafett.tenants(number) ON DELETE CASCADE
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
  return_url text,
  CONSTRAINT portal_links_pkey PRIMARY KEY (id),
  CONSTRAINT portal_links_tenant_fkey FOREIGN KEY (tenant) REFERENCES stafett.tenants(number) ON DELETE CASCADE,
  CONSTRAINT portal_links_token_hash_key UNIQUE (token_hash)
);
CREATE INDEX portal_links_by_tenant ON stafett.portal_links USING btree (tenant, expires_at);
CREATE INDEX portal_links_to_delete ON stafett.portal_links USING btree (expires_at);

CREATE TABLE stafett.queue_holds (
  queue text COLLATE "C" NOT NULL,
  reason text NOT NULL,
  until timestamp with time zone NOT NULL,
  CONSTRAINT queue_holds_pkey PRIMARY KEY (queue)
);

CREATE TABLE stafett.queue_routes (
  name text COLLATE "C" NOT NULL,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  kind text NOT NULL,
  max_payload_size bigint NOT NULL,
  refusal text,
  CONSTRAINT queue_routes_pkey PRIMARY KEY (name)
);

CREATE UNLOGGED TABLE stafett.rates (
  limit_key bigint NOT NULL,
  last_at timestamp with time zone NOT NULL,
  needed_until timestamp with time zone NOT NULL,
  CONSTRAINT rates_pkey PRIMARY KEY (limit_key)
) WITH (fillfactor=50);

CREATE TABLE stafett.rechecks (
  event_id uuid NOT NULL,
  endpoint bigint,
  destination text COLLATE "C"
) WITH (autovacuum_vacuum_scale_factor=0, autovacuum_vacuum_threshold=1000);
ALTER TABLE stafett.rechecks REPLICA IDENTITY FULL;
CREATE INDEX rechecks_by_destination ON stafett.rechecks USING btree (destination) WHERE (destination IS NOT NULL);
CREATE TRIGGER note_miss AFTER INSERT ON stafett.rechecks FOR EACH ROW WHEN (new.endpoint IS NOT NULL) EXECUTE FUNCTION stafett.note_miss();

CREATE TABLE stafett.replays (
  id uuid DEFAULT gen_random_uuid() NOT NULL,
  endpoint bigint NOT NULL,
  lease_until timestamp with time zone NOT NULL,
  destination text COLLATE "C" NOT NULL,
  progress json NOT NULL,
  CONSTRAINT replays_pkey PRIMARY KEY (id)
);
CREATE INDEX replays_by_destination ON stafett.replays USING btree (destination);

CREATE TABLE stafett.restore_marker (
  single boolean DEFAULT true NOT NULL,
  xid xid8 NOT NULL,
  CONSTRAINT restore_marker_pkey PRIMARY KEY (single),
  CONSTRAINT restore_marker_single_check CHECK (single)
);

CREATE TABLE stafett.rollups (
  minute timestamp with time zone NOT NULL,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  enqueued bigint NOT NULL,
  succeeded bigint NOT NULL,
  dead bigint NOT NULL,
  failed_attempts bigint NOT NULL,
  backlog_change bigint NOT NULL,
  duration_ms bigint NOT NULL,
  latency_ms bigint NOT NULL,
  CONSTRAINT rollups_pkey PRIMARY KEY (minute, queue, sub_queue)
) WITH (fillfactor=70);

CREATE TABLE stafett.schedules (
  queue text COLLATE "C" NOT NULL,
  name text COLLATE "C" NOT NULL,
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
  CONSTRAINT schedules_missed_check CHECK (missed = ANY (ARRAY['latest'::text, 'skip'::text])),
  CONSTRAINT schedules_overlap_check CHECK (overlap = ANY (ARRAY['allow'::text, 'skip'::text])),
  CONSTRAINT schedules_pkey PRIMARY KEY (queue, name),
  CONSTRAINT schedules_source_check CHECK (source = ANY (ARRAY['api'::text, 'policy'::text]))
);
CREATE INDEX schedules_by_next_at ON stafett.schedules USING btree (next_at);

CREATE TABLE stafett.schema_migrations (
  version integer NOT NULL,
  name text NOT NULL,
  oldest_compatible integer NOT NULL,
  applied_at timestamp with time zone DEFAULT now() NOT NULL,
  CONSTRAINT schema_migrations_check CHECK (oldest_compatible <= version),
  CONSTRAINT schema_migrations_pkey PRIMARY KEY (version)
);

CREATE TABLE stafett.session_secret (
  only_row boolean DEFAULT true NOT NULL,
  secret text NOT NULL,
  CONSTRAINT session_secret_only_row_check CHECK (only_row),
  CONSTRAINT session_secret_pkey PRIMARY KEY (only_row)
);

CREATE TABLE stafett.sessions (
  id_hash bytea NOT NULL,
  principal text NOT NULL,
  expires_at timestamp with time zone NOT NULL,
  CONSTRAINT sessions_pkey PRIMARY KEY (id_hash)
);

CREATE TABLE stafett.sub_queue_tallies (
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  stored bigint NOT NULL,
  succeeded bigint NOT NULL,
  dead bigint NOT NULL,
  cancelled bigint NOT NULL,
  changed_at timestamp with time zone NOT NULL,
  skipped bigint DEFAULT 0 NOT NULL,
  CONSTRAINT sub_queue_tallies_pkey PRIMARY KEY (queue, sub_queue)
) WITH (fillfactor=50);

CREATE TABLE stafett.tallies (
  lane bigint NOT NULL,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  destination text COLLATE "C" NOT NULL,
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
END)))::double precision)) / ln((2)::double precision))))::bigint << 32) + COALESCE(((date_part('epoch'::text, (last_error_at - '1970-01-01 00:00:00+00'::timestamp with time zone)))::bigint / 300), (0)::bigint))),
  activity bigint GENERATED ALWAYS AS ((((ceil((ln(((1)::double precision + (GREATEST((0)::bigint, (((stored - succeeded) - dead) - cancelled)))::double precision)) / ln((2)::double precision))))::bigint << 32) + ((date_part('epoch'::text, (changed_at - '1970-01-01 00:00:00+00'::timestamp with time zone)))::bigint / 300))),
  empty_since timestamp with time zone GENERATED ALWAYS AS (
CASE
    WHEN ((stored = 0) AND (succeeded = 0) AND (dead = 0) AND (cancelled = 0)) THEN changed_at
    ELSE NULL::timestamp with time zone
END),
  skipped bigint DEFAULT 0 NOT NULL,
  CONSTRAINT tallies_pkey PRIMARY KEY (lane)
) WITH (fillfactor=50);
CREATE INDEX tallies_by_activity ON stafett.tallies USING btree (stafett.sub_queue_key(queue, sub_queue, 'activity'::text), activity);
CREATE INDEX tallies_by_destination ON stafett.tallies USING btree (destination, queue);
CREATE INDEX tallies_by_key ON stafett.tallies USING btree (substr(destination, strpos(destination, '#'::text))) WHERE (strpos(destination, '#'::text) > 0);
CREATE INDEX tallies_by_trouble ON stafett.tallies USING btree (stafett.sub_queue_key(queue, sub_queue, 'trouble'::text), trouble) WHERE (trouble > 0);
CREATE INDEX tallies_empty ON stafett.tallies USING btree (empty_since) WHERE (empty_since IS NOT NULL);

CREATE TABLE stafett.tenants (
  number bigint GENERATED ALWAYS AS IDENTITY NOT NULL,
  created_at timestamp with time zone DEFAULT now() NOT NULL,
  deleted_at timestamp with time zone,
  id text COLLATE "C" NOT NULL,
  name text,
  name_key text COLLATE "C",
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  sub_queues text[] NOT NULL,
  metadata json DEFAULT '{}'::json NOT NULL,
  readers text[],
  alias text COLLATE "C",
  changed_at timestamp with time zone,
  CONSTRAINT tenants_pkey PRIMARY KEY (number)
);
CREATE INDEX tenants_by_name ON stafett.tenants USING btree (queue, sub_queue, name_key, id) WHERE (name_key IS NOT NULL);
CREATE INDEX tenants_by_queue ON stafett.tenants USING btree (queue, sub_queue, id) WHERE (deleted_at IS NULL);
CREATE INDEX tenants_to_erase ON stafett.tenants USING btree (deleted_at) WHERE (deleted_at IS NOT NULL);
CREATE TRIGGER follow_sequence BEFORE INSERT ON stafett.tenants FOR EACH ROW EXECUTE FUNCTION stafett.follow_sequence('number');
CREATE UNIQUE INDEX tenants_by_alias ON stafett.tenants USING btree (alias) WHERE ((deleted_at IS NULL) AND (alias IS NOT NULL));
CREATE UNIQUE INDEX tenants_by_id ON stafett.tenants USING btree (id) WHERE (deleted_at IS NULL);

CREATE TABLE stafett.touched_ordering_keys (
  queue text COLLATE "C" NOT NULL,
  ordering_key text COLLATE "C" NOT NULL
) WITH (autovacuum_vacuum_scale_factor=0, autovacuum_vacuum_threshold=1000);
ALTER TABLE stafett.touched_ordering_keys REPLICA IDENTITY FULL;

CREATE SEQUENCE stafett.unknown_tenant_events;

CREATE SEQUENCE stafett.unknown_tenant_turns;

CREATE TABLE stafett.unknown_tenants (
  tenant text COLLATE "C" NOT NULL,
  count bigint DEFAULT 1 NOT NULL,
  last_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
) WITH (autovacuum_vacuum_scale_factor=0, autovacuum_vacuum_threshold=1000, vacuum_truncate=false);
ALTER TABLE stafett.unknown_tenants REPLICA IDENTITY FULL;

CREATE TABLE stafett.vault_entries (
  vault text COLLATE "C" NOT NULL,
  key text COLLATE "C" NOT NULL,
  secret boolean NOT NULL,
  master_key_id text NOT NULL,
  sealed bytea NOT NULL,
  updated_at timestamp with time zone DEFAULT now() NOT NULL,
  CONSTRAINT vault_entries_pkey PRIMARY KEY (vault, key),
  CONSTRAINT vault_entries_vault_fkey FOREIGN KEY (vault) REFERENCES stafett.vaults(name) ON DELETE CASCADE
);

CREATE TABLE stafett.vaults (
  name text COLLATE "C" NOT NULL,
  description text,
  created_at timestamp with time zone DEFAULT now() NOT NULL,
  CONSTRAINT vaults_pkey PRIMARY KEY (name)
);

CREATE TABLE stafett.waiting (
  job_id uuid NOT NULL,
  lane bigint NOT NULL,
  place bigint GENERATED BY DEFAULT AS IDENTITY NOT NULL,
  run_at timestamp with time zone NOT NULL,
  size integer NOT NULL,
  attempt_number integer DEFAULT 0 NOT NULL,
  queue text COLLATE "C" NOT NULL,
  sub_queue text COLLATE "C" NOT NULL,
  kind text NOT NULL,
  destination text COLLATE "C" NOT NULL,
  ordering_key text COLLATE "C" NOT NULL,
  xid xid8 DEFAULT pg_current_xact_id(),
  trigger text,
  CONSTRAINT waiting_pkey PRIMARY KEY (job_id)
) WITH (autovacuum_vacuum_scale_factor=0, autovacuum_vacuum_threshold=10000, vacuum_truncate=false);
CREATE INDEX waiting_by_sub_queue ON stafett.waiting USING btree (stafett.sub_queue_key(queue, sub_queue, ''::text), run_at);
CREATE INDEX waiting_due ON stafett.waiting USING btree (lane, run_at);
CREATE INDEX waiting_in_order ON stafett.waiting USING btree (queue, ordering_key, place);
CREATE TRIGGER follow_sequence BEFORE INSERT ON stafett.waiting FOR EACH ROW EXECUTE FUNCTION stafett.follow_sequence('place');
CREATE TRIGGER forget_xid BEFORE INSERT ON stafett.waiting FOR EACH ROW EXECUTE FUNCTION stafett.forget_xid();

CREATE SEQUENCE stafett.wake_clock;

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
  CONSTRAINT workers_pkey PRIMARY KEY (id),
  CONSTRAINT workers_state_check CHECK (state = ANY (ARRAY['starting'::text, 'ready'::text, 'unhealthy'::text, 'draining'::text]))
) WITH (fillfactor=50);

CREATE VIEW stafett.attempt_history AS
 SELECT job_id,
    number,
    started_at,
    duration_ms,
    outcome,
    status,
    error_type,
    error,
    response,
    (job_id::text || '_'::text) || lpad(to_hex(number), 8, '0'::text) AS id,
    COALESCE(trigger, 'submit'::text) AS trigger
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
          WHERE outcomes.success_started_at IS NOT NULL) stored;

CREATE VIEW stafett.catching_up AS
 SELECT rechecks.destination
   FROM stafett.rechecks
UNION ALL
 SELECT replays.destination
   FROM stafett.replays;

CREATE VIEW stafett.job_contents AS
 SELECT j.id,
    COALESCE(v.message_id, COALESCE(j.event_id, j.message_id, j.id)::text) AS message_id,
    j.created_at,
    j.queue,
    j.sub_queue,
    j.kind,
    j.destination,
    COALESCE(j.url, ( SELECT NULLIF(endpoints.url, 'https://pull.invalid'::text) AS "nullif"
           FROM stafett.endpoints
          WHERE endpoints.number = j.endpoint)) AS url,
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
          WHERE tenants.number = j.tenant) AS tenant_id,
    ( SELECT endpoints.id
           FROM stafett.endpoints
          WHERE endpoints.number = j.endpoint) AS endpoint_id
   FROM stafett.jobs j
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
          WHERE events.id = j.event_id
         LIMIT 1) v ON true;

CREATE VIEW stafett.sub_queue_counts AS
 SELECT queue,
    sub_queue,
    sum(stored - succeeded - dead - cancelled)::bigint AS unfinished,
    sum(succeeded)::bigint AS succeeded,
    sum(dead)::bigint AS dead,
    sum(cancelled - skipped)::bigint AS cancelled,
    sum(skipped)::bigint AS skipped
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
  GROUP BY queue, sub_queue;

CREATE VIEW stafett.unfolded_changes AS
 SELECT ctid AS address,
    at,
    queue,
    sub_queue,
    destination,
    stored,
    succeeded,
    dead,
    cancelled,
    failed_attempts,
    duration_ms,
    latency_ms,
    error_type,
    due_at,
    ordered,
    xid,
    skipped
   FROM stafett.lane_changes
  WHERE xid >= '0'::xid8;

-- stafett.add_event(tenant bigint, queue text, sub_queue text, type text, body bytea, idempotency_key text, message_id text, ordering_key text, labels jsonb, channels text[], headers jsonb) RETURNS stafett.added_event

-- stafett.add_events(batch json, bodies bytea, most_jobs integer, one_request boolean DEFAULT true) RETURNS SETOF stafett.added_event

-- stafett.add_jobs(batch json, bodies bytea) RETURNS TABLE(job_id uuid, created_ms double precision, due_ms double precision, duplicate boolean)

-- stafett.add_jobs_or_time_out(batch json, bodies bytea) RETURNS TABLE(job_id uuid, created_ms double precision, due_ms double precision, duplicate boolean)

-- stafett.add_lone_event(e stafett.new_event, body bytea) RETURNS stafett.added_event

-- stafett.add_notices(source text, notice_type text, data json[]) RETURNS void

-- stafett.add_outcome_notices() RETURNS trigger

-- stafett.address_events(ids uuid[], endpoints bigint[]) RETURNS TABLE(job_id uuid, duplicate boolean)

-- stafett.arrivals(since pg_snapshot, horizon_ms double precision, OUT snapshot pg_snapshot, OUT lanes json, OUT ordered boolean, OUT overflowed boolean, OUT due integer) RETURNS record

-- stafett.bring_forward(ids uuid[]) RETURNS void

-- stafett.checked_base64(encoded text) RETURNS bytea

-- stafett.checked_event_options(options jsonb, OUT message_id text, OUT ordering_key text, OUT labels jsonb, OUT channels text[], OUT headers jsonb) RETURNS record

-- stafett.checked_headers(headers jsonb) RETURNS jsonb

-- stafett.checked_labels(labels jsonb) RETURNS jsonb

-- stafett.checked_options(options jsonb) RETURNS jsonb

-- stafett.checked_url(url text) RETURNS text

-- stafett.claim_endpoint_jobs(lanes json, token uuid, byte_budget bigint) RETURNS TABLE(request integer, id uuid, due_ms double precision, blocked_ms double precision, attempt_number integer, attempts_spent integer, ordered boolean, message_id text, headers jsonb, body bytea, event_type text, endpoint json)

-- stafett.claim_held(wanted stafett.lane_request, token uuid, byte_budget bigint) RETURNS SETOF stafett.claimed

-- stafett.claim_jobs(lanes json, token uuid, byte_budget bigint) RETURNS TABLE(request integer, id uuid, due_ms double precision, blocked_ms double precision, attempt_number integer, attempts_spent integer, ordered boolean, message_id uuid, url text, method text, headers jsonb, body_type text, handler text, handler_version text, body bytea, notice boolean)

-- stafett.claim_lanes(requests stafett.lane_request[], token uuid, byte_budget bigint) RETURNS stafett.claimed[]

-- stafett.claim_limited(wanted stafett.lane_request, token uuid, byte_budget bigint) RETURNS SETOF stafett.claimed

-- stafett.claim_probe(wanted stafett.lane_request, token uuid, byte_budget bigint) RETURNS SETOF stafett.claimed

-- stafett.claimed_endpoint(claimed bigint) RETURNS TABLE(facts json)

-- stafett.close_endpoint(endpoint bigint, batch integer) RETURNS integer

-- stafett.count_failures() RETURNS trigger

-- stafett.count_jobs() RETURNS trigger

-- stafett.count_missed(this_endpoint bigint, most integer) RETURNS integer

-- stafett.count_outcomes() RETURNS trigger

-- stafett.count_replay(this_endpoint bigint, low uuid, high uuid, type_pattern text, everything boolean) RETURNS integer

-- stafett.delete_endpoints(numbers bigint[]) RETURNS void

-- stafett.delete_events(ids uuid[]) RETURNS integer

-- stafett.delete_finished(ids uuid[], only_state text DEFAULT NULL::text) RETURNS SETOF uuid

-- stafett.destination_of(url text) RETURNS text

-- stafett.disable_endpoint(endpoint bigint, reason text) RETURNS boolean

-- stafett.due_jobs(queue text DEFAULT NULL::text, kind text DEFAULT NULL::text) RETURNS bigint SECURITY DEFINER

-- stafett.due_lane(lane bigint, since timestamp with time zone) RETURNS TABLE(run_at timestamp with time zone, due json)

-- stafett.due_sub_queues(horizon_ms double precision) RETURNS TABLE(queue text, sub_queue text)

-- stafett.earlier_job(queue text, idempotency_key text, sub_queue text, destination text, url text, method text, body bytea, OUT id uuid, OUT same boolean) RETURNS record

-- stafett.end_lane(this_lane bigint, new_state text, reason text, batch integer) RETURNS integer

-- stafett.end_orphans(batch integer) RETURNS integer

-- stafett.end_unpulled(queue text, disable_after interval, batch integer) RETURNS boolean

-- stafett.endpoint_destination(tenant bigint, endpoint bigint, test boolean) RETURNS text

-- stafett.endpoint_has_jobs(endpoint bigint) RETURNS boolean

-- stafett.endpoint_lanes(endpoint bigint) RETURNS TABLE(lane bigint, queue text, sub_queue text, destination text, test boolean)

-- stafett.endpoint_of(destination text) RETURNS TABLE(number bigint, test boolean)

-- stafett.endpoint_ordering_key(endpoint bigint, ordering_key text) RETURNS text

-- stafett.enqueue(url text DEFAULT NULL::text, payload json DEFAULT NULL::json, headers jsonb DEFAULT NULL::jsonb, queue text DEFAULT 'default'::text, run_at timestamp with time zone DEFAULT NULL::timestamp with time zone, idempotency_key text DEFAULT NULL::text, options jsonb DEFAULT NULL::jsonb) RETURNS text SECURITY DEFINER

-- stafett.ensure_tenant(tenant text, name text DEFAULT NULL::text) RETURNS boolean SECURITY DEFINER

-- stafett.erase_event(event uuid) RETURNS boolean

-- stafett.erase_tenant(this_tenant bigint, batch integer) RETURNS boolean

-- stafett.error_key(error_type text) RETURNS bigint

-- stafett.event_job_id(event uuid, endpoint bigint) RETURNS uuid

-- stafett.event_job_ids(event uuid) RETURNS TABLE(job_id uuid, endpoint bigint)

-- stafett.event_jobs(event uuid) RETURNS TABLE(job_id uuid, endpoint bigint, state text, finished_at timestamp with time zone)

-- stafett.event_tags(labels jsonb, channels text[]) RETURNS TABLE(tag text)

-- stafett.event_type_of(job uuid) RETURNS text

-- stafett.expire_endpoints(after bigint, batch integer) RETURNS bigint

-- stafett.expire_events(this_queue text, ttl_succeeded interval, ttl_dead interval, batch integer) RETURNS boolean

-- stafett.expire_finished(ttls jsonb, batch integer) RETURNS integer

-- stafett.expire_pending(timeouts jsonb, batch integer) RETURNS integer

-- stafett.finish_unclaimed(ids uuid[], new_state text, reason text DEFAULT NULL::text) RETURNS SETOF uuid

-- stafett.fire_schedules(ticks json, batch json, bodies bytea) RETURNS TABLE(index integer, job_id uuid)

-- stafett.first_due(lane bigint, since timestamp with time zone) RETURNS TABLE(run_at timestamp with time zone)

-- stafett.first_events(ids uuid[], most_jobs integer) RETURNS uuid[]

-- stafett.fold_tallies() RETURNS boolean

-- stafett.follow_sequence() RETURNS trigger

-- stafett.forget_endpoints(numbers bigint[]) RETURNS void

-- stafett.forget_xid() RETURNS trigger

-- stafett.has_succeeded(job uuid) RETURNS boolean

-- stafett.hold_tenant_queue() RETURNS void

-- stafett.hurry_endpoint(endpoint bigint, batch integer) RETURNS integer

-- stafett.id_floor(at timestamp with time zone) RETURNS uuid

-- stafett.ids_around(id uuid, last boolean) RETURNS uuid

-- stafett.index_event(event uuid, tenant bigint, labels jsonb, channels text[], missed_by bigint[]) RETURNS void

-- stafett.index_labels(ids uuid[], labels jsonb[]) RETURNS void

-- stafett.insert_job(job stafett.new_job, created_at timestamp with time zone, due timestamp with time zone) RETURNS uuid

-- stafett.insert_jobs(batch stafett.new_job[], bodies bytea DEFAULT '\x'::bytea, moment timestamp with time zone DEFAULT clock_timestamp(), OUT ids uuid[], OUT dues timestamp with time zone[]) RETURNS record

-- stafett.ipv6_host(host text) RETURNS text

-- stafett.is_for(v stafett.events, e stafett.endpoints, type_pattern text) RETURNS boolean

-- stafett.is_replayable(event uuid, event_created_at timestamp with time zone, endpoint bigint, endpoint_created_at timestamp with time zone, everything boolean) RETURNS boolean

-- stafett.is_settled(job uuid) RETURNS boolean

-- stafett.is_subscribed(patterns text[], channels text[], event_type text, event_channels text[]) RETURNS boolean

-- stafett.lane(queue text, sub_queue text, destination text) RETURNS bigint

-- stafett.lane_pages(cursors json, size integer, horizon_ms double precision) RETURNS TABLE(lanes json, next json)

-- stafett.lease_jobs(lanes json, token uuid, byte_budget bigint) RETURNS stafett.claimed[]

-- stafett.limit_key(queue text, destination text) RETURNS bigint

-- stafett.new_event_job(event uuid, created_at timestamp with time zone, ordering_key text, size integer, tenant bigint, endpoint bigint, test boolean, queue text, sub_queue text, trigger text) RETURNS stafett.new_job

-- stafett.new_id(microseconds bigint) RETURNS uuid

-- stafett.new_job(queue text, sub_queue text, kind text, destination text, size integer, body bytea DEFAULT '\x'::bytea, body_type text DEFAULT 'json'::text, url text DEFAULT NULL::text, method text DEFAULT NULL::text, headers jsonb DEFAULT NULL::jsonb, idempotency_key text DEFAULT NULL::text, ordering_key text DEFAULT NULL::text, handler text DEFAULT NULL::text, handler_version text DEFAULT NULL::text, labels jsonb DEFAULT NULL::jsonb, id uuid DEFAULT NULL::uuid, created_at timestamp with time zone DEFAULT NULL::timestamp with time zone, notice boolean DEFAULT NULL::boolean, event_id uuid DEFAULT NULL::uuid, tenant bigint DEFAULT NULL::bigint, endpoint bigint DEFAULT NULL::bigint, test boolean DEFAULT NULL::boolean, trigger text DEFAULT NULL::text, attempt_number integer DEFAULT NULL::integer) RETURNS stafett.new_job

-- stafett.note_endpoint_attempts(notes json) RETURNS TABLE(endpoint bigint, reason text)

-- stafett.note_failures(streaks json) RETURNS void

-- stafett.note_miss() RETURNS trigger

-- stafett.note_unknown_tenant(tenant text) RETURNS void

-- stafett.notice_outages(this_queue text, failing_after interval, batch integer) RETURNS boolean

-- stafett.open_pull(token_hash bytea) RETURNS json

-- stafett.plain_destination(url text) RETURNS text

-- stafett.promote() RETURNS SETOF json

-- stafett.publish(tenant text, type text, payload json, idempotency_key text DEFAULT NULL::text, options jsonb DEFAULT NULL::jsonb) RETURNS text SECURITY DEFINER

-- stafett.published(tenant text) RETURNS TABLE(id text, type text, payload json, labels jsonb, created_at timestamp with time zone) SECURITY DEFINER

-- stafett.published_events(ids uuid[]) RETURNS TABLE(id uuid, message_id text, created_at timestamp with time zone, jobs json)

-- stafett.pull_endpoint_of(destination text) RETURNS TABLE(number bigint)

-- stafett.punycode(label text) RETURNS text

-- stafett.put_in_order(endpoint bigint, ids uuid[]) RETURNS void

-- stafett.recheck_events(batch integer) RETURNS boolean

-- stafett.recipients_of(this_tenant bigint, event_type text, event_channels text[], test_endpoint bigint) RETURNS TABLE(number bigint, id text, misses boolean)

-- stafett.record(results json, streaks json DEFAULT NULL::json, successes stafett.successes DEFAULT NULL::stafett.successes) RETURNS SETOF uuid

-- stafett.record_endpoint_results(results json, streaks json, successes stafett.successes, notes json) RETURNS TABLE(tenant text, endpoint text, reason text, lost uuid, locked bigint)

-- stafett.record_results(results json, moment timestamp with time zone) RETURNS uuid[]

-- stafett.record_successes(given stafett.successes, moment timestamp with time zone) RETURNS uuid[]

-- stafett.redrive(ids uuid[], new_message_id boolean, only_state text DEFAULT NULL::text) RETURNS TABLE(job_id uuid)

-- stafett.redrive_refusals(ids uuid[]) RETURNS TABLE(job_id uuid, reason text)

-- stafett.refund_skips(skips json) RETURNS void

-- stafett.refuse(problem text) RETURNS void

-- stafett.renew(leases json) RETURNS SETOF uuid

-- stafett.repeated_event(tenant bigint, idempotency_key text, message_id text, type text, channels text[], body bytea) RETURNS stafett.added_event

-- stafett.replay_events(endpoint bigint, ids uuid[], everything boolean, trigger text DEFAULT 'replay'::text) RETURNS integer

-- stafett.require_read_committed() RETURNS void

-- stafett.rescue() RETURNS void

-- stafett.reset_endpoint(endpoint bigint, enable boolean) RETURNS void

-- stafett.resume_ordering(endpoints bigint[]) RETURNS void

-- stafett.retry_endpoint(endpoint bigint) RETURNS void

-- stafett.retry_job(job uuid) RETURNS void

-- stafett.seen_by(earlier pg_snapshot, xid xid8) RETURNS boolean

-- stafett.signs_of_work(asked text[]) RETURNS SETOF text

-- stafett.sub_queue_key(queue text, sub_queue text, part text) RETURNS bigint

-- stafett.svix_notice(notice_type text, notice json) RETURNS TABLE(svix_type text, svix_data json)

-- stafett.sweep_lanes(start bigint, batch integer) RETURNS bigint

-- stafett.take_finished(ids uuid[], next_trigger text) RETURNS stafett.new_job[]

-- stafett.tenant_named(wanted text) RETURNS SETOF stafett.tenants

-- stafett.tenant_of(tenant text, tenant_number bigint DEFAULT NULL::bigint, places text[] DEFAULT NULL::text[]) RETURNS TABLE(number bigint, queue text, sub_queue text, allowed boolean)

-- stafett.tidy() RETURNS void

-- stafett.unicode_host(host text) RETURNS text

-- stafett.unindex_jobs() RETURNS trigger

-- stafett.url_rest(url text) RETURNS text

-- stafett.wake() RETURNS trigger SECURITY DEFINER
