package dbrig

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
)

// The account that owns every server. The password is easy to search for in
// output that must not hold it.
const (
	User     = "rig"
	Password = "rig-s3cret"
)

// An engine is what differs between kinds of server.
type engine interface {
	// install makes the data folder under s.dir.
	install(s *Server) error
	// command is the server's command line and the signal that stops it at once.
	command(s *Server) (argv []string, signal string)
	open(s *Server, database string) (*sql.DB, error)
	drop(database string) string
}

// Server is a database server on loopback.
type Server struct {
	Port int

	scheme    string
	engine    engine
	dir       string
	process   *tied
	sweeper   *tied
	databases atomic.Int64
}

func newServer(scheme string, e engine) (s *Server, err error) {
	s = &Server{scheme: scheme, engine: e}
	if s.Port, err = freePort(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "dbrig-"); err != nil {
		return nil, err
	}
	if s.sweeper, err = sweep(s.dir); err != nil {
		return nil, err
	}
	if err = e.install(s); err != nil {
		return nil, err
	}
	return s, s.start()
}

// admin runs a statement on a connection of its own, so that none goes stale over a restart or outlives the tests.
func (s *Server) admin(statement string) error {
	db, err := s.engine.open(s, "")
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.Exec(statement)
	return err
}

func (s *Server) start() (err error) {
	argv, signal := s.engine.command(s)
	logPath := filepath.Join(s.dir, "log")
	if s.process, err = serve(logPath, signal, argv); err != nil {
		return err
	}
	return await(logPath, func() error { return s.admin("SELECT 1") })
}

// Start starts a stopped server on the same port, with the same data.
func (s *Server) Start(t testing.TB) {
	t.Helper()
	must(t, s.start())
}

// Stop ends the server abruptly, as a crash would.
func (s *Server) Stop() {
	if s.process != nil {
		s.process.end()
		s.process = nil
	}
}

// Restart is Stop, then Start.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Stop()
	s.Start(t)
}

func (s *Server) remove() {
	s.Stop()
	s.sweeper.end()
}

// URL is the address of a database, as --db takes it.
func (s *Server) URL(database string) string { return s.URLAs(User, Password, database) }

// URLAs is URL for another account.
func (s *Server) URLAs(user, password, database string) string {
	return fmt.Sprintf("%s://%s:%s@127.0.0.1:%d/%s", s.scheme, user, password, s.Port, database)
}

// Exec runs a statement outside any test's database, such as CREATE DATABASE.
func (s *Server) Exec(t testing.TB, statement string) {
	t.Helper()
	must(t, s.admin(statement))
}

// Database makes a database that lasts as long as the test. Options follow its
// name in CREATE DATABASE, for example "TEMPLATE demo".
func (s *Server) Database(t testing.TB, options string) *DB {
	t.Helper()
	name := fmt.Sprintf("test%d", s.databases.Add(1))
	s.Exec(t, "CREATE DATABASE "+name+" "+options)
	db, err := s.engine.open(s, name)
	must(t, err)
	t.Cleanup(func() {
		db.Close()
		_ = s.admin(s.engine.drop(name)) // only frees space, and the server may be stopped
	})
	return &DB{DB: db, URL: s.URL(name), Name: name, Server: s}
}

// ownedDatabase makes a MySQL database with an account that sees it alone.
func (s *Server) ownedDatabase(t testing.TB) *DB {
	t.Helper()
	db := s.Database(t, "CHARACTER SET utf8mb4")
	db.Run(t, fmt.Sprintf("CREATE USER %[1]s IDENTIFIED BY '%[2]s'; GRANT ALL ON %[1]s.* TO %[1]s", db.Name, Password))
	db.URL = s.URLAs(db.Name, Password, db.Name)
	return db
}

func run(argv ...string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = os.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", argv, err, out)
	}
	return nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Standby starts a streaming replica of a PostgreSQL server for this test.
func (s *Server) Standby(t testing.TB) *Server {
	t.Helper()
	return ownPostgres(t, postgres{primary: s})
}

// Tool runs one of PostgreSQL's programs as the server's user.
func (s *Server) Tool(t testing.TB, name string, args ...string) {
	t.Helper()
	must(t, run(s.engine.(postgres).program(name, args...)...))
}

// DataDir is the server's data folder.
func (s *Server) DataDir() string { return filepath.Join(s.dir, "data") }
