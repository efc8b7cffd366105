-- What an attempt needs to know of its endpoint, or no row.
CREATE OR REPLACE FUNCTION stafett.claimed_endpoint(claimed bigint) RETURNS TABLE (facts json) LANGUAGE sql STABLE ROWS 1 AS $$
  SELECT json_build_object('number', number::text, 'masterKeyId', master_key_id, 'sealed', encode(sealed, 'base64'),
    'names', json_build_object('tenant', (SELECT t.id FROM stafett.tenants t WHERE t.number = endpoints.tenant), 'endpoint', endpoints.id),
    'resets', resets, 'typicalMs', typical_ms, 'limited', num_nonnulls(concurrency, spacing_ms) > 0, 'overlaps', previous_expires_at > now())
  FROM stafett.endpoints WHERE number = claimed AND num_nulls(deleted_at) = 1
$$;
