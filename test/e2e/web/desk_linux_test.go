package web

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/backends/browser"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/chromium"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

// serve starts the web face afresh at a new address, with flags of `reprise practice`, and gives its URL.
func serve(n *user.Nurse, flags ...string) string {
	n.Clinic.Restart(append(flags, "--web=127.0.0.1:0")...)
	_, url, _ := strings.Cut(n.AwaitLine(n.Clinic.Process, clinic.ReadyLine), " at ")
	return url
}

// record has a nurse show a visit with the real mouse and keyboard, in a browser that fills the screen.
func record(t testing.TB, d *rig.Desktop) (n *user.Nurse, files bundles.Files) {
	n = user.NewNurseAt(t, d, dbrig.SQLite(t))
	url := serve(n)
	address, quit := chromium.Start(t, d, "--kiosk", url)
	defer quit()
	d.AwaitWindow(clinic.Name)
	eyes, err := browser.Open(rig.Context(t), browser.Options{URL: url, Browser: address})
	rig.Check(t, err)
	n.Eyes = eyes
	n.Env = append(n.Env, "REPRISE_BROWSER="+address)
	n.Record(
		"visit",
		clinic.Name,
		append(user.Params{"mrn": "MR-1042", "follow_up": "yes"}.Flags(), "--backend", "browser", "--url", url),
		func(p *user.Person) {
			p.Pause = 400 * time.Millisecond
			user.ShowVisit(p)
		},
	)
	n.ListCodes()
	n.Clinic.Stop()
	files, err = bundles.ReadFiles(filepath.Join(n.Dir, "visit"))
	rig.Check(t, err)
	return n, files
}

// seat gives a nurse with a fresh database the recorded bundle, and a browser to start or to attach to.
func seat(t testing.TB, d *rig.Desktop, db *dbrig.DB, files bundles.Files, browser string) *user.Nurse {
	n := user.NewNurseAt(t, d, db)
	n.Env = append(n.Env, "REPRISE_BROWSER="+browser, "REPRISE_HEADLESS=1")
	rig.Check(t, files.Write(filepath.Join(n.Dir, "visit")))
	return n
}
