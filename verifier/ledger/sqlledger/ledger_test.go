package sqlledger_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/leaks"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/ledger/ledgertest"
	"github.com/reprise/reprise/verifier/ledger/sqlledger"
)

func TestMain(m *testing.M) { leaks.Main(m) }

func open(t *testing.T, address string) *sqlledger.Ledger {
	t.Helper()
	l, err := sqlledger.Open(t.Context(), address)
	rig.Check(t, err)
	t.Cleanup(func() { l.Close() })
	return l
}

// onEachDatabase runs a test with a function that gives the address of an empty database.
func onEachDatabase(t *testing.T, test func(t *testing.T, empty func(*testing.T) string)) {
	t.Setenv("REPRISE_HOME", t.TempDir())
	t.Run("sqlite", func(t *testing.T) {
		test(t, func(t *testing.T) string { return "sqlite:" + filepath.Join(t.TempDir(), "a # and a %.db") })
	})
	t.Run("postgres", func(t *testing.T) {
		test(t, func(t *testing.T) string { return dbrig.Postgres(t).URL })
	})
}

func TestTheContract(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, empty func(*testing.T) string) {
		ledgertest.Run(t, func(t *testing.T) ledger.Ledger { return open(t, empty(t)) })
		address := empty(t)
		ledgertest.RunDurable(t, func() ledgertest.Durable { return open(t, address) })
	})
}

func TestALedgerOfALaterFormatIsRefused(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, empty func(*testing.T) string) {
		address := empty(t)
		_, err := open(t, address).DB().ExecContext(t.Context(), "INSERT INTO settings VALUES ('ledger_format', '3')")
		rig.Check(t, err)
		_, err = sqlledger.Open(t.Context(), address)
		if err == nil || !strings.Contains(err.Error(), "a newer version") {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnOwnerOutlivesARestartOfTheServer(t *testing.T) {
	t.Setenv("REPRISE_HOME", t.TempDir())
	server := dbrig.NewPostgres(t)
	address := server.Database(t, "").URL
	here := open(t, address)
	there := open(t, address)
	before, err := here.Owner(t.Context())
	rig.Check(t, err)
	server.Restart(t)
	after, err := here.Owner(t.Context())
	rig.Check(t, err)
	if alive, err := there.Alive(t.Context(), before); !alive || before != after {
		t.Errorf("alive is %v, %v", alive, err)
	}
}

func TestALinkIsRefusedSinceItsOwnersWouldLookDead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	open(t, "sqlite:"+path)
	for name, target := range map[string]string{"link.db": path, sqlledger.StateFile: path, "new.db": path + "-not-yet"} {
		link := filepath.Join(t.TempDir(), name)
		rig.Check(t, os.Symlink(target, link))
		if _, err := sqlledger.Open(
			t.Context(),
			"sqlite:"+link,
		); err == nil ||
			!strings.Contains(err.Error(), "is a link") {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestABadAddressIsNotQuoted(t *testing.T) {
	t.Setenv("REPRISE_HOME", t.TempDir())
	for _, address := range []string{
		"", "sqlite:", "ledger.db", "mysql://me:s3cret@127.0.0.1/db", "postgres://me:s3cret@127.0.0.1:port",
	} {
		_, err := sqlledger.Open(t.Context(), address)
		if err == nil || err.Error() != sqlledger.ErrAddress.Error() {
			t.Errorf("%q gives %v", address, err)
		}
	}
}

func TestAnEmptiedOrRemovedLedgerIsNotStartedAfresh(t *testing.T) {
	for name, lose := range map[string]func(string) error{
		"emptied": func(path string) error { return os.Truncate(path, 0) },
		"removed": os.Remove,
	} {
		path := filepath.Join(t.TempDir(), "ledger.db")
		rig.Check(t, errors.Join(open(t, "sqlite:"+path).Close(), lose(path)))
		if _, err := sqlledger.Open(t.Context(), "sqlite:"+path); !strings.Contains(fmt.Sprint(err), "empty or gone") {
			t.Errorf("%s: got %v", name, err)
		}
		rig.Check(t, os.Remove(path+".used"))
		open(t, "sqlite:"+path)
	}
}
