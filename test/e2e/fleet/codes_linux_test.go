package fleet

import (
	"strings"
	"testing"
)

func TestOneAcceptedCodeFreesTheWholeFleet(t *testing.T) {
	s := newSite(t, "--signed-in")
	s.office.ForgetCodes()
	s.add("monday", 12)
	s.ended(s.start()...)
	saved := len(s.office.Clinic.Findings().Visits)
	done := s.status().Lists[0].Done
	if saved == 0 || saved > len(s.desks) || done > 0 {
		t.Fatalf("%d visits were saved and %d are done:\n%s", saved, done, s.run("", "queue", "status"))
	}
	held := s.store.Text(t, "SELECT min(id) FROM attempts WHERE state = 'held'")
	s.run("done", "verify", "ledger", "accept", held, "--reason", "The chart says Vaccination")
	s.ended(s.start()...)
	s.wantAllDone()
	s.run("", "queue", "pull", "shared/visit")
	contract := s.office.Read("shared/visit/contract.yaml")
	if !strings.Contains(contract, "choice: Vaccination, code: VAC") {
		t.Errorf("the shared contract is\n%s", contract)
	}
}
