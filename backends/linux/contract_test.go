//go:build linux

package linux_test

import (
	"context"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/backendtest"
	"github.com/reprise/reprise/backends/linux"
	"github.com/reprise/reprise/backends/linux/x11"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/clinicrig"
	"github.com/reprise/reprise/test/rig/dbrig"
)

// screen gives the X11 half alone, attached to the window that has the keyboard.
func screen(t testing.TB, d *rig.Desktop) (*x11.Screen, backends.WindowID) {
	s, err := x11.Open(t.Context(), d.Display)
	rig.Check(t, err)
	t.Cleanup(func() { s.Close() })
	var desk backends.Desk
	rig.Eventually(t, "a window to have the keyboard", func() bool {
		desk, err = s.Desk(t.Context(), backends.Point{})
		return err == nil && desk.Front.ID != 0
	})
	rig.Check(t, s.Attach(t.Context(), desk.Front.ID))
	return s, desk.Front.ID
}

func TestTheContract(t *testing.T) {
	t.Parallel()
	d := rig.NewDesktop(t)
	app := clinicrig.Open(t, d, dbrig.SQLite(t), "--signed-in", "--patients", "40")
	person, window := screen(t, d)
	b, err := linux.OpenEnv(t.Context(), d.Env())
	rig.Check(t, err)
	defer b.Close()
	rig.Check(t, b.Attach(t.Context(), window))
	clinicrig.Contract(t, &backendtest.Subject{Backend: b, Window: window, Person: person.Send}, app.Stop)
}

func TestTheContractWithoutATree(t *testing.T) {
	t.Parallel()
	d := rig.NewDesktop(t)
	editor := d.Start("env", "NO_AT_BRIDGE=1", python, "testdata/gtk.py", "--editor")
	person, window := screen(t, d)
	b, _ := screen(t, d)
	subject := &backendtest.Subject{
		Backend: b,
		Window:  window,
		Person:  person.Send,
		Stored: func(context.Context) (string, error) {
			texts := strings.Split(editor.Output(), "Note=")
			last, _, _ := strings.Cut(texts[len(texts)-1], "\n")
			return strings.ReplaceAll(last, `\n`, "\n"), nil
		},
	}
	for _, check := range backendtest.Core {
		if err := check.Run(subject, rig.Context(t)); err != nil {
			t.Fatalf("%s: %v", check.Name, err)
		}
	}
}
