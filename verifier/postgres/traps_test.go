package postgres

import (
	"context"
	"fmt"
	"testing"
	"time"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/verifier/source"
)

func TestWritesThatAreEasyToMiss(t *testing.T) {
	db, r := engine.New(t, `CREATE TYPE mood AS ENUM ('ok', 'sad');
		CREATE TABLE t (id serial PRIMARY KEY, m mood); INSERT INTO t (m) VALUES ('ok'), ('ok'), ('ok');
		CREATE TABLE child () INHERITS (t);
		CREATE TABLE p (id int PRIMARY KEY, k int) PARTITION BY RANGE (id);
		CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
		CREATE TABLE p2 (k int, id int NOT NULL) PARTITION BY HASH (id); ALTER TABLE p ATTACH PARTITION p2 FOR VALUES FROM (10) TO (20);
		CREATE TABLE p3 PARTITION OF p2 FOR VALUES WITH (MODULUS 1, REMAINDER 0);
		INSERT INTO p VALUES (1, 1), (2, 2);
		CREATE MATERIALIZED VIEW mv AS SELECT count(*) AS n FROM p; CREATE UNIQUE INDEX ON mv (n);
		CREATE MATERIALIZED VIEW unfilled AS SELECT 1 AS n WITH NO DATA;
		CREATE UNLOGGED TABLE "odd.""name'" (n int); CREATE SEQUENCE alone; CREATE SEQUENCE down INCREMENT -1`)
	for _, c := range []struct {
		write string
		want  []string
	}{
		{"BEGIN; SAVEPOINT a; UPDATE t SET m = 'sad' WHERE id = 1; RELEASE a; SAVEPOINT b; DELETE FROM t; ROLLBACK TO b; COMMIT", []string{`~t m="ok">"sad"`}},
		{"BEGIN; SELECT FROM t FOR KEY SHARE; SAVEPOINT a; UPDATE t SET m = 'sad' WHERE id = 2; COMMIT", []string{`~t m="ok">"sad"`}},
		{"SELECT FROM t FOR UPDATE; CREATE TEMP TABLE scratch AS SELECT 1; ANALYZE t", nil},
		{"VACUUM FREEZE t", nil},
		{"INSERT INTO child VALUES (9, 'ok')", []string{`+child id=9 m="ok"`}},
		{`INSERT INTO "odd.""name'" VALUES (1)`, []string{`+"odd.""name'" n=1`}},
		{"UPDATE p SET id = 11 WHERE id = 1; UPDATE p SET k = 5 WHERE id = 2", []string{"-p id=1 k=1", "+p id=11 k=1", "~p k=2>5"}},
		{"TRUNCATE p3", []string{"p was truncated or rewritten"}},
		{"REFRESH MATERIALIZED VIEW CONCURRENTLY mv", []string{"-mv n=2", "+mv n=1"}},
		{"REFRESH MATERIALIZED VIEW mv", []string{"mv was truncated or rewritten"}},
		{"REFRESH MATERIALIZED VIEW unfilled", []string{"unfilled was truncated or rewritten"}},
		{"VACUUM FULL child", []string{"child was truncated or rewritten"}},
		{"ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'", []string{"mood gained the label fine", "mood lost the label ok"}},
		{"ALTER TABLE child ALTER m SET DEFAULT 'sad'", []string{"child changed the column m"}},
		{
			`CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
			CREATE TRIGGER g BEFORE INSERT ON t EXECUTE FUNCTION f()`,
			[]string{"f() was created", "t gained the trigger g"},
		},
		{"ALTER TABLE t DISABLE TRIGGER g", []string{"t changed the trigger g"}},
		{
			"SELECT setval('t_id_seq', 2, false), nextval('alone'), nextval('down')",
			[]string{`counter of "t" 4>2 back`, `counter of "" 1>2`, `counter of "" -1>-2`},
		},
		{"ALTER SEQUENCE down RESTART", []string{`counter of "" -2>-1 back`}},
	} {
		t.Log(c.write)
		rt.Want(t, rt.Across(t, r, func() { db.Run(t, c.write) }), c.want...)
	}
}

// Both snapshots then see the same empty table.
func TestATruncationAfterBothSnapshotsHidesNothing(t *testing.T) {
	db, r := engine.New(t, "CREATE TABLE t (n int)")
	before := rt.Take(t, r)
	db.Run(t, "INSERT INTO t VALUES (1)")
	after := rt.Take(t, r)
	db.Run(t, "TRUNCATE t")
	diff, err := after.Since(t.Context(), before)
	rt.Must(t, err)
	rt.Want(t, diff, "t was truncated or rewritten")
	_, err = after.Find(t.Context(), "t", nil, 0)
	rt.WantError(t, err, "truncated")
}

func TestManyCandidatesAndManyChanges(t *testing.T) {
	db, r := engine.New(t, "CREATE TABLE t (id int PRIMARY KEY, n int)")
	straggler, err := db.Begin() // it keeps every later write recent
	rt.Must(t, err)
	_, err = straggler.Exec("SELECT pg_current_xact_id()")
	rt.Must(t, err)
	db.Run(t, "INSERT INTO t SELECT g, 0 FROM generate_series(1, 12000) g; SELECT FROM t FOR SHARE")
	rt.Want(t, rt.Across(t, r, func() { db.Run(t, "UPDATE t SET n = 1 WHERE id = 11999") }), "~t n=0>1")
	rt.Must(t, straggler.Rollback())
	rt.Equal(t, len(rt.Across(t, r, func() { db.Run(t, "UPDATE t SET n = 1") }).Changes), 11999)

	before := rt.Take(t, r)
	db.Run(t, "INSERT INTO t SELECT -g FROM generate_series(0, $1::int) g", source.MaxChanges)
	_, err = rt.Take(t, r).Since(t.Context(), before)
	rt.WantError(t, err, "too many")
}

func TestLargeObjects(t *testing.T) {
	db, reader := engine.New(t, `CREATE TABLE t (); SELECT lo_from_bytea(7, 'a'), lo_from_bytea(8, 'b')`)
	_, err := reader.Snapshot(t.Context(), source.Scope{})
	rt.WantError(t, err, "pg_largeobject (this account lacks SELECT")
	db.Run(t, "GRANT SELECT ON LARGE OBJECT 7, 8 TO PUBLIC")
	const a, b = "0xca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb", "0x3e23e8160039594a33894f6564e1b1348bbd7a0088d42c4acb73eeaed59c009d"
	for _, r := range []source.Reader{reader, open(t, db.URL)} {
		rt.Want(t, rt.Across(t, r, func() { db.Run(t, "SELECT lo_put(7, 0, 'b'), lo_put(8, 0, 'b')") }),
			"~pg_largeobject sha256="+a+">"+b)
		rt.Want(t, rt.Across(t, r, func() { db.Run(t, "SELECT lo_unlink(7)") }), "-pg_largeobject oid=7 sha256="+b)
		rt.Want(
			t,
			rt.Across(t, r, func() {
				db.Run(t, "SELECT lo_from_bytea(7, 'a'); GRANT SELECT ON LARGE OBJECT 7 TO PUBLIC")
			}),
			"+pg_largeobject oid=7 sha256="+a,
		)
	}
}

func TestWhatCannotBeReadExactlyNeedsASkip(t *testing.T) {
	db, r := engine.New(t, `CREATE EXTENSION seg; CREATE TABLE odd (s seg[]);
		CREATE TABLE secured (n int); ALTER TABLE secured ENABLE ROW LEVEL SECURITY;
		CREATE FOREIGN DATA WRAPPER none; CREATE SERVER far FOREIGN DATA WRAPPER none; CREATE FOREIGN TABLE remote (n int) SERVER far`)
	db.Run(t, "CREATE TABLE denied (n int); CREATE SCHEMA hr; CREATE TABLE hr.pay (id serial); CREATE SEQUENCE tickets")
	_, err := r.Snapshot(t.Context(), source.Scope{})
	rt.WantError(t, err, "odd (its column s has the unknown type seg)", "secured (row security",
		"remote (it is a foreign table)", "denied (this account lacks SELECT", "hr.pay (this account lacks USAGE",
		"{table: denied, mode: skip")
	skip := []string{"odd", "secured", "remote", "denied", "hr.*"}
	_, err = r.Snapshot(t.Context(), source.Scope{Skip: skip})
	rt.WantError(t, err, "tickets (this account lacks SELECT")
	skip = append(skip, "tickets")
	rt.Want(t, rt.Across(
		t,
		r,
		func() { db.Run(t, "INSERT INTO hr.pay DEFAULT VALUES; TRUNCATE denied; CREATE TABLE hr.bonus ()") },
		skip...))
	_, err = rt.Take(t, r, skip...).Query(t.Context(), "SELECT * FROM secured", nil)
	rt.WantError(t, err, "row-level security")
}

func TestAQueryCannotWriteThroughAFunction(t *testing.T) {
	db, _ := engine.New(
		t,
		"CREATE TABLE t (n int); CREATE FUNCTION innocent() RETURNS int LANGUAGE sql AS 'INSERT INTO t VALUES (1) RETURNING n'",
	)
	_, err := rt.Take(t, open(t, db.URL)).Query(t.Context(), "SELECT innocent()", nil)
	rt.WantError(t, err, "read-only transaction")
}

func TestASnapshotHoldsNoLockAndOutlivesAFailedStatement(t *testing.T) {
	db, r := engine.New(t, "CREATE TABLE t (id serial); INSERT INTO t DEFAULT VALUES")
	before := rt.Take(t, r)
	db.Run(t, "INSERT INTO t DEFAULT VALUES")
	after := rt.Take(t, r)

	migration, err := db.Begin()
	rt.Must(t, err)
	_, err = migration.Exec("LOCK t")
	rt.Must(t, err)
	_, err = after.Since(t.Context(), before)
	rt.WantError(t, err, "lock timeout")
	rt.Must(t, migration.Rollback())

	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = before.Query(brief, "WITH RECURSIVE r AS (SELECT 1 UNION ALL SELECT * FROM r) SELECT count(*) FROM r", nil)
	rt.WantError(t, err, "deadline exceeded")

	diff, err := after.Since(t.Context(), before)
	rt.Must(t, err)
	rt.Want(t, diff, "+t id=2", `counter of "t" 2>3`)
	rt.Equal(t, db.Text(t, `SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE application_name = 'reprise' AND datname = current_database() AND locktype <> 'virtualxid'`), "0")

	before.(*snapshot).began = time.Now().Add(-time.Hour)
	_, err = after.Since(t.Context(), before)
	rt.WantError(t, err, "snapshot was lost")
}

func TestPoolers(t *testing.T) {
	db, _ := engine.New(t, "CREATE TABLE t (id serial)")
	r := open(t, db.Pooled(t, "transaction"))
	for i := 1; i < 4; i++ {
		rt.Want(t, rt.Across(t, r, func() { db.Run(t, "INSERT INTO t DEFAULT VALUES") }), fmt.Sprint("+t id=", i),
			fmt.Sprintf(`counter of "t" %d>%d`, i, i+1))
	}
	_, err := open(t, db.Pooled(t, "statement")).Snapshot(t.Context(), source.Scope{})
	rt.WantError(t, err, "statement pooling")
}
