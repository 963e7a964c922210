package tryton

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
)

// Server is a Tryton server on loopback with a database of its own.
type Server struct {
	// DB is the server's database. Its URL is what --db takes.
	DB *dbrig.DB
	// Address is the server's host and port.
	Address string

	t       testing.TB
	config  string
	process *desktop.Process
}

// NewServer starts a server that lasts as long as the test. Its database holds no parties. The
// statements run before it starts, so they can alter what it caches, such as views and labels.
func NewServer(t testing.TB, statements ...string) *Server {
	t.Helper()
	db := newDatabase(t)
	port := rig.FreePort(t)
	for _, statement := range statements {
		db.Run(t, statement)
	}
	s := &Server{DB: db, Address: fmt.Sprint("127.0.0.1:", port), t: t, config: writeConfig(t, db, port)}
	s.start()
	return s
}

func (s *Server) start() {
	s.t.Helper()
	p, err := desktop.Spawn(exec.Command("trytond", "-c", s.config, "-d", s.DB.Name))
	rig.Check(s.t, err)
	s.process = p
	s.t.Cleanup(func() {
		p.Stop()
		if s.t.Failed() && p.Output() != "" {
			s.t.Logf("trytond printed:\n%s", p.Output())
		}
	})
	rig.Eventually(s.t, "the Tryton server to listen", func() bool {
		select {
		case <-p.Done():
			s.t.Fatalf("the Tryton server ended")
		default:
		}
		conn, err := net.Dial("tcp", s.Address)
		return err == nil && conn.Close() == nil
	})
}

func writeConfig(t testing.TB, db *dbrig.DB, port int) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "trytond.conf")
	config := fmt.Sprintf(
		"[database]\nuri = postgresql://%s:%s@127.0.0.1:%d/\npath = %s\n[web]\nlisten = 127.0.0.1:%d\n",
		dbrig.User,
		dbrig.Password,
		db.Server.Port,
		dir,
		port,
	)
	rig.Check(t, os.WriteFile(path, []byte(config), 0o600))
	return path
}
