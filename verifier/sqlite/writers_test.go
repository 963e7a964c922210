package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/verifier/source"
)

const series = "WITH RECURSIVE g(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM g WHERE i < 400) "

// The writer has no busy timeout, so any lock in its way is an error.
func TestAWriterIsNeverBlockedAndNeverSeenHalfway(t *testing.T) {
	inEachMode(t, func(t *testing.T, e rt.Engine) {
		db, r := e.New(
			t,
			"CREATE TABLE account (id INTEGER PRIMARY KEY, n int, pad text);"+series+"INSERT INTO account SELECT i, 0, printf('%.900c', 'x') FROM g",
		)
		db.Run(t, "PRAGMA busy_timeout = 0")
		done := make(chan error, 1)
		go func() {
			var err error
			for i := 0; i < 300 && err == nil; i++ {
				_, err = db.Exec("UPDATE account SET n = n + 1 WHERE id IN (1, 200, 400)")
				time.Sleep(time.Millisecond)
			}
			done <- err
		}()
		for len(done) == 0 {
			s := rt.Take(t, r)
			rows, err := s.Query(t.Context(), "SELECT DISTINCT n FROM account WHERE id IN (1, 200, 400)", nil)
			rt.Must(t, err)
			rt.Equal(t, len(rows), 1)
			s.Close()
		}
		rt.Must(t, <-done)
	})
}

func TestNothingIsReadAgainUntilACommit(t *testing.T) {
	inEachMode(t, func(t *testing.T, e rt.Engine) {
		db, r := e.New(t, "CREATE TABLE t (n int)")
		first := rt.Take(t, r)
		db.Run(t, "BEGIN; INSERT INTO t VALUES (1)")
		stale, err := first.Stale(t.Context())
		rt.Must(t, err)
		if stale || rt.Take(t, r).(*snapshot).image != first.(*snapshot).image {
			t.Error("an open transaction counts as a change")
		}
	})
}

func TestUncommittedPagesInTheFileAreNotRead(t *testing.T) {
	db, r := engine("delete").New(t, "CREATE TABLE t (pad text)")
	db.Run(t, "PRAGMA cache_size = 5; BEGIN;"+series+"INSERT INTO t SELECT printf('%.900c', 'x') FROM g")
	refusal := func(r source.Reader) error {
		brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		_, err := r.Snapshot(brief, source.Scope{})
		return err
	}
	rt.WantError(t, refusal(r), "keeps the file locked")

	crashed := filepath.Join(t.TempDir(), "crashed #1?.db")
	for _, suffix := range []string{"", "-journal"} {
		data, err := os.ReadFile(db.Name + suffix)
		rt.Must(t, err)
		rt.Must(t, os.WriteFile(crashed+suffix, data, 0o600))
	}
	r, err := Open(crashed)
	rt.Must(t, err)
	defer r.Close()
	rt.WantError(t, refusal(r), "cut short")
}

func TestAReplacedFileIsFollowed(t *testing.T) {
	db, r := engine("delete").New(t, "CREATE TABLE t (n int)")
	other, _ := engine("delete").New(t, "CREATE TABLE t (n int); INSERT INTO t VALUES (7)")
	rt.Want(t, rt.Across(t, r, func() { rt.Must(t, os.Rename(other.Name, db.Name)) }), "+t n=7")
}

func TestASnapshotHoldsUpNoCheckpointAndOutlivesIt(t *testing.T) {
	db, r := engine("wal").New(t, "PRAGMA busy_timeout = 0; CREATE TABLE t (n int)")
	diff := rt.Across(t, r, func() {
		db.Run(t, "INSERT INTO t VALUES (1)")
		var busy int
		rt.Must(t, db.QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, new(sql.NullInt64), new(sql.NullInt64)))
		rt.Equal(t, busy, 0)
	})
	rt.Want(t, diff, "+t n=1")
}

func TestAnApplicationThatClosesLeavesItsSavesInTheMainFile(t *testing.T) {
	db, r := engine("wal").New(t, "CREATE TABLE t (n int)")
	db.SetMaxIdleConns(0) // Each statement opens and closes the database.
	for n := range 50 {
		rt.Want(t, rt.Across(t, r, func() { db.Run(t, "INSERT INTO t VALUES (?)", n) }), fmt.Sprint("+t n=", n))
		if beside, _ := filepath.Glob(db.Name + "-*"); len(beside) > 0 {
			t.Fatalf("there is still %s", beside)
		}
	}
}

func TestALogThatIsBegunAgainAndAgainIsNeverSeenHalfway(t *testing.T) {
	db, r := engine("wal").New(t, `PRAGMA wal_autocheckpoint = 7; PRAGMA cache_size = 2; PRAGMA busy_timeout = 0;
		CREATE TABLE account (id INTEGER PRIMARY KEY, n int, pad text);`+
		series+"INSERT INTO account SELECT i, 0, printf('%.900c', 'x') FROM g")
	const commits = 200
	done := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < commits && err == nil; i++ {
			_, err = db.Exec(`BEGIN; UPDATE account SET n = -id WHERE id % 40 = 0; ROLLBACK;
				UPDATE account SET n = n + 1 WHERE id IN (1, 200, 400)`)
			time.Sleep(time.Millisecond)
		}
		done <- err
	}()
	for finished := false; !finished; {
		finished = len(done) > 0
		s := rt.Take(t, r)
		rows, err := s.Query(t.Context(), "SELECT DISTINCT n FROM account WHERE n <> 0 OR id IN (1, 200, 400)", nil)
		rt.Must(t, err)
		if len(rows) != 1 || finished && rows[0]["n"].Text != fmt.Sprint(commits) {
			t.Fatalf("the snapshot holds %v", rows)
		}
		s.Close()
	}
	rt.Must(t, <-done)
}

func TestATableKeyedByTheApplicationsOwnCollationIsRefusedBeforehand(t *testing.T) {
	_, r := engine("delete").New(t, `CREATE TABLE tags (name TEXT COLLATE NOCASE PRIMARY KEY) WITHOUT ROWID;
		CREATE TABLE notes (body TEXT COLLATE NOCASE); PRAGMA writable_schema = 1;
		UPDATE sqlite_schema SET sql = replace(sql, 'NOCASE', 'unicase') WHERE sql IS NOT NULL`)
	_, err := r.Snapshot(t.Context(), source.Scope{})
	rt.WantError(t, err, "cannot read tags (")
	rt.Take(t, r, "tags")
}

func TestCountersSearchIndexesAndDates(t *testing.T) {
	db, r := engine(
		"delete",
	).New(t, `CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, day DATE); INSERT INTO t VALUES (5, '2027-01-31');
		CREATE VIRTUAL TABLE notes USING fts5(body)`)
	rt.Want(t, rt.Across(t, r, func() { db.Run(t, "DELETE FROM sqlite_sequence; ANALYZE") }), `counter of "t" 6>1 back`)
	diff := rt.Across(
		t,
		r,
		func() { db.Run(t, "INSERT INTO notes VALUES ('x')") },
		"notes_data",
		"notes_idx",
		"notes_docsize",
	)
	rt.Want(t, diff, `+notes_content c0="x" id=1`)
	rows, err := rt.Take(t, r).Query(t.Context(), "SELECT day, max(id) FROM t", nil)
	rt.Must(t, err)
	rt.Equal(t, rows, []source.Row{{"day": rt.Text("2027-01-31"), "max(id)": {Kind: source.Number, Text: "5"}}})
}

func TestPagesAgreeWithTheFullRead(t *testing.T) {
	statements := []string{
		series + "INSERT OR IGNORE INTO T SELECT (i - 9) * # * 1234567891234, #, printf('%.*c', # * # * 40, 'x') FROM g WHERE i % 60 = #",
		"UPDATE T SET n = # WHERE abs(id) % 7 = #",
		"UPDATE T SET pad = substr(pad, 2) || # WHERE abs(id) % 11 = #",
		"UPDATE T SET pad = substr(pad, 1, length(pad) - 1) || # WHERE abs(id) % 13 = #",
		"UPDATE OR IGNORE T SET id = id + # WHERE n = #",
		"DELETE FROM T WHERE abs(id) % 17 = #",
		"VACUUM",
		"PRAGMA incremental_vacuum",
	}
	inEachMode(t, func(t *testing.T, e rt.Engine) {
		db, r := e.New(t, `PRAGMA page_size = 512; PRAGMA auto_vacuum = incremental; VACUUM;
			CREATE TABLE keyed (id INTEGER PRIMARY KEY, n, pad); CREATE TABLE keyless (id, n, pad);
			CREATE TABLE clustered (id PRIMARY KEY, n, pad) WITHOUT ROWID; CREATE TABLE hiding (id, n, pad, rowid AS (1), oid AS (2))`)
		changes := 0
		for seed := range 80 {
			old := rt.Take(t, r)
			for _, statement := range rt.Statements(seed, []string{"keyed", "keyless", "clustered", "hiding"}, statements, 5) {
				db.Run(t, statement)
			}
			now := rt.Take(t, r)
			diff, err := now.Since(t.Context(), old)
			rt.Must(t, err)
			rt.Equal(t, diff.Schema, nil)
			rt.Agree(t, diff, &now.(*snapshot).image.layout.Catalog, rt.ReadAll(t, old), rt.ReadAll(t, now))
			if t.Failed() {
				t.Fatalf("with the seed %d", seed)
			}
			changes += len(diff.Changes)
			old.Close()
			now.Close()
		}
		if changes < 300 {
			t.Errorf("the trial made only %d changes", changes)
		}
	})
}

func TestAnInterruptedQueryCostsNoSnapshot(t *testing.T) {
	inEachMode(t, func(t *testing.T, e rt.Engine) {
		db, r := e.New(t, "CREATE TABLE t (n int)")
		s := rt.Take(t, r)
		brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		_, err := s.Query(brief, "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r",
			nil)
		rt.WantError(t, err, "deadline exceeded")
		db.Run(t, "INSERT INTO t VALUES (1)")
		diff, err := rt.Take(t, r).Since(t.Context(), s)
		rt.Must(t, err)
		rt.Want(t, diff, "+t n=1")
	})
}
