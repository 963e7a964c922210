package fleet

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/test/rig/user"
)

func TestOneAcceptedCodeFreesTheWholeFleet(t *testing.T) {
	w := newWard(t, "--signed-in")
	w.office.Edit("visit/contract.yaml", user.VisitCodes, "")
	w.add("monday", 12)
	w.ended(w.start()...)
	if saved, done := len(
		w.office.Clinic.Findings().Visits,
	), w.status().Lists[0].Done; saved == 0 || saved > len(w.desks) ||
		done > 0 {
		t.Fatalf("%d visits were saved and %d are done:\n%s", saved, done, w.run("", "queue", "status"))
	}
	w.run(
		"done",
		"verify",
		"ledger",
		"accept",
		w.store.Text(t, "SELECT min(id) FROM attempts WHERE state = 'held'"),
		"--reason",
		"The chart says Vaccination",
	)
	w.ended(w.start()...)
	w.wantAllDone()
	w.run("", "queue", "pull", "shared/visit")
	if contract := w.office.Read(
		"shared/visit/contract.yaml",
	); !strings.Contains(
		contract,
		"choice: Vaccination, code: VAC",
	) {
		t.Errorf("the shared contract is\n%s", contract)
	}
}
