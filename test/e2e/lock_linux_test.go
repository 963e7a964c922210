package e2e

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/godbus/dbus/v5"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

func TestNoPasswordIsTypedAtARealLockScreen(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart()
	locker := n.Start("env", "-u", "WAYLAND_DISPLAY", "i3lock", "--nofork", "--debug")
	n.AwaitLine(locker, "redraw_screen")
	n.Enter(user.Visit).Want(replay.Halted, "The screen is locked", "Nothing was written")
	const heard = "current password = "
	n.Xdotool("key", "z")
	n.AwaitLine(locker, heard)
	if _, typed, _ := strings.Cut(locker.Output(), heard); !strings.HasPrefix(typed, "z\n") {
		t.Errorf("the lock screen got %q", typed)
	}
}

// shield stands in for GNOME's lock screen, which has no window. Keys that are sent past it reach the application.
type shield struct{ up atomic.Bool }

func (s *shield) GetActive() (bool, *dbus.Error) { return s.up.Load(), nil }

func TestTypingEndsWhenTheSessionSaysThatItIsLocked(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in")
	session, err := dbus.Connect(n.SessionBus)
	rig.Check(t, err)
	defer session.Close()
	var lock shield
	rig.Check(t, session.Export(&lock, "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver"))
	_, err = session.RequestName("org.gnome.Shell", 0)
	rig.Check(t, err)

	long := user.Visit
	long.Note = strings.Repeat("A long note gives the lock time.\n", 500)
	watcher := n.Person(clinic.Name)
	_, result := n.Begin("visit", user.VisitParams(long))
	watcher.See("{role: textbox, mentioning: lock}")
	lock.up.Store(true)
	result().Want(replay.Halted, "The screen is locked", `"Note"`, "Nothing was written")
	n.WantSaved()
}
