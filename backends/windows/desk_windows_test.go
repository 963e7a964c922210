package windows_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lxn/win"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows"
	"github.com/reprise/reprise/test/rig"
)

func TestScreenBringsBackAMinimisedWindow(t *testing.T) {
	f := start(t, backends.Pixels)
	win.ShowWindow(win.HWND(f.window), win.SW_MINIMIZE)
	rig.Eventually(t, "the window to go", func() bool { return f.snapshot().Bounds().Empty() })
	f.activate()
	rig.Eventually(t, "the window to return", func() bool { return f.snapshot().Bounds().H > 500 })
}

func TestScreenSendsNothingBehindTheLockScreen(t *testing.T) {
	f := start(t, backends.Pixels)
	program, err := os.ReadFile(formPath(t))
	rig.Check(t, err)
	lockApp := filepath.Join(filepath.Dir(formPath(t)), "LockApp.exe")
	rig.Check(t, os.WriteFile(lockApp, program, 0o700))
	if f.desk(backends.Point{}).Locked {
		t.Fatal("the screen counts as locked from the start")
	}
	startProgram(t, backends.Pixels, lockApp, "gallery")
	err = f.Send(t.Context(), backends.Click{At: f.place(`button "Go"`)})
	if backends.MaybeSent(err) || !f.desk(backends.Point{}).Locked {
		t.Errorf("Send = %v, and Desk = %+v", err, f.desk(backends.Point{}))
	}
}

// Under Wine a desktop with no window is black, as a capture is in a session that nobody looks at.
func TestBareWineLacksUIAutomationAndDoctorSaysSo(t *testing.T) {
	if _, err := windows.Open(t.Context()); !errors.Is(err, backends.ErrNoTree) {
		t.Errorf("Open = %v", err)
	}
	missing := func() (names []string) {
		for _, a := range windows.Doctor(t.Context()) {
			if !a.OK && a.Fix != "" {
				names = append(names, a.Name)
			}
		}
		return names
	}
	rig.Eventually(t, "a black screen", func() bool { return slices.Contains(missing(), "screen capture") })
	start(t, backends.Pixels)
	rig.Eventually(t, "only the tree to be missing", func() bool {
		return strings.Join(missing(), ", ") == "element tree"
	})
}
