-- Ids are random, because a sequence would tell a queue's admin how much happens in other queues.
CREATE TABLE stafett.audit_log (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  updated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  principal text NOT NULL,
  action text NOT NULL,
  -- Null for a change to the whole install.
  queue text,
  target text,
  count bigint CHECK (count >= 0)
);
CREATE INDEX audit_log_by_time ON stafett.audit_log (created_at, id);
CREATE INDEX audit_log_by_queue ON stafett.audit_log (queue, created_at, id);

-- A row holds the hash of a cookie's random part, so reading this table signs nobody in.
CREATE TABLE stafett.sessions (
  id_hash bytea PRIMARY KEY,
  principal text NOT NULL,
  expires_at timestamptz NOT NULL
);

-- Used when STAFETT_SESSION_SECRET is unset. Two random UUIDs are 244 strong bits, with no extension.
CREATE TABLE stafett.session_secret (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  secret text NOT NULL
);
INSERT INTO stafett.session_secret (secret) VALUES (gen_random_uuid()::text || gen_random_uuid()::text);

CREATE TABLE stafett.vaults (
  name text COLLATE "C" PRIMARY KEY,
  description text,
  created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE stafett.vault_entries (
  vault text COLLATE "C" NOT NULL REFERENCES stafett.vaults ON DELETE CASCADE,
  key text COLLATE "C" NOT NULL,
  secret boolean NOT NULL,
  master_key_id text NOT NULL,
  -- Nonce, ciphertext and tag.
  sealed bytea NOT NULL,
  updated_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (vault, key)
);
