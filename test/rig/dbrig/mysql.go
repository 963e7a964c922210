package dbrig

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/reprise/reprise/test/rig/conda"
)

var sharedMySQL = sync.OnceValues(func() (*Server, error) {
	prefix, err := conda.Install("mysql", "mysql-server=9.6.0")
	if err != nil {
		return nil, err
	}
	return newServer("mysql", oracleMySQL{program: filepath.Join(prefix, "bin", "mysqld")})
})

// MySQL is [MariaDB] on a server of Oracle's, which Debian does not package. The server folds the case of
// tables' names, as it does on Windows, and has a certificate that it signed itself.
func MySQL(t testing.TB) *DB {
	t.Helper()
	s, err := sharedMySQL()
	must(t, err)
	return s.ownedDatabase(t)
}

type oracleMySQL struct{ program string }

func (m oracleMySQL) start(s *Server) []string {
	argv := []string{
		m.program,
		"--no-defaults",
		"--datadir=" + s.DataDir(),
		"--lower-case-table-names=1",
		"--innodb-redo-log-capacity=16M",
		"--innodb-flush-log-at-trx-commit=2",
		"--innodb-doublewrite=OFF",
		"--innodb-flush-method=nosync",
		"--sql-mode=STRICT_TRANS_TABLES",
		"--skip-log-bin",
		"--skip-name-resolve",
		"--mysqlx=OFF",
	}
	if os.Geteuid() == 0 {
		argv = append(argv, "--user=root")
	}
	return argv
}

func (m oracleMySQL) install(s *Server) error {
	if err := writeAccount(s); err != nil {
		return err
	}
	return run(append(m.start(s), "--initialize-insecure")...)
}

func (m oracleMySQL) command(s *Server) ([]string, string) {
	return append(m.start(s), listenOptions(s)...), "KILL"
}

func (oracleMySQL) open(s *Server, database string) (*sql.DB, error) {
	return mariadb{}.open(s, database)
}

func (oracleMySQL) drop(database string) string {
	return fmt.Sprint("SET lock_wait_timeout = 1; DROP DATABASE ", database)
}
