-- Replicas take turns at evaluating the rules. No lock outlasts a statement, so neither a transaction pooler nor a
-- frozen replica can hold the others up.
CREATE TABLE stafett.alert_turns (
  single boolean PRIMARY KEY DEFAULT true CHECK (single),
  taken_at timestamptz,
  evaluated_at timestamptz,
  -- Raised by each saved evaluation. One that began from an older version is not saved.
  version integer NOT NULL DEFAULT 0
);
INSERT INTO stafett.alert_turns DEFAULT VALUES;

-- One row for each time that a rule's condition has held for a queue.
CREATE TABLE stafett.alerts (
  id uuid PRIMARY KEY,
  queue text COLLATE "C" NOT NULL,
  type text NOT NULL,
  -- Tells apart a queue's rules of one type, from 0.
  position integer NOT NULL,
  summary text NOT NULL,
  value float8 NOT NULL,
  threshold float8,
  started_at timestamptz NOT NULL,
  fired_at timestamptz,
  notified_at timestamptz,
  resolved_at timestamptz,
  -- The channels that have been given the alert.
  channels json NOT NULL
);
CREATE INDEX alerts_by_end ON stafett.alerts (resolved_at);

-- Messages to send, apart from the jobs, so that none waits behind the backlog that it reports.
CREATE TABLE stafett.alert_notifications (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  place bigint GENERATED ALWAYS AS IDENTITY,
  -- Null for a test.
  alert_id uuid REFERENCES stafett.alerts ON DELETE CASCADE,
  -- The alert's queue and type. A channel sends the messages of one topic in order. Null for a test.
  topic text,
  channel text NOT NULL,
  event text NOT NULL,
  message json NOT NULL,
  -- The recipients that a mail server has put off. Null is all of them.
  recipients json,
  created_at timestamptz NOT NULL DEFAULT now(),
  state text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'sent', 'failed')),
  -- Raised by each claim, so it also fences the result.
  attempts integer NOT NULL DEFAULT 0,
  -- While an attempt is under way, the end of its lease.
  next_attempt_at timestamptz NOT NULL DEFAULT now(),
  attempted_at timestamptz,
  error text
);
CREATE INDEX alert_notifications_due ON stafett.alert_notifications (channel, place) WHERE state = 'pending';
CREATE INDEX alert_notifications_in_order ON stafett.alert_notifications (channel, topic, place) WHERE state = 'pending';
CREATE INDEX alert_notifications_by_alert ON stafett.alert_notifications (alert_id, place);
CREATE INDEX alert_notifications_by_attempt ON stafett.alert_notifications (channel, attempted_at);
