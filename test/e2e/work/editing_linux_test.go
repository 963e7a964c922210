package work

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig/user"
)

func wantSaid(t *testing.T, said string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(said, text) {
			t.Fatalf("want %q in:\n%s", text, said)
		}
	}
}

func TestAStepThatDoesNotMatchIsExplainedAndMendedInATerminal(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in")
	saved := n.Clinic.Findings().Visits
	n.Edit("visit/flow.yaml", "name: New visit}\n", "name: New appointment}\n")

	wantSaid(t, n.Reprise("inspect", "--window", clinic.Name).Stdout, "{role: button, name: New visit}")
	const why = `But for its name, it would fit the button "New visit"`
	wantSaid(t, n.Reprise("inspect", "visit", "--step", "2").Stdout, why)
	wantSaid(t, n.Reprise("inspect", "visit").Stdout, "Give one with --param mrn=VALUE", why)

	stepping := n.Terminal(
		120,
		30,
		append([]string{"run", "visit", "--step"}, user.VisitParams(user.Visit).Flags()...)...)
	stepping.Await("Next, 1/8", user.Visit.MRN, "It fits the row").Press("Enter")
	stepping.Await("Next, 2/8", why).Press("q", "Enter").Await("Nothing was written", "exit 3")

	term := n.Terminal(80, 24, "edit", "visit").Await("Reprise edit")
	if !strings.Contains(term.Screen(), "[Steps") {
		term.Press("Tab")
	}
	term.Await("[Steps 8]").Press("j", "j").Await(`▌ 3. type {reason}`, "▶Reason")
	term.Press("x").Await("✗") // The contract checks its value.
	term.Press("r", "C-u", "complaint", "Enter").Await("type {complaint}", "Saved")
	term.Press("f", "Cough", "Enter").Await(`type "Cough"`).Press("u").Await("type {complaint}", "Undone")
	term.Press("d", "Check-up", "Enter").Await(`"Check-up" unless it is given`)
	term.Press("j", "j", "m", "TEL=Phone call", "Enter").Await("Saved")
	term.Press("g", "j", "s").Await("select the last").Press("Enter").Await("Show these steps again", "Ctrl-C")
	p := n.Person(clinic.Name)
	p.Button("New visit")
	p.See("{role: textbox, label: Reason}")
	p.Consider()
	term.Press("C-c").Await("exit 0")

	n.Clinic.Restart("--signed-in")
	visit := user.Visit
	visit.Reason = "Check-up"
	visit.Kind = "TEL"
	params := user.VisitParams(visit).With("type", "tel")
	delete(params, "reason")
	n.Run("visit", params).Want(replay.Verified)
	n.WantSaved(append(saved, visit)...)
}
