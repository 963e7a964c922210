package store_test

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/ledger/sqlledger"
)

func open(t testing.TB, home, address string) *store.Store {
	s, err := store.OpenAt(t.Context(), home, address)
	rig.Check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func TestSeveralProcessesSetUpOneStore(t *testing.T) {
	for _, address := range []string{"", dbrig.Postgres(t).URL} {
		home := filepath.Join(t.TempDir(), "a folder with # and %")
		secrets := make([]string, 3)
		var all errgroup.Group
		for i := range secrets {
			all.Go(func() error {
				s, err := store.OpenAt(t.Context(), home, address)
				if err != nil {
					return err
				}
				secret, err := s.Secret(t.Context())
				secrets[i] = string(secret)
				return errors.Join(err, s.Close())
			})
		}
		rig.Check(t, all.Wait())
		if len(secrets[0]) != 32 || secrets[0] != secrets[1] || secrets[1] != secrets[2] {
			t.Errorf("the secrets are %x", secrets)
		}
	}
}

func TestALibraryLedgerSharesAStore(t *testing.T) {
	for _, address := range []string{"", dbrig.Postgres(t).URL} {
		ctx := t.Context()
		home := t.TempDir()
		t.Setenv("REPRISE_HOME", home)
		openLedger := func() *sqlledger.Ledger {
			l, err := sqlledger.Open(ctx, cmp.Or(address, "sqlite:"+filepath.Join(home, "state.db")))
			rig.Check(t, err)
			t.Cleanup(func() { l.Close() })
			return l
		}
		rig.Check(t, openLedger().AddEntry(ctx, &ledger.Entry{ID: "a"}))
		s := open(t, home, address)
		rig.Check(t, s.PutRun(ctx, &runner.Record{ID: "1"}))
		owner, err := s.Owner(ctx)
		rig.Check(t, err)

		l := openLedger()
		if alive, err := l.Alive(ctx, owner); !alive || l.IndexDir() != s.IndexDir() {
			t.Errorf("%s: alive is %v, %v; the indexes are in %s", s.Name(), alive, err, l.IndexDir())
		}
		again := open(t, home, address)
		_, err = again.Run(ctx, "1")
		rig.Check(t, err)
		if entries, err := again.Entries(ctx, ledger.Filter{}); len(entries) != 1 {
			t.Errorf("%s has %d entries: %v", s.Name(), len(entries), err)
		}
	}
}

func TestStateIsPrivate(t *testing.T) {
	home := filepath.Join(t.TempDir(), "state")
	_, err := open(t, home, "").Owner(t.Context())
	rig.Check(t, err)
	rig.Check(t, filepath.WalkDir(home, func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(path)
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s is %s", path, info.Mode())
		}
		return err
	}))
}

func TestABadStoreIsNamedWithoutItsPassword(t *testing.T) {
	db := dbrig.Postgres(t)
	open(t, t.TempDir(), db.URL)
	db.Run(t, "INSERT INTO reprise_version (version_id, is_applied) VALUES (9999, true)")
	for _, c := range []struct{ address, phrase string }{
		{db.URL, "a newer version"},
		{strings.Replace(db.URL, db.Name, "nowhere", 1), "does not exist"},
		{"postgres://me:" + dbrig.Password + "@127.0.0.1:port", "REPRISE_STORE"},
	} {
		_, err := store.OpenAt(t.Context(), t.TempDir(), c.address)
		if err == nil || !strings.Contains(err.Error(), c.phrase) || strings.Contains(err.Error(), dbrig.Password) {
			t.Errorf("got %v, want %q", err, c.phrase)
		}
	}
}

func BenchmarkOpen(b *testing.B) {
	home := b.TempDir()
	open(b, home, "")
	for b.Loop() {
		s, err := store.OpenAt(b.Context(), home, "")
		rig.Check(b, err)
		s.Close()
	}
}

func TestARunIsFoundByTheEndOfItsID(t *testing.T) {
	for _, s := range []*store.Store{open(t, t.TempDir(), ""), open(t, t.TempDir(), dbrig.Postgres(t).URL)} {
		for i, id := range []string{"1-abc", "21-abc", "3-é_x"} {
			rig.Check(t, s.PutRun(t.Context(), &runner.Record{ID: id, Started: time.Unix(int64(i), 0)}))
		}
		for asked, want := range map[string]string{
			"": "3-é_x", "1-abc": "1-abc", "é_x": "3-é_x", "abc": "several",
			"_": "no run", "%": "no run", "0021-abc": "no run",
		} {
			found, err := s.Run(t.Context(), asked)
			if err == nil && found.ID != want || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %q gives %+v, %v", s.Name(), asked, found, err)
			}
		}
	}
}
