-- Each sequence with the table that owns it or draws a default from it.
SELECT s.seqrelid, s.seqincrement, coalesce(
	(SELECT min(refobjid) FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = s.seqrelid
		AND refclassid = 'pg_class'::regclass AND deptype IN ('a', 'i')),
	(SELECT min(adrelid) FROM pg_depend JOIN pg_attrdef d ON d.oid = objid WHERE classid = 'pg_attrdef'::regclass
		AND refclassid = 'pg_class'::regclass AND refobjid = s.seqrelid),
	0)
FROM pg_sequence s
