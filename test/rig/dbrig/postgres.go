package dbrig

import (
	"cmp"
	"database/sql"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // registers the driver
)

var sharedPostgres = sync.OnceValues(func() (*Server, error) { return startPostgres(postgres{}) })

// Postgres makes a fresh database on the shared PostgreSQL server.
func Postgres(t testing.TB) *DB {
	t.Helper()
	return SharedPostgres(t).Database(t, "")
}

// SharedPostgres is the test binary's PostgreSQL server, started on first use.
func SharedPostgres(t testing.TB) *Server {
	t.Helper()
	s, err := sharedPostgres()
	must(t, err)
	return s
}

// NewPostgres starts a server for this test alone. Each setting is NAME=VALUE.
func NewPostgres(t testing.TB, settings ...string) *Server {
	t.Helper()
	return ownPostgres(t, postgres{settings: settings})
}

func ownPostgres(t testing.TB, p postgres) *Server {
	t.Helper()
	s, err := startPostgres(p)
	must(t, err)
	t.Cleanup(s.remove)
	return s
}

type postgres struct {
	bin      string
	settings []string
	primary  *Server
}

func startPostgres(p postgres) (*Server, error) {
	// Debian keeps the server's programs off PATH.
	if path, err := exec.LookPath("initdb"); err == nil {
		path, _ = filepath.EvalSymlinks(path) // it was just found
		p.bin = filepath.Dir(path)
	} else if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		p.bin = filepath.Dir(found[len(found)-1])
	} else {
		return nil, errors.New("PostgreSQL is not installed; `make test` installs it")
	}
	return newServer("postgres", p)
}

func (p postgres) program(name string, args ...string) []string {
	return append(unprivileged(filepath.Join(p.bin, name)), args...)
}

func (p postgres) install(s *Server) error {
	passwordFile := filepath.Join(s.dir, "password")
	if err := os.WriteFile(passwordFile, []byte(Password), 0o600); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		if err := run("chown", "-R", "postgres:", s.dir); err != nil {
			return err
		}
	}
	if p.primary != nil {
		return run(
			p.program("pg_basebackup", "-d", p.primary.URL(""), "-D", s.DataDir(), "-R", "--no-sync",
				"--checkpoint=fast")...)
	}
	return run(p.program("initdb", "-D", s.DataDir(), "-U", User, "--pwfile", passwordFile,
		"-A", "scram-sha-256", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")...)
}

func (p postgres) command(s *Server) ([]string, string) {
	args := []string{"-D", s.DataDir(), "-p", strconv.Itoa(s.Port)}
	defaults := []string{
		"listen_addresses=127.0.0.1",
		"unix_socket_directories=",
		"fsync=off",
		"full_page_writes=off",
		"max_connections=200",
	}
	for _, setting := range append(defaults, p.settings...) {
		args = append(args, "-c", setting)
	}
	return p.program("postgres", args...), "QUIT"
}

func (postgres) open(s *Server, database string) (*sql.DB, error) {
	return sql.Open("pgx", s.URL(cmp.Or(database, "postgres")))
}

func (postgres) drop(database string) string { return "DROP DATABASE " + database + " WITH (FORCE)" }
