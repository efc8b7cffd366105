-- The one replica that scales workers. A lease in a row, because a session's lock does not survive a transaction pooler.
CREATE TABLE stafett.autoscaler (
  single boolean PRIMARY KEY DEFAULT true CHECK (single),
  holder uuid NOT NULL,
  host text NOT NULL,
  until timestamptz NOT NULL
);

-- What a holder last saw of each queue. A row counts only while its holder has the lease.
CREATE TABLE stafett.autoscale_reports (
  queue text COLLATE "C" PRIMARY KEY,
  holder uuid NOT NULL,
  report json NOT NULL
);
