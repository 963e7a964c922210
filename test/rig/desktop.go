package rig

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/desktop"
)

// Desktop is a private desktop that lasts as long as one test.
type Desktop struct {
	*desktop.Desktop
	t testing.TB
}

// NewDesktop starts a desktop with a 1280x800 screen.
func NewDesktop(t testing.TB) *Desktop {
	t.Helper()
	return NewDesktopWith(t, desktop.Options{})
}

// NewDesktopWith starts a desktop. If the test fails, its log names a picture of the last screen.
func NewDesktopWith(t testing.TB, opts desktop.Options) *Desktop {
	t.Helper()
	started, err := desktop.Start(Context(t), opts)
	Check(t, err)
	d := &Desktop{started, t}
	t.Cleanup(func() {
		if t.Failed() {
			d.logScreenshot()
		}
		if err := d.Close(); err != nil {
			t.Logf("closing the desktop: %v", err)
		}
	})
	return d
}

// Setenv puts the test's own process on the desktop. Such a test cannot be parallel.
func (d *Desktop) Setenv() {
	for _, variable := range d.Env() {
		name, value, _ := strings.Cut(variable, "=")
		d.t.Setenv(name, value)
	}
}

// Start runs a program on the desktop until the test ends.
func (d *Desktop) Start(name string, args ...string) *desktop.Process {
	d.t.Helper()
	return d.StartCommand(d.Command(name, args...))
}

// StartCommand is Start for a command that the test has adjusted. If the test fails, its log holds
// the program's output.
func (d *Desktop) StartCommand(cmd *exec.Cmd) *desktop.Process {
	d.t.Helper()
	p, err := d.Launch(cmd)
	Check(d.t, err)
	d.t.Cleanup(func() {
		if d.t.Failed() && p.Output() != "" {
			d.t.Logf("%s printed:\n%s", cmd, p.Output())
		}
	})
	return p
}

// Run runs a program on the desktop to its end and gives its output. The program must succeed.
func (d *Desktop) Run(name string, args ...string) string {
	d.t.Helper()
	return Output(d.t, d.Command(name, args...))
}

// AwaitLine waits for a program to print a line that holds text.
func (d *Desktop) AwaitLine(p *desktop.Process, text string) string {
	d.t.Helper()
	line, err := p.AwaitLine(Context(d.t), text)
	Check(d.t, err)
	return line
}
