package dbrig

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
)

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
