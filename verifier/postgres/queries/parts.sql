-- A digest of every definition: of a relation (rel) or a piece of one, or of a named object.
SELECT rel, nspname, name, piece, hashtextextended(definition, 0)::text FROM (
	SELECT c.oid AS rel, c.relnamespace AS namespace, c.relname::text AS name, p.piece, p.definition FROM (
		SELECT oid, '', (oid, relrowsecurity, relforcerowsecurity, relpartbound)::text FROM pg_class
		UNION ALL SELECT attrelid, 'column ' || attname, (attnum, atttypid, atttypmod, attnotnull, attidentity, attcollation, adbin)::text
			FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) WHERE attrelid >= 16384 AND attnum > 0 AND NOT attisdropped
		UNION ALL SELECT conrelid, 'constraint ' || conname, (oid, convalidated, condeferrable, condeferred)::text FROM pg_constraint
		UNION ALL SELECT indrelid, 'index ' || relname, (indkey, indisunique, indexprs, indpred)::text FROM pg_index JOIN pg_class ON oid = indexrelid
		UNION ALL SELECT tgrelid, 'trigger ' || tgname, (tgfoid, tgtype, tgenabled, tgargs, tgattr, tgqual)::text FROM pg_trigger
		UNION ALL SELECT ev_class, 'rule ' || rulename, (ev_enabled, ev_qual, ev_action)::text FROM pg_rewrite WHERE oid >= 16384
		UNION ALL SELECT polrelid, 'policy ' || polname, (polcmd, polroles, polqual, polwithcheck)::text FROM pg_policy
		UNION ALL SELECT inhrelid, 'parent ' || relname, inhparent::text FROM pg_inherits JOIN pg_class ON oid = inhparent
		UNION ALL SELECT seqrelid, 'options', s::text FROM pg_sequence s
	) p (oid, piece, definition) JOIN pg_class c USING (oid) WHERE c.oid >= 16384 AND c.relkind NOT IN ('i', 'I', 't')
	UNION ALL SELECT 0, typnamespace, typname, '', (oid, typnotnull, typdefault, ARRAY(SELECT oid FROM pg_constraint WHERE contypid = t.oid ORDER BY 1))::text
		FROM pg_type t WHERE oid >= 16384 AND typtype IN ('d', 'e', 'r')
	UNION ALL SELECT 0, typnamespace, typname, 'label ' || enumlabel, e.oid::text FROM pg_enum e JOIN pg_type t ON t.oid = enumtypid
	UNION ALL SELECT 0, pronamespace, proname || '()', '', string_agg((oid, prosrc, prosecdef, proconfig, to_jsonb(f) -> 'prosqlbody')::text, '' ORDER BY oid)
		FROM pg_proc f WHERE oid >= 16384 GROUP BY pronamespace, proname
	UNION ALL SELECT 0, oid, '*', '', oid::text FROM pg_namespace
) parts JOIN pg_namespace n ON n.oid = namespace
WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
