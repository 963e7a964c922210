package dbrig

import (
	"database/sql"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite"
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

// Reader makes an account that may only select from the tables that exist now,
// and returns the database's URL for it.
func (db *DB) Reader(t testing.TB) string {
	t.Helper()
	user := db.Name + "_reader"
	grants := `CREATE ROLE %[1]s LOGIN PASSWORD '%[2]s';
		GRANT SELECT ON ALL TABLES IN SCHEMA public TO %[1]s;
		GRANT SELECT ON ALL SEQUENCES IN SCHEMA public TO %[1]s`
	if db.Server.scheme == "mysql" {
		grants = `CREATE USER %[1]s IDENTIFIED BY '%[2]s'; GRANT SELECT ON ` + db.Name + `.* TO %[1]s`
	}
	db.Run(t, fmt.Sprintf(grants, user, Password))
	return db.Server.URLAs(user, Password, db.Name)
}

// Pooled puts PgBouncer in front of a PostgreSQL database and returns the URL
// through it. The mode is session, transaction or statement.
func (db *DB) Pooled(t testing.TB, mode string) string {
	t.Helper()
	port, err := freePort()
	must(t, err)
	file := filepath.Join(db.Server.dir, fmt.Sprint("pgbouncer", port))
	must(t, os.WriteFile(file+".ini", fmt.Appendf(nil, `[databases]
* = host=127.0.0.1 port=%d user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = %s
server_round_robin = 1
`, db.Server.Port, User, Password, port, mode), 0o644))
	process, err := serve(file+".log", "KILL", unprivileged(daemon("pgbouncer"), file+".ini"))
	must(t, err)
	t.Cleanup(process.end)
	address := fmt.Sprint("127.0.0.1:", port)
	must(t, await(file+".log", func() error {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
		}
		return err
	}))
	return fmt.Sprintf("postgres://%s@%s/%s", User, address, db.Name)
}
