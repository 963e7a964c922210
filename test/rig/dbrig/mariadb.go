package dbrig

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/go-sql-driver/mysql"
)

var sharedMariaDB = sync.OnceValues(func() (*Server, error) { return newServer("mysql", mariadb{}) })

// MariaDB makes a fresh database on the shared MariaDB server. The account in its
// URL sees that database only, since a reader reads all that it sees.
func MariaDB(t testing.TB) *DB {
	t.Helper()
	s, err := sharedMariaDB()
	must(t, err)
	return s.ownedDatabase(t)
}

type mariadb struct{}

func (mariadb) options(s *Server) []string {
	options := []string{
		"--no-defaults",
		"--datadir=" + s.DataDir(),
		"--innodb-log-file-size=16M",
		"--innodb-flush-log-at-trx-commit=2",
		"--innodb-doublewrite=0",
		"--innodb-flush-method=nosync",
		"--debug-no-sync",
		"--skip-name-resolve",
	}
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	return options
}

// writeAccount writes the statements by which a starting server makes its owner's account.
func writeAccount(s *Server) error {
	account := fmt.Sprintf(
		"CREATE USER IF NOT EXISTS %[1]s IDENTIFIED BY '%[2]s';\nGRANT ALL ON *.* TO %[1]s WITH GRANT OPTION;\n", User,
		Password)
	return os.WriteFile(filepath.Join(s.dir, "init.sql"), []byte(account), 0o600)
}

func (m mariadb) install(s *Server) error {
	if err := writeAccount(s); err != nil {
		return err
	}
	return run(append(append([]string{"mariadb-install-db"}, m.options(s)...), "--skip-test-db")...)
}

func (m mariadb) command(s *Server) ([]string, string) {
	return slices.Concat([]string{daemon("mariadbd")}, m.options(s), listenOptions(s)), "KILL"
}

func listenOptions(s *Server) []string {
	return []string{
		"--bind-address=127.0.0.1",
		fmt.Sprint("--port=", s.Port),
		"--socket=" + filepath.Join(s.dir, "socket"),
		"--init-file=" + filepath.Join(s.dir, "init.sql"),
	}
}

func (mariadb) open(s *Server, database string) (*sql.DB, error) {
	config := mysql.NewConfig()
	config.User = User
	config.Passwd = Password
	config.DBName = database
	config.Net = "tcp"
	config.Addr = fmt.Sprint("127.0.0.1:", s.Port)
	config.MultiStatements = true
	return sql.Open("mysql", config.FormatDSN())
}

func (mariadb) drop(database string) string {
	return "SET STATEMENT lock_wait_timeout=1 FOR DROP DATABASE " + database
}
