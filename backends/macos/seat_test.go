//go:build linux

package macos_test

import (
	"context"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/macos"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/driving"
	"github.com/reprise/reprise/test/rig/mac"
)

// seat is a backend attached to an application on a stand-in Mac.
type seat struct {
	*macos.Backend
	*driving.Driver
	ctx context.Context
	mac *mac.Mac
	app *mac.App
	db  *dbrig.DB
}

func options(m *mac.Mac) macos.Options { return macos.Options{Libraries: m.Libraries()} }

func attach(t testing.TB, m *mac.Mac, app *mac.App, title string) *seat {
	t.Helper()
	s := &seat{ctx: rig.Context(t), mac: m, app: app}
	var err error
	s.Backend, err = macos.Open(s.ctx, options(m))
	rig.Check(t, err)
	t.Cleanup(func() { rig.Check(t, s.Close()) })
	windows, err := s.Windows(s.ctx)
	rig.Check(t, err)
	w, err := target.Pin(windows, title, "")
	rig.Check(t, err)
	rig.Check(t, s.Attach(s.ctx, w.ID))
	s.Driver = driving.New(t, s.Backend)
	return s
}

func atClinic(t testing.TB, m *mac.Mac, config clinic.Config, changes ...string) *seat {
	t.Helper()
	db := dbrig.SQLite(t)
	s := attach(t, m, m.OpenClinic(db.URL, config, changes...), clinic.Name)
	s.db = db
	return s
}

// inWindow attaches to an application whose one window holds the given elements.
func inWindow(t testing.TB, m *mac.Mac, frame backends.Rect, elements ...*mac.Element) *seat {
	t.Helper()
	app := m.Launch("Sample")
	m.Do(func() { app.Open((&mac.Element{Role: "AXWindow", Title: "Sample", Frame: frame}).Holding(elements...)) })
	return attach(t, m, app, "Sample")
}

var signedIn = clinic.Config{SignedIn: true}
