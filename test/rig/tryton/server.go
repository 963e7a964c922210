package tryton

import (
	"encoding/base64"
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
		"[database]\nuri = postgresql://%s:%s@127.0.0.1:%d/\npath = %s\n[web]\nlisten = 127.0.0.1:%d\n", dbrig.User,
		dbrig.Password, db.Server.Port, dir, port)
	rig.Check(t, os.WriteFile(path, []byte(config), 0o600))
	return path
}

// Launch starts the client and leaves it at its sign-in dialog, with the user's name filled in.
func (s *Server) Launch(d *rig.Desktop, user string, args ...string) *desktop.Process {
	s.t.Helper()
	s.WriteProfile(d, user)
	client := d.Start("tryton", args...)
	d.AwaitWindow("^Tryton - Login$")
	return client
}

// WriteProfile makes this server the only one that the desktop's client knows. It must come before
// the client starts, because the client's default is a public server.
func (s *Server) WriteProfile(d *rig.Desktop, user string) {
	s.t.Helper()
	// The folder is named for the client's series, and the client itself knows which.
	dir := d.Run("/usr/bin/python3", "-c",
		`import importlib.metadata as m; print(m.version("tryton").rsplit(".", 1)[0])`)
	dir = filepath.Join(d.Home, ".config", "tryton", dir)
	rig.Check(s.t, os.MkdirAll(dir, 0o700))
	for name, text := range map[string]string{
		"profiles.cfg": "[local]\nhost = %s\ndatabase = %s\nusername = %s\n",
		"tryton.conf":  "[login]\nprofile = local\nhost = %s\ndb = %s\nlogin = %s\n[client]\ncheck_version = False\n",
	} {
		rig.Check(s.t,
			os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, text, s.Address, s.DB.Name, user), 0o600))
	}
}

// Open starts the client and signs in. It returns once the main window, which shows the menu and no
// tab, has the keyboard.
func (s *Server) Open(d *rig.Desktop, user string) *desktop.Process {
	s.t.Helper()
	client := s.Launch(d, user)
	d.Key("Return")
	d.AwaitWindow("^$") // The password dialog has no title.
	d.Type(Password + "\n")
	d.AwaitWindow(Title)
	return client
}

// Session signs in as Admin or Clerk.
func (s *Server) Session(user string) *Session {
	s.t.Helper()
	session := &Session{URL: fmt.Sprintf("http://%s/%s/", s.Address, s.DB.Name), server: s}
	var key string
	rig.Check(s.t, session.Call(&[]any{&session.UserID, &key}, "common.db.login", user, Values{"password": Password}))
	session.Authorization = "Session " + base64.StdEncoding.EncodeToString(
		fmt.Appendf(nil, "%s:%d:%s", user, session.UserID, key),
	)
	return session
}

// Title matches the title of the main window once a user has signed in.
const Title = ".+ - Tryton$"
