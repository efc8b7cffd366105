-- What each worker last said of itself. Leases do not depend on these rows: they are for people, alerts and scaling.
CREATE TABLE stafett.workers (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  name text NOT NULL,
  principal text NOT NULL,
  -- The sub-queues that it serves, as [{"queue": …, "subQueue": …}].
  serves jsonb NOT NULL,
  state text NOT NULL DEFAULT 'starting' CHECK (state IN ('starting', 'ready', 'unhealthy', 'draining')),
  -- The latest fault. It stays after a recovery, since a crash is over before anybody looks.
  reason text,
  concurrency integer NOT NULL DEFAULT 0,
  running integer NOT NULL DEFAULT 0,
  drain_requested boolean NOT NULL DEFAULT false,
  started_at timestamptz NOT NULL DEFAULT now(),
  seen_at timestamptz NOT NULL DEFAULT now(),
  -- When it last held a job, or else when it started.
  busy_at timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);
