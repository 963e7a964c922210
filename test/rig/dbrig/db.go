package dbrig

import (
	"database/sql"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite" // registers the driver
)

// DB is one test's database, open as its owner.
type DB struct {
	*sql.DB
	URL    string  // as --db takes it
	Name   string  // the database's name, or the SQLite file's path
	Server *Server // nil for SQLite
}

// Run runs SQL and fails the test on an error. Without arguments it may hold
// several statements.
func (db *DB) Run(t testing.TB, statements string, args ...any) {
	t.Helper()
	if _, err := db.Exec(statements, args...); err != nil {
		t.Fatalf("%v\nin: %s", err, statements)
	}
}

// Text returns the one value that a query selects.
func (db *DB) Text(t testing.TB, query string, args ...any) (value string) {
	t.Helper()
	if err := db.QueryRow(query, args...).Scan(&value); err != nil {
		t.Fatalf("%v\nin: %s", err, query)
	}
	return value
}

// SQLite makes an empty database file in rollback-journal mode.
func SQLite(t testing.TB) *DB {
	t.Helper()
	path := filepath.Join(t.TempDir(), "app.db")
	pool, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)&_pragma=busy_timeout(10000)")
	must(t, err)
	t.Cleanup(func() { pool.Close() })
	db := &DB{DB: pool, URL: "sqlite:" + path, Name: path}
	db.Run(t, "VACUUM") // writes the header
	return db
}
