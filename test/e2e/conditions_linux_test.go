package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

func TestTheFlowVerifiesOnAScreenThatLooksDifferent(t *testing.T) {
	for name, c := range map[string]struct {
		flags, env []string
		mrn        string
		screen     desktop.Options
		then       func(*user.Nurse)
	}{
		"sorted":      {flags: []string{"--sort", "Name"}},
		"10,000 rows": {flags: []string{"--patients", "10000"}, mrn: "MR-49001"},
		"dark":        {env: []string{"GTK_THEME=Adwaita:dark"}},
		"large font":  {env: []string{"GDK_DPI_SCALE=1.4"}},
		"scale 2":     {env: []string{"GDK_SCALE=2"}, screen: desktop.Options{Width: 2560, Height: 1600}},
		"French keys": {then: func(n *user.Nurse) { n.Desktop.Run("setxkbmap", "fr") }},
		"scrolled": {flags: []string{"--patients", "300"}, then: func(n *user.Nurse) {
			at := n.Person(clinic.Name).See("{role: row, showing: MR-1044}").Center()
			n.Xdotool("mousemove", fmt.Sprint(at.X), fmt.Sprint(at.Y), "click", "--repeat", "30", "--delay", "5", "5")
		}},
		"moved and resized": {then: func(n *user.Nurse) {
			w := n.AwaitWindow(clinic.Name)
			n.Xdotool("windowsize", "--sync", w.ID, "760", "480", "windowmove", "--sync", w.ID, "430", "260")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := user.NewNurseAt(t, rig.NewDesktopWith(t, c.screen), dbrig.SQLite(t)).GiveVisit()
			n.Clinic.Env = c.env
			n.Clinic.Restart(append(c.flags, "--signed-in")...)
			if c.then != nil {
				c.then(n)
			}
			visit := user.Visit
			if c.mrn != "" {
				visit.MRN = c.mrn
			}
			n.Enter(visit).Want(replay.Verified)
			n.WantSaved(visit)
		})
	}
}

func TestARecordThatIsNotExactlyOneStops(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in", "--patients", "200", "--double", user.Visit.MRN)
	n.Enter(user.Visit).Want(replay.Halted, "2 elements fit", user.Visit.MRN, "Nothing was written")
	n.Run("visit", user.VisitParams(user.Visit).With("mrn", "MR-104")).
		Want(replay.Halted, `no row showing "MR-104"`, "Nothing was written")
	n.WantSaved()
}

func TestADisabledButtonStops(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in", "--fault", "disabled-save")
	n.Enter(user.Visit).Want(replay.Halted, `click button "Save"`, "disabled", "Nothing was written")
	n.WantSaved()
}

func TestAWindowOverTheButtonStops(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in")
	button := n.Person(clinic.Name).See("{role: button, name: New visit}")
	n.Start("xmessage", "-title", "Stock prices", "-geometry",
		fmt.Sprintf("%dx%d+%d+%d", button.W+40, button.H+40, button.X-20, button.Y-40), "up")
	n.Desktop.Run("wmctrl", "-i", "-r", n.Xdotool("search", "--sync", "--onlyvisible", "--name", "Stock prices"), "-b",
		"add,above")
	n.Enter(user.Visit).Want(replay.Halted, `"Stock prices" covers it`, "Nothing was written")
	n.WantSaved()
}

func TestStolenFocusStops(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in")
	n.Start("xmessage", "-title", "Chat", "-geometry", "60x40+0+0", "hello")
	thief := n.Xdotool("search", "--sync", "--onlyvisible", "--name", "Chat")
	long := user.Visit
	long.Note = strings.Repeat("A long note gives the thief time.\n", 500)
	watcher := n.Person(clinic.Name)
	_, result := n.Begin("visit", user.VisitParams(long))
	watcher.See("{role: textbox, mentioning: thief}")
	n.Xdotool("windowactivate", thief)
	result().Want(replay.Halted, `"Chat" took the focus`, "Nothing was written")
	n.WantSaved()
}

func TestBadInputIsRefusedInOneLine(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in")
	good := user.VisitParams(user.Visit)
	refused := func(want string, params user.Params, flags ...string) {
		t.Helper()
		out := n.Reprise(append(append([]string{"run", "visit"}, params.Flags()...), flags...)...)
		if out.Code != 2 || out.Stdout != "" || strings.Count(out.Stderr, "\n") != 1 ||
			!strings.Contains(out.Stderr, want) ||
			strings.Contains(out.Stderr, "s3cret") {
			t.Errorf("want one line with %q, got %+v", want, out)
		}
	}
	refused("no value for date", user.Params{"mrn": "MR-1044"})
	refused(`did you mean "note"`, good.With("ntoe", "x"))
	refused("not a date", good.With("date", "9 March"))
	refused("not one of", good.With("type", "Surgery"))
	refused("127.0.0.1", good, "--db", fmt.Sprintf("postgres://nurse:s3cret@127.0.0.1:%d/clinic", rig.FreePort(t)))
	refused("missing.db", good, "--db", "sqlite:missing.db")
	refused("REPRISE_EVIDENCE_RECIPIENTS", good, "--profile", "regulated")
	n.Clinic.Stop()
	refused("start the application", good)
	n.Edit("visit/flow.yaml", "identity:", "identiy:")
	refused(`the nearest valid key is "identity"`, good)
	n.WantSaved()
}
