-- Changes when anything that the layout is read from does: a catalog row that is
-- written again gets another xmin. Objects below 16384 come with the server.
SELECT count(*) || ':' || sum(hashtextextended(xmin::text, hashtid(ctid))) FROM (
	SELECT xmin, ctid FROM pg_namespace
	UNION ALL SELECT xmin, ctid FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't'
	UNION ALL SELECT xmin, ctid FROM pg_attribute WHERE attrelid >= 16384 AND attnum > 0
	UNION ALL SELECT xmin, ctid FROM pg_attrdef
	UNION ALL SELECT xmin, ctid FROM pg_type WHERE oid >= 16384
	UNION ALL SELECT xmin, ctid FROM pg_enum
	UNION ALL SELECT xmin, ctid FROM pg_constraint WHERE oid >= 16384
	UNION ALL SELECT xmin, ctid FROM pg_index
	UNION ALL SELECT xmin, ctid FROM pg_inherits
	UNION ALL SELECT xmin, ctid FROM pg_trigger
	UNION ALL SELECT xmin, ctid FROM pg_rewrite WHERE oid >= 16384
	UNION ALL SELECT xmin, ctid FROM pg_policy
	UNION ALL SELECT xmin, ctid FROM pg_proc WHERE oid >= 16384
	UNION ALL SELECT xmin, ctid FROM pg_sequence
	UNION ALL SELECT xmin, ctid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid >= 16384 AND deptype = 'a'
	UNION ALL SELECT xmin, ctid FROM pg_auth_members
) versions
