//go:build linux

package x11

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

// saver is a desktop's screen saver, as the session bus names it.
type saver struct{ owner, iface string }

var knownSavers = []saver{
	{"org.gnome.Shell", "org.gnome.ScreenSaver"},
	{"org.freedesktop.ScreenSaver", "org.freedesktop.ScreenSaver"}, // KDE's
	{"org.cinnamon.ScreenSaver", "org.cinnamon.ScreenSaver"},
	{"org.mate.ScreenSaver", "org.mate.ScreenSaver"},
	{"org.xfce.ScreenSaver", "org.xfce.ScreenSaver"},
}

// savers are the screen savers that run in a session. One that is part of the compositor has no window.
type savers struct {
	session *atspi.Conn

	mu      sync.Mutex
	running []saver
	listed  time.Time
}

// listEvery is how often the bus is asked which run. One may start after a worker has, or only when it is needed.
const listEvery = time.Second

// findSavers gives nil when there is no session bus.
func findSavers(ctx context.Context, address string) *savers {
	session, err := atspi.Join(ctx, address, nil)
	if err != nil {
		return nil
	}
	s := &savers{session: session}
	s.list(ctx)
	return s
}

// list gives those that run, or that ran when the bus last answered.
func (s *savers) list(ctx context.Context) []saver {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.listed) < listEvery {
		return s.running
	}
	s.listed = time.Now()
	var running []saver
	for _, known := range knownSavers {
		asked := s.session.Call(atspi.Daemon, atspi.Request(atspi.Daemon.Bus, "NameHasOwner", known.owner))
		owned, err := atspi.Await[int32](ctx, asked)
		if err != nil {
			return s.running
		}
		if owned != 0 {
			running = append(running, known)
		}
	}
	s.running = running
	return running
}

// active reports whether a saver hides the desktop. Some services of these names do not answer that question.
func (s *savers) active(ctx context.Context) (bool, error) {
	if s == nil {
		return false, nil
	}
	for _, running := range s.list(ctx) {
		path := dbus.ObjectPath("/" + strings.ReplaceAll(running.iface, ".", "/"))
		asked := s.session.Call(atspi.Object{Bus: running.owner, Path: path}, atspi.Request(running.iface, "GetActive"))
		on, err := atspi.Await[int32](ctx, asked)
		if _, refused := errors.AsType[atspi.Refusal](err); err != nil && !refused {
			return false, fmt.Errorf("ask whether the screen is locked: %w", err)
		}
		if on != 0 {
			return true, nil
		}
	}
	return false, nil
}

func (s *savers) close() {
	if s != nil {
		s.session.Close()
	}
}
