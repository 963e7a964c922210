package postgres

import (
	"fmt"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/verifier/source"
)

// prepared counts the statements that a new snapshot's server process keeps.
func prepared(t *testing.T, r source.Reader) (n int) {
	s, err := r.Snapshot(t.Context(), source.Scope{})
	rt.Must(t, err)
	defer s.Close()
	rt.Must(t, s.(*snapshot).conn.QueryRow(t.Context(), "SELECT count(*) FROM pg_prepared_statements").Scan(&n))
	return n
}

func TestKeptPlansFollowTheCatalog(t *testing.T) {
	db, r := engine.New(t, "CREATE SEQUENCE a; CREATE SEQUENCE b START 100")
	for _, c := range []struct{ setup, write, want string }{
		{"SELECT 1", "SELECT nextval('a')", `counter of "" 1>2`},
		{"SELECT 1", "SELECT setval('a', 1, false)", `counter of "" 2>1 back`},
		{"ALTER SEQUENCE a RENAME TO c; ALTER SEQUENCE b RENAME TO a; ALTER SEQUENCE c RENAME TO b", "SELECT nextval('a')", `counter of "" 100>101`},
		{"DROP SEQUENCE a; CREATE SEQUENCE a START 7; GRANT SELECT ON a TO PUBLIC", "SELECT nextval('a')", `counter of "" 7>8`},
	} {
		db.Run(t, c.setup)
		rt.Want(t, rt.Across(t, r, func() { db.Run(t, c.write) }), c.want)
	}
	db.Run(t, "REVOKE SELECT ON a FROM PUBLIC")
	_, err := r.Snapshot(t.Context(), source.Scope{})
	rt.WantError(t, err, "a (this account lacks SELECT")
}

func TestPlansDoNotPileUpOrStayInAPooler(t *testing.T) {
	db, _ := engine.New(t, "CREATE SEQUENCE s")
	direct := open(t, db.URL)
	pooled := open(t, db.Pooled(t, "transaction"))
	for i := range 4 {
		db.Run(t, fmt.Sprint("CREATE SEQUENCE s", i))
		prepared(t, direct)
		rt.Equal(t, prepared(t, direct), 3) // the catalog, the large objects and the sequences
		rt.Equal(t, prepared(t, pooled), 0)
	}
}
