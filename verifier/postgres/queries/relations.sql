-- Tables, partitions and sequences, with the reason that one cannot be read.
SELECT c.oid, n.nspname, c.relname, c.relkind::text, c.relfilenode, c.relispopulated,
	coalesce(CASE WHEN c.relispartition THEN pg_partition_root(c.oid)::oid END, c.oid),
	CASE
		WHEN c.relkind = 'f' THEN 'it is a foreign table'
		WHEN NOT has_schema_privilege(n.oid, 'USAGE') THEN 'this account lacks USAGE on its schema'
		WHEN NOT has_table_privilege(c.oid, 'SELECT') THEN 'this account lacks SELECT on it'
		WHEN c.relrowsecurity AND row_security_active(c.oid) THEN 'row security hides rows from this account'
		ELSE ''
	END
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'm', 'f', 'S') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
ORDER BY c.relispartition, c.oid
