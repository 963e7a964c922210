package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/gtk"
	"github.com/reprise/reprise/runner/screens"
	"github.com/reprise/reprise/verifier/connect"
	"github.com/reprise/reprise/verifier/source"
)

// set is the demo's display, application and database.
type set struct {
	dir      string
	desktop  *desktop.Desktop // nil on the user's own
	app      *desktop.Process
	database source.Reader
	// flow says where the application is. Its URL is set once the web face has been served.
	flow bundles.Flow
}

func newSet(ctx context.Context, dir string, stage Stage) (*set, error) {
	s := &set{dir: dir, flow: bundles.Flow{Window: clinic.Name, Backend: bundles.Auto}}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if stage.Browser || !gtk.Installed() && (runtime.GOOS != "linux" || browser.Installed()) {
		stage.Say("The demo runs in a browser of its own. Please keep the mouse off its window.")
		s.flow.Backend = bundles.Browser
		if stage.Private {
			return s, os.Setenv("REPRISE_HEADLESS", "1")
		}
		return s, nil
	}
	if !stage.Private && gtk.Installed() &&
		!slices.ContainsFunc(screens.Doctor(ctx), func(a backends.Ability) bool { return !a.OK && !a.Optional }) {
		stage.Say("The demo uses your mouse and keyboard. Please leave them alone until it ends.")
		return s, nil
	}
	if err := lacking(); err != nil {
		return nil, err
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
	if s.flow.Backend == bundles.Browser { // It comes back on the same port, which the bundle has recorded.
		flags = append(
			flags,
			"--web="+cmp.Or(strings.Trim(strings.TrimPrefix(s.flow.URL, "http:"), "/"), "127.0.0.1:0"),
		)
	}
	url := "sqlite:" + filepath.Join(s.dir, "clinic.db")
	if s.app, err = desktop.Spawn(
		exec.Command(self, append([]string{"practice", "--db", url}, flags...)...),
	); err != nil {
		return err
	}
	ready, err := s.app.AwaitLine(ctx, clinic.ReadyLine)
	if err != nil {
		return fmt.Errorf("the practice application did not start: %w", err)
	}
	_, s.flow.URL, _ = strings.Cut(ready, " at ")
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
