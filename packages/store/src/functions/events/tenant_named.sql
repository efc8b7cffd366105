-- The tenant with this id or, if there is none, with this alias. A plan made while there were few tenants could read all of
-- another index, and go on doing so after an import. `= ANY` and the order leave the planner only the right one.
CREATE OR REPLACE FUNCTION stafett.tenant_named(wanted text) RETURNS SETOF stafett.tenants LANGUAGE sql STABLE ROWS 1 AS $$
  (SELECT * FROM stafett.tenants WHERE id = ANY (ARRAY[wanted COLLATE "C"]) AND deleted_at IS NULL ORDER BY id)
  UNION ALL
  (SELECT * FROM stafett.tenants WHERE alias = ANY (ARRAY[wanted COLLATE "C"]) AND deleted_at IS NULL ORDER BY alias)
  LIMIT 1
$$;
