-- Each type with the types that it is made of. A base type's text is known to be
-- exact when it comes with the server or with one of three bundled extensions.
SELECT t.oid, t.typname, t.typtype::text,
	t.typtype <> 'b' OR t.typcategory = 'A' OR t.oid < 16384 OR t.typname IN ('citext', 'hstore', 'ltree'),
	CASE t.typtype
		WHEN 'd' THEN ARRAY[t.typbasetype]
		WHEN 'c' THEN ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped)
		WHEN 'r' THEN ARRAY(SELECT rngsubtype FROM pg_range WHERE rngtypid = t.oid)
		WHEN 'm' THEN ARRAY(SELECT rngsubtype FROM pg_range r WHERE to_jsonb(r) ->> 'rngmultitypid' = t.oid::text)
		ELSE array_remove(ARRAY[t.typelem], 0::oid)
	END
FROM pg_type t WHERE t.oid >= 16384
