package store_test

import (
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
	"github.com/reprise/reprise/verifier"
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

func TestTheLedgerLetsOneWriterWin(t *testing.T) {
	for _, ledger := range []verifier.Ledger{open(t, t.TempDir(), ""), open(t, t.TempDir(), dbrig.Postgres(t).URL), verifier.NewMemoryLedger()} {
		ctx, now := t.Context(), time.Now()
		first := verifier.Entry{
			ID:         "a",
			Key:        "k",
			Serial:     1,
			State:      verifier.Done,
			Label:      "nul \x00 é",
			Updated:    now,
			RecheckDue: now,
		}
		second := verifier.Entry{ID: "b", Key: "k", Serial: 1, State: verifier.Open, Updated: now.Add(-time.Hour)}
		rig.Check(t, ledger.AddEntry(ctx, &first))
		stale := first
		taken := ledger.AddEntry(ctx, &second)
		second.Serial++
		rig.Check(t, errors.Join(ledger.AddEntry(ctx, &second), ledger.UpdateEntry(ctx, &first)))
		if lost := ledger.UpdateEntry(
			ctx,
			&stale,
		); !errors.Is(taken, verifier.ErrConflict) ||
			!errors.Is(lost, verifier.ErrConflict) {
			t.Errorf("%s: a second serial gives %v, and a stale update %v", ledger.Name(), taken, lost)
		}
		for want, f := range map[string]verifier.Filter{
			"ab": {}, "ba": {Key: "k"}, "b": {States: []verifier.State{verifier.Open, verifier.Held}}, "a": {DueBy: now, UpdatedSince: now, Limit: 1}, "": {Database: "other"},
		} {
			entries, err := ledger.Entries(ctx, f)
			got := ""
			for _, e := range entries {
				got += e.ID
			}
			if err != nil || got != want {
				t.Errorf("%s: %+v gives %q, %v", ledger.Name(), f, got, err)
			}
		}
	}
}

func TestAnOwnerOutlivesARestartOfTheServer(t *testing.T) {
	server := dbrig.NewPostgres(t)
	address := server.Database(t, "").URL
	here := open(t, t.TempDir(), address)
	there := open(t, t.TempDir(), address)
	before, err := here.Owner(t.Context())
	rig.Check(t, err)
	server.Restart(t)
	after, err := here.Owner(t.Context())
	rig.Check(t, err)
	if alive, err := there.Alive(t.Context(), before); !alive || before != after {
		t.Errorf("alive is %v, %v", alive, err)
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
	for address, phrase := range map[string]string{
		db.URL: "a newer version", strings.Replace(db.URL, db.Name, "nowhere", 1): "does not exist", "postgres://me:" + dbrig.Password + "@127.0.0.1:port": "REPRISE_STORE",
	} {
		if _, err := store.OpenAt(
			t.Context(),
			t.TempDir(),
			address,
		); err == nil || !strings.Contains(err.Error(), phrase) ||
			strings.Contains(err.Error(), dbrig.Password) {
			t.Errorf("got %v, want %q", err, phrase)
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
		for asked, want := range map[string]string{"": "3-é_x", "1-abc": "1-abc", "é_x": "3-é_x", "abc": "several", "_": "no run", "%": "no run", "0021-abc": "no run"} {
			found, err := s.Run(t.Context(), asked)
			if err == nil && found.ID != want || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %q gives %+v, %v", s.Name(), asked, found, err)
			}
		}
	}
}
