//go:build linux

package mac

import (
	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/test/rig/clinicrig"
)

// ClinicCorner is where the practice app's window opens.
var ClinicCorner = backends.Point{X: 120, Y: 60}

// OpenClinic runs the practice app, with the arguments of clinicrig.Model.
func (m *Mac) OpenClinic(url string, config clinic.Config, changed ...string) *App {
	m.t.Helper()
	return m.Show(clinic.Name, clinicrig.Model(m.t, url, config, changed...), ClinicCorner)
}
