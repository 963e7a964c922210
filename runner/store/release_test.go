package store_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/ledger/sqlledger"
)

// keeps fails unless a document, as it was read, still says all that the stored one does.
func keeps[T any](t *testing.T, released *sql.DB, query, id string, read T) {
	t.Helper()
	var stored []byte
	rig.Check(t, released.QueryRowContext(t.Context(), query+" WHERE id = ?", id).Scan(&stored))
	again, err := json.Marshal(read)
	rig.Check(t, err)
	var want, got any
	rig.Check(t, json.Unmarshal(stored, &want))
	rig.Check(t, json.Unmarshal(again, &got))
	added := cmp.FilterPath(func(p cmp.Path) bool {
		was, _ := p.Last().Values()
		_, isKey := p.Last().(cmp.MapIndex)
		return isKey && !was.IsValid()
	}, cmp.Ignore())
	if diff := cmp.Diff(want, got, added, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s for %s: %.2000s", query, id, diff)
	}
}

// restore puts the first release's store into a folder.
func restore(t *testing.T, home string) *sql.DB {
	dump, err := os.ReadFile("testdata/release1.sql")
	rig.Check(t, err)
	db, err := sql.Open("sqlite", filepath.Join(home, "state.db"))
	rig.Check(t, err)
	t.Cleanup(func() { db.Close() })
	_, err = db.ExecContext(t.Context(), string(dump))
	rig.Check(t, err)
	return db
}

func TestALibraryLedgerLeavesTheFirstReleasesStoreAsItIs(t *testing.T) {
	home := t.TempDir()
	path := filepath.Join(home, "state.db")
	rig.Check(t, restore(t, home).Close())
	before, err := os.ReadFile(path)
	rig.Check(t, err)

	l, err := sqlledger.Open(t.Context(), "sqlite:"+path)
	rig.Check(t, err)
	entries, err := l.Entries(t.Context(), ledger.Filter{})
	rig.Check(t, errors.Join(err, l.Close()))
	after, err := os.ReadFile(path)
	rig.Check(t, err)
	if len(entries) != 4 || !bytes.Equal(before, after) {
		t.Errorf("got %d attempts; the file is unchanged: %v", len(entries), bytes.Equal(before, after))
	}
}

func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	home := t.TempDir()
	released := restore(t, t.TempDir())
	restore(t, home)
	s := open(t, home, "")
	bundle, err := bundles.Load("testdata/release1")
	rig.Check(t, err)

	runs, err := s.Runs(t.Context(), 10)
	rig.Check(t, err)
	for _, r := range runs {
		keeps(t, released, "SELECT data FROM runs", r.ID, r)
		if r.Digest != bundle.Digest() {
			t.Errorf("run %s was of the bundle %s, which now reads as %s", r.ID, r.Digest, bundle.Digest())
		}
	}
	entries, err := s.Entries(t.Context(), ledger.Filter{})
	rig.Check(t, err)
	for _, e := range entries {
		keeps(t, released, "SELECT entry FROM attempts", e.ID, e)
	}
	if len(runs) != 3 || len(entries) != 4 {
		t.Errorf("got %d runs and %d attempts", len(runs), len(entries))
	}
	p, err := s.Proposal(t.Context(), "581523bb")
	rig.Check(t, err)
	keeps(t, released, "SELECT data FROM proposals", p.ID, p)
	keeps(t, released, "SELECT evidence FROM proposals", p.ID, p.Evidence)
	if fixed, err := p.Applied(bundle); err != nil || fixed.Digest() != p.After {
		t.Errorf("the waiting fix no longer gives the bundle that it was checked on: %v", err)
	}
}
