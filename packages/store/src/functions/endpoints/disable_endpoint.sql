-- Disables an endpoint that is active, and says whether it was. Its notice is stored in the same commit.
CREATE OR REPLACE FUNCTION stafett.disable_endpoint(endpoint bigint, reason text) RETURNS boolean LANGUAGE plpgsql AS $$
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
