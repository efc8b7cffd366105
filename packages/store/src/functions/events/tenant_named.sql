-- The tenant with this id or, if there is none, with this alias.
-- `= ANY` keeps the order from being dropped, so that any other index would need a sort.
CREATE OR REPLACE FUNCTION stafett.tenant_named(wanted text) RETURNS SETOF stafett.tenants LANGUAGE sql STABLE ROWS 1 AS $$
  (SELECT * FROM stafett.tenants WHERE id = ANY (ARRAY[wanted COLLATE "C"]) AND deleted_at IS NULL ORDER BY id)
  UNION ALL
  (SELECT * FROM stafett.tenants WHERE alias = ANY (ARRAY[wanted COLLATE "C"]) AND deleted_at IS NULL ORDER BY alias)
  LIMIT 1
$$;
