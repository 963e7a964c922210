-- One row for each column of a primary (p), unique (u) or foreign (f) key.
SELECT k.rel, k.kind, k.position = 1, a.attname, k.parent, coalesce(r.attname, '')
FROM (
	SELECT indrelid AS rel, indexrelid AS id, CASE WHEN indisprimary THEN 'p' ELSE 'u' END AS kind, position, number, 0::oid AS parent, 0 AS reference
	FROM pg_index, unnest(indkey::int2[]) WITH ORDINALITY c(number, position)
	WHERE indrelid >= 16384 AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL AND position <= indnkeyatts
	UNION ALL
	SELECT conrelid, oid, 'f', position, number, confrelid, reference
	FROM pg_constraint, unnest(conkey, confkey) WITH ORDINALITY c(number, reference, position)
	WHERE contype = 'f' AND conparentid = 0
) k
JOIN pg_attribute a ON (a.attrelid, a.attnum) = (k.rel, k.number)
LEFT JOIN pg_attribute r ON (r.attrelid, r.attnum) = (k.parent, k.reference)
ORDER BY k.id, k.position
