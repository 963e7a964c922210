package postgres

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
)

// In each, T is a table and # a small number.
var (
	rowStatements = []string{
		"INSERT INTO T (id, n) VALUES (#, #) ON CONFLICT DO NOTHING",
		"UPDATE T SET n = # WHERE id = #",
		"UPDATE T SET n = n WHERE id <= #",
		"UPDATE T SET id = # WHERE id = #",
		"UPDATE T SET m = 'sad' WHERE id = #",
		"DELETE FROM T WHERE id = #",
		"SELECT FROM T FOR KEY SHARE",
		"SELECT FROM T WHERE id = # FOR SHARE",
		"SELECT FROM T WHERE id = # FOR UPDATE",
		"SAVEPOINT s",
		"RELEASE s",
		"ROLLBACK TO s",
		"COMMIT AND CHAIN",
		"COMMIT AND CHAIN",
		"COMMIT AND CHAIN",
		"ROLLBACK AND CHAIN",
	}
	tableStatements = []string{
		"VACUUM T",
		"VACUUM FREEZE T",
		"VACUUM FULL T",
		"TRUNCATE T",
		"TRUNCATE low",
		"ALTER TABLE T ADD c# int DEFAULT #",
		"ALTER TABLE T DROP c#",
		"ALTER TABLE T ALTER n TYPE bigint USING n + #",
		"ALTER TABLE parted DETACH PARTITION high",
		"ALTER TABLE parted ATTACH PARTITION high DEFAULT",
		"ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'",
		"ALTER TYPE mood RENAME VALUE 'fine' TO 'ok'",
		"REFRESH MATERIALIZED VIEW CONCURRENTLY total",
	}
)

// A writer is a session with an open transaction. Statements may fail, as an application's do.
type writer struct{ *sql.Conn }

func (w writer) try(t *testing.T, statement string) {
	if _, err := w.ExecContext(t.Context(), statement); err == nil {
		return
	}
	if _, err := w.ExecContext(t.Context(), "ROLLBACK TO s"); err != nil {
		_, err = w.ExecContext(t.Context(), "ROLLBACK; BEGIN")
		rt.Must(t, err)
	}
}

func newWriter(t *testing.T, db *dbrig.DB, first string) writer {
	conn, err := db.Conn(t.Context())
	rt.Must(t, err)
	t.Cleanup(func() { conn.Close() })
	_, err = conn.ExecContext(t.Context(), first)
	rt.Must(t, err)
	return writer{conn}
}

func TestRowVersionsAgreeWithTheFullRead(t *testing.T) {
	t.Parallel()
	db, r := engine.New(t, `CREATE TYPE mood AS ENUM ('ok', 'sad');
		CREATE TABLE keyed (id int PRIMARY KEY, n int, m mood DEFAULT enum_first(NULL::mood));
		CREATE TABLE keyless (LIKE keyed INCLUDING DEFAULTS);
		CREATE TABLE parted (LIKE keyed INCLUDING ALL) PARTITION BY RANGE (id);
		CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (3); CREATE TABLE high PARTITION OF parted DEFAULT;
		CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n FROM keyless; CREATE UNIQUE INDEX ON total (n)`)
	db.Run(t, "ALTER DATABASE "+db.Name+" SET lock_timeout = 1")
	db.SetMaxIdleConns(0)
	writers := []writer{newWriter(t, db, "BEGIN"), newWriter(t, db, "BEGIN"), newWriter(t, db, "BEGIN")}
	admin := newWriter(t, db, "SELECT")

	turns := rand.New(rand.NewPCG(1, 1))
	rows, structures := 0, 0
	for seed := range 120 {
		// Each snapshot is taken while the writers' transactions are still open.
		statements := rt.Statements(seed, []string{"keyed", "keyless", "parted"}, rowStatements, 40)
		play := func(statements []string) {
			for _, statement := range statements {
				writers[turns.IntN(len(writers))].try(t, statement)
			}
		}
		play(statements[:10])
		old := rt.Take(t, r)
		before := rt.ReadAll(t, old)
		play(statements[10:30])
		if seed%2 == 1 {
			for _, w := range writers {
				w.try(t, "COMMIT AND CHAIN")
			}
			_, _ = admin.ExecContext(t.Context(),
				rt.Statements(seed, []string{"keyed", "keyless", "parted"}, tableStatements, 1)[0]) // it may not apply
		}
		now := rt.Take(t, r)
		after := rt.ReadAll(t, now)
		play(statements[30:])

		diff, err := now.Since(t.Context(), old)
		rt.Must(t, err)
		catalog, err := now.Catalog(t.Context())
		rt.Must(t, err)
		// A renamed label alters values in every table, and is reported once.
		if !strings.Contains(fmt.Sprint(diff.Schema), "the label") {
			rt.Agree(t, diff, catalog, before, after)
		}
		if seed%2 == 0 {
			rt.Equal(t, diff.Schema, nil)
		}
		if t.Failed() {
			t.Fatalf("with the seed %d", seed)
		}
		rows += len(diff.Changes)
		structures += len(diff.Schema)
		old.Close()
		now.Close()
	}
	if rows < 100 || structures < 15 {
		t.Errorf("the trial made only %d changes of rows and %d of structure", rows, structures)
	}
}
