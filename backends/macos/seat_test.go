//go:build linux

package macos_test

import (
	"context"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/macos"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/clinic"
	"github.com/reprise/reprise/internal/rig"
	"github.com/reprise/reprise/internal/rig/dbrig"
	"github.com/reprise/reprise/internal/rig/mac"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

// seat is a backend attached to an application on a stand-in Mac.
type seat struct {
	*macos.Backend
	t   testing.TB
	ctx context.Context
	mac *mac.Mac
	app *mac.App
	db  *dbrig.DB
}

func options(m *mac.Mac) macos.Options { return macos.Options{Libraries: m.Libraries()} }

func attach(t testing.TB, m *mac.Mac, app *mac.App, title string) *seat {
	t.Helper()
	s := &seat{t: t, ctx: rig.Context(t), mac: m, app: app}
	var err error
	s.Backend, err = macos.Open(s.ctx, options(m))
	rig.Check(t, err)
	t.Cleanup(func() { rig.Check(t, s.Close()) })
	windows, err := s.Windows(s.ctx)
	rig.Check(t, err)
	w, err := target.Pin(windows, title, "")
	rig.Check(t, err)
	rig.Check(t, s.Attach(s.ctx, w.ID))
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

func (s *seat) screen() *target.Screen {
	s.t.Helper()
	snapshot, err := s.Snapshot(s.ctx, backends.Showing)
	rig.Check(s.t, err)
	rig.Check(s.t, snapshot.Validate())
	return &target.Screen{Snapshot: snapshot}
}

// find gives the one element that fits a target, written as in a flow.
func (s *seat) find(what string) (*target.Screen, int) {
	s.t.Helper()
	var want bundles.Target
	_, err := strictyaml.Decode("target", []byte(what), &want)
	rig.Check(s.t, err)
	screen := s.screen()
	i, err := target.Resolve(screen, &want, bundles.Values{})
	rig.Check(s.t, err)
	return screen, i
}

// do runs steps, written as in a flow, and gives the first stop.
func (s *seat) do(steps ...string) error {
	s.t.Helper()
	driver := replay.NewDriver(s.Backend, bundles.Values{})
	for _, text := range steps {
		var step bundles.Step
		_, err := strictyaml.Decode("step", []byte(text), &step)
		rig.Check(s.t, err)
		if err := driver.Do(s.ctx, &step); err != nil {
			return err
		}
	}
	return nil
}

// record records what a person does.
func (s *seat) record(person func()) (events []backends.Event, err error) {
	ctx, stop := context.WithCancel(s.ctx)
	defer stop()
	err = s.Record(ctx, func(e backends.Event) {
		if e.Kind == backends.Listening {
			go func() { person(); stop() }()
		} else {
			events = append(events, e)
		}
	})
	<-ctx.Done()
	return events, err
}
