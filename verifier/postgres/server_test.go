package postgres

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
)

func TestOnAServerOfItsOwn(t *testing.T) {
	t.Parallel()
	server := dbrig.NewPostgres(t, "autovacuum=off")
	db := server.Database(t, "")
	db.SetMaxIdleConns(0)
	db.Run(t, "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 0), (2, 0)")
	r := open(t, db.URL)

	t.Run("only a commit makes a snapshot stale", func(t *testing.T) {
		s := rt.Take(t, r)
		tx, err := db.Begin()
		rt.Must(t, err)
		_, err = tx.Exec("UPDATE t SET n = 0")
		rt.Must(t, err)
		for _, want := range []bool{false, true} {
			stale, err := s.Stale(t.Context())
			rt.Must(t, err)
			rt.Equal(t, stale, want)
			if !want {
				rt.Must(t, tx.Commit())
			}
		}
	})

	t.Run("a standby is refused", func(t *testing.T) {
		_, err := Open(t.Context(), server.Standby(t).URL(db.Name))
		rt.WantError(t, err, "standby", "primary")
	})

	t.Run("a server that cannot prove itself is refused with advice", func(t *testing.T) {
		_, err := Open(t.Context(), db.URL+"?sslmode=verify-full")
		rt.WantError(t, err, "no TLS certificate that is trusted", "sslrootcert")
	})

	t.Run("a logical replica is refused", func(t *testing.T) {
		source := dbrig.NewPostgres(t, "wal_level=logical").Database(t, "")
		source.Run(t, "CREATE TABLE t (n int PRIMARY KEY); CREATE PUBLICATION copied FOR TABLE t")
		replica := server.Database(t, "")
		replica.Run(t, "CREATE TABLE t (n int PRIMARY KEY)")
		replica.Run(t, "CREATE SUBSCRIPTION copied CONNECTION '"+source.URL+"' PUBLICATION copied")
		defer replica.Run(t, "DROP SUBSCRIPTION copied")
		_, err := Open(t.Context(), replica.Reader(t))
		rt.WantError(t, err, "subscribes to another database")
		beside, err := Open(t.Context(), db.URL)
		rt.Must(t, err)
		beside.Close()
	})

	t.Run("a restart loses the snapshot and not the reader", func(t *testing.T) {
		before := rt.Take(t, r)
		server.Restart(t)
		_, err := rt.Take(t, r).Since(t.Context(), before)
		rt.WantError(t, err, "snapshot was lost")
	})

	t.Run("transaction ids wrap around", func(t *testing.T) {
		// Freezing everything before each jump keeps the rows visible, as years of vacuuming would.
		server.Exec(t, "ALTER DATABASE template0 ALLOW_CONNECTIONS true")
		for _, xid := range []uint32{1_500_000_000, 3_000_000_000, 1<<32 - 30} {
			server.Tool(t, "vacuumdb", "--all", "--freeze", "--maintenance-db", server.URL("postgres"))
			jump(t, server, xid)
		}
		server.Tool(t, "vacuumdb", "--all", "--freeze", "--maintenance-db", server.URL("postgres"))
		before := rt.Take(t, r)
		for n := 1; n < 40; n++ {
			rt.Want(t, rt.Across(t, r, func() { db.Run(t, "UPDATE t SET n = $1 WHERE id = 1", n) }),
				fmt.Sprintf("~t n=%d>%d", n-1, n))
		}
		db.Run(t, "DELETE FROM t WHERE id = 2")
		rt.Equal(t, db.Text(t, "SELECT pg_current_xact_id() > '4294967296'"), "true")
		diff, err := rt.Take(t, r).Since(t.Context(), before)
		rt.Must(t, err)
		rt.Want(t, diff, "~t n=0>39", "-t id=2 n=0")
	})
}

// jump makes xid the server's next transaction id.
func jump(t *testing.T, server *dbrig.Server, xid uint32) {
	const xidsPerSegment, segmentSize = 1 << 20, 256 << 10
	server.Exec(t, "CHECKPOINT")
	server.Stop()
	segment := filepath.Join(server.DataDir(), "pg_xact", fmt.Sprintf("%04X", xid/xidsPerSegment))
	rt.Must(t, os.WriteFile(segment, make([]byte, segmentSize), 0o600))
	rt.Must(t, os.Chmod(segment, 0o666))
	server.Tool(t, "pg_resetwal", "--force", "-x", fmt.Sprint(xid), "-u", fmt.Sprint(xid-1_500_000_000+1000),
		server.DataDir())
	server.Start(t)
}
