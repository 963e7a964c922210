//go:build linux

package mac

import (
	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/clinic"
	"github.com/reprise/reprise/internal/clinic/changes"
	"github.com/reprise/reprise/internal/clinic/records"
	"github.com/reprise/reprise/internal/rig"
)

// ClinicCorner is where the practice app's window opens, unless a test moves it.
var ClinicCorner = backends.Point{X: 120, Y: 60}

// OpenClinic runs the practice app at its sign-in or, as the config says, signed in. It creates and
// fills the database at a URL if need be. The changes are those that `reprise practice --change` takes.
func (m *Mac) OpenClinic(url string, config clinic.Config, changed ...string) *App {
	m.t.Helper()
	ctx := m.t.Context()
	for _, name := range changed {
		change, err := changes.Parse(name)
		rig.Check(m.t, err)
		config.Changes = append(config.Changes, change)
	}
	db, err := records.Open(ctx, url)
	rig.Check(m.t, err)
	m.t.Cleanup(func() { _ = db.Close() })
	const patients = 40
	rig.Check(m.t, db.Seed(ctx, patients, 1))
	model, err := clinic.New(ctx, db, config)
	rig.Check(m.t, err)
	return m.Show(clinic.Name, model, ClinicCorner)
}

// Move puts the application's main window somewhere else. Call it outside Do.
func (a *App) Move(to backends.Point) {
	a.mac.Do(func() {
		frame := &a.windows("AXWindow")[0].Frame
		frame.X, frame.Y = to.X, to.Y
	})
}
