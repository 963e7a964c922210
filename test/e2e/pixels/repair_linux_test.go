package pixels

import (
	"testing"

	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
)

func TestChangedScreensAreRepairedOnTheRecordCheck(t *testing.T) {
	t.Parallel()
	for _, change := range []string{"notice-at-start", "notice-mid-flow", "relabel-button"} {
		t.Run(change, func(t *testing.T) {
			s := newSeat(t, 1000, 700).withVisit()
			s.Clinic.Restart("--signed-in", "--change", change)
			if stop := s.enter(visit("MR-1045")).Want(replay.Halted); stop.Repair == "" {
				t.Fatalf("no fix was proposed: %s", stop.Reason)
			}
			if p := s.AwaitProposal(); p.Basis != repair.RecordCheck {
				t.Errorf("the basis is %s", p.Basis)
			}
			s.Terminal(80, 24, "review").Await("[a] approve").Press("a").Await("Approved")
			s.Clinic.Restart("--signed-in", "--change", change)
			s.enter(visit("MR-1045")).Want(replay.Verified)
			s.WantSaved(visit("MR-1045"))
		})
	}
}

func TestANewClickIsRefusedWithoutARecordCheck(t *testing.T) {
	t.Parallel()
	s := newSeat(t, 1000, 700).withVisit()
	s.Clinic.Restart("--signed-in", "--change", "notice-mid-flow", "--patients", "3400", "--sort", "MRN")
	// No character of this number has a look-alike, so the run gets as far as the notice.
	stop := s.enter(visit("MR-43377"), "--profile", "demo").
		Want(replay.Halted, "no record check covers the flow", "the profile is demo")
	if stop.Repair != "" {
		t.Errorf("a fix was proposed: %s", stop.Reason)
	}
	s.WantSaved()
}
