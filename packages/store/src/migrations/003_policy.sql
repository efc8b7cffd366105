-- Raised by every change of policy, pause or vault entry. Each process polls it, and writers of policy queue on its row.
CREATE TABLE stafett.policy_version (
  single boolean PRIMARY KEY DEFAULT true CHECK (single),
  version bigint NOT NULL
);
INSERT INTO stafett.policy_version (version) VALUES (1);

-- Policy as it was written, in milliseconds and bytes. Each process merges the layers itself.
--   file              one config file, under its name
--   queue             a queue's layer from the API, which replaces the files'
--   defaults, alerts  the same for those two blocks, under an empty name
--   removed           the last layers of a queue that is draining
CREATE TABLE stafett.policy_entries (
  scope text NOT NULL CHECK (scope IN ('file', 'queue', 'defaults', 'alerts', 'removed')),
  name text NOT NULL,
  body json NOT NULL,
  written_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (scope, name)
);

-- An empty sub_queue pauses the whole queue.
CREATE TABLE stafett.pauses (
  queue text NOT NULL,
  sub_queue text NOT NULL,
  PRIMARY KEY (queue, sub_queue)
);
