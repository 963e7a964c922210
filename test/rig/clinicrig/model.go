package clinicrig

import (
	"testing"

	"github.com/reprise/reprise/practice/changes"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/test/rig"
)

const patients = 40

// Model runs the application in the test's own process, for a face to draw. It creates and fills the
// database at a URL if need be. The changes are those that `reprise practice --change` takes.
func Model(t testing.TB, url string, config clinic.Config, changed ...string) *clinic.App {
	t.Helper()
	for _, name := range changed {
		change, err := changes.Parse(name)
		rig.Check(t, err)
		config.Changes = append(config.Changes, change)
	}
	db, err := records.Open(t.Context(), url)
	rig.Check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	rig.Check(t, db.Seed(t.Context(), patients, 1))
	model, err := clinic.New(t.Context(), db, config)
	rig.Check(t, err)
	return model
}
