package connect

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier/source"
)

func identity(t *testing.T, address string, dialect source.Dialect) string {
	t.Helper()
	r, err := Open(t.Context(), address)
	rt.Must(t, err)
	defer r.Close()
	rt.Equal(t, r.Dialect(), dialect)
	id, err := r.Identity(t.Context())
	rt.Must(t, err)
	return id
}

func TestOneStoreHasOneIdentity(t *testing.T) {
	for dialect, open := range map[source.Dialect]func(testing.TB) *dbrig.DB{
		source.PostgreSQL: dbrig.Postgres,
		source.MySQL:      dbrig.MariaDB,
		source.SQLite:     dbrig.SQLite,
	} {
		db := open(t)
		another := strings.Replace(db.URL, "sqlite:", "sqlite:///.", 1)
		if db.Server != nil {
			another = db.Reader(t)
		}
		id := identity(t, db.URL, dialect)
		rt.Equal(t, identity(t, another, dialect), id)
		if identity(t, open(t).URL, dialect) == id {
			t.Errorf("two %s databases are both %s", dialect, id)
		}
	}
	dir := t.TempDir()
	rt.Equal(t, identity(t, "file:"+dir+"/.", source.Files), identity(t, "file://"+dir, source.Files))
}

// rudeServer accepts each connection and ends it.
func rudeServer(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rt.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestAnErrorIsOneLineWithNoPassword(t *testing.T) {
	const password = "hunter2"
	dir := t.TempDir()
	rude := rudeServer(t)
	rt.Must(t, os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("Dear diary"), 0o600))
	pg := dbrig.Postgres(t)
	maria := dbrig.MariaDB(t)
	stopped := dbrig.NewPostgres(t)
	stopped.Stop()
	for address, fault := range map[string]string{
		"":                                                      "must be like",
		"oracle://u:hunter2@" + rude:                            "must be like",
		"sqlite:" + dir + "/absent.db":                          "absent.db does not exist",
		"sqlite:" + dir + "/notes.txt":                          "not a SQLite database",
		"sqlite:" + dir:                                         "directory",
		"file:" + dir + "/absent":                               "no folder",
		stopped.URLAs("u", password, "db"):                      "connection refused",
		pg.Server.URLAs("u", password, "db"):                    "password authentication failed",
		pg.Server.URL("absent"):                                 `"absent" does not exist`,
		maria.Server.URLAs("u", password, "db"):                 "Access denied",
		"postgres://u:hunter2@" + rude + "/db":                  "cannot use the PostgreSQL database db",
		"postgres://u:hunter2%@" + rude:                         "not like postgres://",
		"postgres://" + rude + "/db?password=hunter2&sslmode=x": "not like postgres://",
		"mysql://u:hunter2@" + rude + "/db":                     "cannot use the MySQL database db",
		"postgres://" + rude + "/hunter2@" + rude + "/db":       "percent-encode",
		"mysql://" + rude + "#hunter2@" + rude + "/db":          "percent-encode",
		"mysql://u:hunter2/x@" + rude + "/db":                   "not like mysql://",
		"mysql://" + rude + "/db?password=hunter2":              "only options",
		"fhir+http://u:hunter2@" + rude:                         "no user, password or query",
		"rest+http://" + rude + "/api?key=hunter2":              "no user, password or query",
		"fhir+http://" + rude:                                   "cannot use the FHIR server",
	} {
		_, err := Open(t.Context(), address)
		rt.WantError(t, err, fault)
		if err != nil &&
			(strings.ContainsAny(err.Error(), "\n") || strings.Contains(err.Error(), password) || strings.Contains(err.Error(), dbrig.Password)) {
			t.Errorf("%s: %q", address, err)
		}
	}
	if _, err := os.Stat(dir + "/absent.db"); err == nil {
		t.Error("the missing database was created")
	}
}
