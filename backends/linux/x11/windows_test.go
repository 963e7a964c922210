//go:build linux

package x11_test

import (
	"slices"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux/x11"
	"github.com/reprise/reprise/test/rig"
)

// The test plays a window manager that is held up between showing a frame and marking the window in it.
func TestAWindowIsFoundWhenItsFrameShowedFirst(t *testing.T) {
	d := rig.NewDesktop(t)
	screen, err := x11.Open(t.Context(), d.Display)
	rig.Check(t, err)
	defer screen.Close()
	show := func(parent xproto.Window) (*xgb.Conn, xproto.Window) {
		conn, err := xgb.NewConnDisplay(d.Display)
		rig.Check(t, err)
		t.Cleanup(conn.Close)
		if parent == 0 {
			parent = xproto.Setup(conn).DefaultScreen(conn).Root
		}
		w, err := xproto.NewWindowId(conn)
		rig.Check(t, err)
		xproto.CreateWindow(conn, 0, w, parent, 0, 0, 200, 100, 0, xproto.WindowClassInputOutput, 0,
			xproto.CwOverrideRedirect, []uint32{1})
		rig.Check(t, xproto.MapWindowChecked(conn, w).Check())
		return conn, w
	}
	listed := func(id xproto.Window) bool {
		windows, err := screen.Windows(t.Context())
		rig.Check(t, err)
		return slices.ContainsFunc(windows, func(w backends.Window) bool { return w.ID == backends.WindowID(id) })
	}
	manager, frame := show(0)
	_, window := show(frame)
	if !listed(frame) {
		t.Fatal("the frame does not show")
	}
	state, err := xproto.InternAtom(manager, false, 8, "WM_STATE").Reply()
	rig.Check(t, err)
	normal := []byte{1, 0, 0, 0, 0, 0, 0, 0}
	mark := xproto.ChangePropertyChecked(manager, xproto.PropModeReplace, window, state.Atom, state.Atom, 32, 2, normal)
	rig.Check(t, mark.Check())
	if !listed(window) {
		t.Error("the window is not listed")
	}
}
