package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/clinic"
	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/internal/screens"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
)

// set is the demo's display, application and database.
type set struct {
	dir      string
	desktop  *desktop.Desktop // nil on the user's own
	app      *desktop.Process
	database verifier.Reader
}

func newSet(ctx context.Context, dir string, stage Stage) (*set, error) {
	s := &set{dir: dir}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if !stage.Private && !slices.ContainsFunc(screens.Doctor(ctx), func(a backends.Ability) bool { return !a.OK }) {
		stage.Say("The demo uses your mouse and keyboard. Please leave them alone until it ends.")
		return s, nil
	}
	stage.Say("The demo runs on a hidden display of its own. Its reports show what was on it.")
	var err error
	if s.desktop, err = desktop.Start(ctx, desktop.Options{}); err != nil {
		return nil, fmt.Errorf("the hidden display did not start: %w", err)
	}
	for _, variable := range s.desktop.Env() {
		name, value, _ := strings.Cut(variable, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return s, err
}

// open starts the practice application afresh, with flags of `reprise practice`.
func (s *set) open(ctx context.Context, flags ...string) error {
	if s.app != nil {
		s.app.Stop()
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	url := "sqlite:" + filepath.Join(s.dir, "clinic.db")
	if s.app, err = desktop.Spawn(exec.Command(self, append([]string{"practice", "--db", url}, flags...)...)); err != nil {
		return err
	}
	if _, err := s.app.AwaitLine(ctx, clinic.ReadyLine); err != nil {
		return fmt.Errorf("the practice application did not start: %w", err)
	}
	if s.database == nil {
		s.database, err = connect.Open(ctx, url)
	}
	return err
}

func (s *set) close() {
	if s.database != nil {
		_ = s.database.Close()
	}
	if s.app != nil {
		s.app.Stop()
	}
	if s.desktop != nil {
		_ = s.desktop.Close()
	}
}
