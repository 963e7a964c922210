package clinicrig

import (
	"testing"

	"github.com/reprise/reprise/backends/backendtest"
	"github.com/reprise/reprise/test/rig"
)

// Contract runs the backend contract on the practice app, which is signed in and has 40 patients.
func Contract(t *testing.T, s *backendtest.Subject, quit func()) {
	form := backendtest.Form{
		Header:  "MRN",
		Rows:    40,
		Menu:    "Help",
		Item:    "About",
		Dismiss: "OK",
		Open:    "New visit",
		Option:  "Lab work",
		Quit:    quit,
	}
	rig.Contract(t, s, form.Checks())
}
