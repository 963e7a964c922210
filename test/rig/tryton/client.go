package tryton

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/test/rig"
)

// Title matches the title of the main window once a user has signed in.
const Title = ".+ - Tryton$"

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
	dir := d.Run(
		"/usr/bin/python3",
		"-c",
		`import importlib.metadata as m; print(m.version("tryton").rsplit(".", 1)[0])`,
	)
	dir = filepath.Join(d.Home, ".config", "tryton", dir)
	rig.Check(s.t, os.MkdirAll(dir, 0o700))
	for name, text := range map[string]string{
		"profiles.cfg": "[local]\nhost = %s\ndatabase = %s\nusername = %s\n",
		"tryton.conf":  "[login]\nprofile = local\nhost = %s\ndb = %s\nlogin = %s\n[client]\ncheck_version = False\n",
	} {
		rig.Check(
			s.t,
			os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, text, s.Address, s.DB.Name, user), 0o600),
		)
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
