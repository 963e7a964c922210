//go:build linux

package linux_test

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux"
	"github.com/reprise/reprise/test/rig"
)

func TestTheDesk(t *testing.T) {
	t.Parallel()
	open(t).parts(t,
		part{"touched", touched}, part{"drag", drag}, part{"tooltip", tooltip}, part{"scrolled away", scrolledAway},
		part{
			"locked",
			locked,
		}, part{"moving window", moving}, part{"negative origin", negativeOrigin}, part{"covered", covered})
}

// shield stands in for a lock screen that is part of the compositor, and so has no window.
type shield struct{ up atomic.Bool }

func (s *shield) GetActive() (bool, *dbus.Error) { return s.up.Load(), nil }

func TestALockScreenWithoutAWindowIsKnownFromTheSessionBus(t *testing.T) {
	t.Parallel()
	d := rig.NewDesktop(t)
	session, err := dbus.Connect(d.SessionBus)
	rig.Check(t, err)
	defer session.Close()
	var lock shield
	rig.Check(t, session.Export(&lock, "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver"))
	for _, name := range []string{"org.freedesktop.ScreenSaver", "org.gnome.Shell"} { // the first refuses to answer
		rig.Check(t, second(session.RequestName(name, 0)))
	}
	screen, err := linux.OpenScreen(t.Context(), d.Env())
	rig.Check(t, err)
	defer screen.Close()
	for _, up := range []bool{false, true, false} {
		lock.up.Store(up)
		if desk, err := screen.Desk(rig.Context(t), backends.Point{}); err != nil || desk.Locked != up {
			t.Errorf("with the lock %v, the desk is %+v, %v", up, desk, err)
		}
	}
}

func touched(f *form) {
	since := func(start time.Time) bool { return f.deskAt(backends.Point{}).Touched.After(start) }
	f.click(backends.RoleTextbox, "Name")
	f.send(backends.Text("Aё"), backends.Scroll{At: f.at(backends.RoleLabel, "Name"), DY: 2},
		backends.Drag{From: f.at(backends.RoleLabel, "Name"), To: f.at(backends.RoleLabel, "PIN")})
	if since(time.Time{}) {
		f.t.Fatal("the backend takes its own input for a person's")
	}
	for _, action := range []string{"mousemove_relative 3 0", "key shift", "click 4"} {
		last := f.deskAt(backends.Point{}).Touched
		f.desk.Xdotool(strings.Fields(action)...)
		if !since(last) {
			f.t.Errorf("xdotool %s goes unnoticed", action)
		}
	}
}

func drag(f *form) {
	f.send(backends.Drag{From: f.at(backends.RoleButton, "Source"), To: f.at(backends.RoleButton, "Target")})
	f.hear("dropped=parcel")
}

func tooltip(f *form) {
	conn, root := f.connect()
	hint := f.at(backends.RoleButton, "Hint")
	target := f.find(backends.RoleButton, "Edit").Bounds.Center()
	top := func() xproto.Window {
		hit, err := xproto.TranslateCoordinates(conn, root, root, int16(target.X), int16(target.Y)).Reply()
		rig.Check(f.t, err)
		return hit.Child
	}
	frame := top()
	f.send(backends.Scroll{At: hint})
	rig.Eventually(f.t, "the tooltip to cover the button", func() bool { return top() != frame })
	desk := f.deskAt(target)
	s := f.snapshot()
	if desk.Top.ID != f.window.ID || len(s.Windows) != 1 {
		f.t.Errorf("a tooltip counts as a window: %+v, %+v", desk.Top, s.Windows)
	}
	f.send(backends.Click{At: target})
	f.hear("pressed=Edit")
}

func scrolledAway(f *form) {
	for _, name := range []string{"Far 11", "Far 0"} {
		far := f.find(backends.RoleButton, name)
		if !far.Is(backends.Offscreen) || !f.read(far.Ref).Is(backends.Offscreen) {
			f.t.Errorf("%+v counts as in view", far)
		}
		rig.Check(f.t, f.Reveal(f.ctx, far.Ref, 0))
		f.click(backends.RoleButton, name)
		f.hear("pressed=" + name)
	}
}

func grab(t testing.TB, conn *xgb.Conn, w xproto.Window) {
	rig.Eventually(t, "the keyboard and mouse to be free", func() bool {
		reply, err := xproto.GrabKeyboard(conn, true, w, xproto.TimeCurrentTime, xproto.GrabModeAsync, xproto.GrabModeAsync).
			Reply()
		rig.Check(t, err)
		pointer, err := xproto.GrabPointer(conn, false, w, 0, xproto.GrabModeAsync, xproto.GrabModeAsync, 0, 0, xproto.TimeCurrentTime).
			Reply()
		rig.Check(t, err)
		return reply.Status == xproto.GrabStatusSuccess && pointer.Status == xproto.GrabStatusSuccess
	})
}

func locked(f *form) {
	middle := f.window.Bounds.Center()
	unlock := f.lock()
	if desk := f.deskAt(middle); !desk.Locked || desk.Top.Ours {
		f.t.Errorf("under a lock screen the desk is %+v", desk)
	}
	unlock()
	if desk := f.deskAt(middle); desk.Locked || !desk.Top.Ours {
		f.t.Errorf("after the lock screen the desk is %+v", desk)
	}
}

func moving(f *form) {
	start := f.find(backends.RoleButton, "Go")
	before := f.rest()
	f.click(backends.RoleButton, "Slide")
	f.hear("slid=")
	f.holds(start, "move with its window", func(n backends.Node) bool { return n.Bounds.X == start.Bounds.X+100 })
	if f.serial() < before+2 {
		f.t.Error("the move does not count as a change")
	}
	f.click(backends.RoleButton, "Go")
	f.hear("pressed=Go")
}

func negativeOrigin(f *form) {
	f.moveTo(backends.Point{X: -200, Y: 40})
	hidden := f.at(backends.RoleButton, "Go")
	err := f.Send(f.ctx, backends.Click{At: hidden})
	if hidden.X >= 0 || err == nil || backends.MaybeSent(err) || f.deskAt(hidden).Top.ID != 0 {
		f.t.Errorf("a click at %v gives %v, and must not land on the screen's edge", hidden, err)
	}
	frame, err := f.Capture(f.ctx, f.window.Bounds)
	if err != nil || frame.Area.X != 0 || frame.Area.W != f.window.Bounds.W-200 {
		f.t.Errorf("a picture of %v: %v", f.window.Bounds, err)
	}
	f.click(backends.RoleButton, "Hint")
	f.hear("pressed=Hint")
	f.moveTo(backends.Point{X: 100, Y: 40})
}

func covered(f *form) {
	at := f.at(backends.RoleButton, "Go")
	before := f.rest()
	other := f.beside()
	desk := f.deskAt(at)
	if desk.Top.ID != other.window.ID || desk.Front.ID != other.window.ID || desk.Top.Ours || desk.Front.Ours ||
		desk.Locked {
		f.t.Errorf("under another program's window the desk is %+v", desk)
	}
	if s := f.snapshot(); len(s.Windows) != 1 || s.Serial == before {
		f.t.Errorf("after losing the focus, the serial is still %d or the windows are wrong: %+v", before, s.Windows)
	}
	if f.Activate(f.ctx, other.window.ID) == nil || !errors.Is(f.Activate(f.ctx, 1), backends.ErrGone) {
		f.t.Error("Activate accepts another program's window, or one that does not exist")
	}
	rig.Check(f.t, f.Activate(f.ctx, f.window.ID))
	if desk := f.deskAt(at); desk.Top.ID != f.window.ID || desk.Front.ID != f.window.ID {
		f.t.Errorf("after Activate the desk is %+v", desk)
	}

	f.desk.Xdotool("windowminimize", "--sync", fmt.Sprint(f.window.ID))
	rig.Eventually(f.t, "the window to leave the screen", func() bool {
		windows, err := f.Windows(f.ctx)
		return err == nil && len(windows) == 1
	})
	rig.Check(f.t, f.Activate(f.ctx, f.window.ID))
	f.holds(f.find(backends.RoleButton, "Go"), "slide back to its place", func(n backends.Node) bool {
		return n.Bounds.Center() == at
	})
	f.send(backends.Click{At: at})
	f.hear("pressed=Go")
}
