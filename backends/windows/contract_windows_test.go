package windows_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/backendtest"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/clinicrig"
)

func TestTreeMeetsTheContract(t *testing.T) {
	// Wine 8 lacks the call with which t.TempDir removes files.
	dir, err := os.MkdirTemp("", "clinic")
	rig.Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	f := startProgram(t, backends.Tree, formPath(t), "-db", "sqlite:"+filepath.Join(dir, "clinic.db"))
	person := open(t, backends.Pixels)
	rig.Check(t, person.Attach(t.Context(), f.window))
	clinicrig.Contract(t, &backendtest.Subject{Backend: f.Backend, Window: f.window, Person: person.Send},
		f.process.Stop)
}
