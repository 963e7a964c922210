package waa_test

import (
	"context"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/backendtest"
	"github.com/reprise/reprise/backends/linux"
	"github.com/reprise/reprise/backends/linux/x11"
	"github.com/reprise/reprise/backends/pixel"
	"github.com/reprise/reprise/backends/waa"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/runner/screens"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/clinicrig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/guestrig"
)

// subject attaches a guest's backend to a window, beside a person at the same desktop.
func subject(t *testing.T, d *rig.Desktop, url, title string, kind backends.Kind) *backendtest.Subject {
	ctx := rig.Context(t)
	person, err := x11.Open(ctx, d.Display)
	rig.Check(t, err)
	t.Cleanup(func() { person.Close() })
	rig.Eventually(t, "a window to have the keyboard", func() bool {
		desk, err := person.Desk(ctx, backends.Point{})
		return err == nil && desk.Front.ID != 0 && person.Attach(ctx, desk.Front.ID) == nil
	})
	b, err := dial(t, url).Open(ctx, title)
	rig.Check(t, err)
	var w backends.Window
	rig.Eventually(t, "the window to be read", func() bool {
		w, _, err = screens.Attach(ctx, b, &bundles.Flow{Window: title})
		return err == nil
	})
	if b.Kind() != kind {
		t.Fatalf("the backend is of kind %s", b.Kind())
	}
	return &backendtest.Subject{Backend: b, Window: w.ID, Person: person.Send}
}

func TestTheContractOnTheArenasTree(t *testing.T) {
	t.Parallel()
	d := rig.NewDesktop(t)
	app := clinicrig.Open(t, d, dbrig.SQLite(t), "--signed-in")
	url := guestrig.NewArena(t, d).URL + "?view=tree"
	clinicrig.Contract(t, subject(t, d, url, clinic.Name, backends.Tree), app.Stop)

	app.Restart()
	signIn := subject(t, d, url, clinic.Name, backends.Tree)
	rig.Eventually(t, "a password field", func() bool {
		s, err := signIn.Snapshot(t.Context(), backends.Showing)
		return err == nil &&
			slices.ContainsFunc(s.Nodes, func(n backends.Node) bool {
				return n.Name == "Password" && n.Is(backends.Secret)
			})
	})
}

func TestAWindowIsBroughtForwardPastOneWhoseTitleHoldsItsOwn(t *testing.T) {
	t.Parallel()
	d := rig.NewDesktop(t)
	const decoy = "Notes on " + clinic.Name
	d.Start("xmessage", "-title", decoy, "Call the lab")
	d.Xdotool("search", "--sync", "--onlyvisible", "--name", decoy)
	clinicrig.Open(t, d, dbrig.SQLite(t), "--signed-in")
	s := subject(t, d, guestrig.NewArena(t, d).URL+"?view=tree", clinic.Name, backends.Tree)
	front := func() string { return strings.TrimSpace(d.Xdotool("getactivewindow", "getwindowname")) }
	d.Run("wmctrl", "-F", "-a", decoy)
	rig.Eventually(t, "the other window to be in front", func() bool { return front() == decoy })

	// The server fails calls that overlap.
	var calls errgroup.Group
	for range 3 {
		calls.Go(func() error { return s.Activate(rig.Context(t), s.Window) })
	}
	rig.Check(t, calls.Wait())
	if front() == decoy {
		t.Error("the other window is still in front")
	}
}

func TestTheContractOnAnArenaWithoutATree(t *testing.T) {
	t.Parallel()
	d := rig.NewDesktop(t)
	editor := d.Start("env", "NO_AT_BRIDGE=1", guestrig.Python, "../linux/testdata/gtk.py", "--editor")
	arena := guestrig.NewArena(t, d)
	arena.NoTree.Store(true)
	s := subject(t, d, arena.URL, "Editor", backends.Pixels)
	s.Stored = func(context.Context) (string, error) {
		out := "Note=\n" + editor.Output()
		last, _, _ := strings.Cut(out[strings.LastIndex(out, "Note=")+len("Note="):], "\n")
		return strings.ReplaceAll(last, `\n`, "\n"), nil
	}
	rig.Contract(t, s, backendtest.Core)

	ctx := rig.Context(t)
	text := `"); import os; os._exit(1) # ''' \n {0} <Zoë>`
	rig.Check(t, s.Send(ctx, backends.Text(text)))
	d.AwaitLine(editor, "<Zoë>") // The text is pasted, and copying empties the clipboard first.
	rig.Check(t, s.Send(ctx, backends.Chord{Mods: backends.Primary, Key: "a"}))
	copied, err := s.Backend.(pixel.Clipboard).Copied(ctx, func() error {
		return s.Send(ctx, backends.Chord{Mods: backends.Ctrl, Key: "c"})
	})
	if copied != text {
		t.Errorf("the editor holds %q: %v", copied, err)
	}
	rig.Check(t, s.Send(ctx, backends.Drag{From: backends.Point{X: 640, Y: 400}, To: backends.Point{X: 600, Y: 380}}))
	rig.Check(t, s.Send(ctx, backends.Scroll{At: backends.Point{X: 640, Y: 400}, DX: 1, DY: -2}))

	if log := arena.Log(); strings.Contains(log, "_exit") || !strings.Contains(log, `"Drag"`) {
		t.Errorf("the server's log holds what was typed, or nothing: %.2000s", log)
	}
	rig.Check(t, s.Close())
	if left := d.Run("xclip", "-o", "-selection", "clipboard"); left != "" {
		t.Errorf("the clipboard still holds %q", left)
	}
}

func TestTheContractThroughOurOwnServer(t *testing.T) {
	t.Parallel()
	d := rig.NewDesktop(t)
	app := clinicrig.Open(t, d, dbrig.SQLite(t), "--signed-in")
	native, err := linux.OpenEnv(t.Context(), d.Env())
	rig.Check(t, err)
	t.Cleanup(func() { native.Close() })
	handler, err := waa.NewServer(native, token)
	rig.Check(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	clinicrig.Contract(t, subject(t, d, server.URL, clinic.Name, backends.Tree), app.Stop)
}
