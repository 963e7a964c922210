package approval_test

import (
	"testing"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/repair/approval"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/verifier"
)

func halted(step int, cause driver.Cause) *replay.Result {
	return &replay.Result{
		Outcome: replay.Halted,
		Stop:    &driver.Stop{Cause: cause},
		Steps:   []replay.StepResult{{Position: replay.Position{Step: step}}},
	}
}

func refuted(safeToRetry bool) *replay.Result {
	check := &verifier.Result{Verdict: verifier.Refuted, SafeToRetry: safeToRetry}
	return &replay.Result{Outcome: replay.Reconcile, Checks: []*verifier.Result{check}}
}

func TestWhatARunTellsOfACanary(t *testing.T) {
	const counted, ignored, reverted = "counted", "ignored", "reverted"
	expectation := func(s *shop) *repair.Proposal {
		return s.change(0, func(step *bundles.Step) { step.Expect = button("Details") })
	}
	relabelAgain := func(s *shop) *repair.Proposal { return s.relabel(0, "Create") }
	otherStep := func(s *shop) *repair.Proposal { return s.relabel(1, "More") }
	for name, c := range map[string]struct {
		// canary relabels the first step unless it is set.
		canary, further func(*shop) *repair.Proposal
		result          *replay.Result
		want            string
	}{
		"verified":                    {result: &replay.Result{Outcome: replay.Verified}, want: counted},
		"unverified":                  {result: &replay.Result{Outcome: replay.Unverified}, want: counted},
		"done before":                 {result: &replay.Result{Outcome: replay.Verified, AlreadyDone: true}, want: ignored},
		"a refuted save":              {result: refuted(false), want: reverted},
		"a save that wrote nothing":   {result: refuted(true), want: ignored},
		"its target is missing":       {result: halted(1, driver.Missing), want: reverted},
		"its target is covered":       {result: halted(1, driver.Covered), want: ignored},
		"another step stops":          {result: halted(2, driver.Missing), want: ignored},
		"another change explains it":  {result: halted(1, driver.Unexpected), further: otherStep, want: ignored},
		"it would be relabelled anew": {result: halted(1, driver.Missing), further: relabelAgain, want: reverted},
		"its expectation is not met":  {canary: expectation, result: halted(1, driver.Unexpected), want: reverted},
		"a target that it left alone": {canary: expectation, result: halted(1, driver.Missing), want: ignored},
	} {
		s := newShop(t)
		canary := s.relabel(0, "Add")
		if c.canary != nil {
			canary = c.canary(s)
		}
		s.approve(canary)
		var further *repair.Proposal
		if c.further != nil {
			further = c.further(s)
		}
		out, err := s.Observe(t.Context(), s.bundle(), c.result, further)
		rig.Check(t, err)
		p := s.stored(canary)
		var got string
		switch {
		case p.State == repair.Reverted && len(out) == 1 && s.flow() == flow:
			got = reverted
		case p.State == repair.Canary && p.Successes == 1:
			got = counted
		case p.State == repair.Canary && p.Successes == 0:
			got = ignored
		}
		if got != c.want {
			t.Errorf("%s: it is %s with %d successes; want the run %s", name, p.State, p.Successes, c.want)
		}
	}
}

func TestARunThatBeganBeforeTheApprovalDoesNotCount(t *testing.T) {
	s := newShop(t)
	before := s.bundle()
	p := s.approve(s.relabel(0, "Add"))
	_, err := s.Observe(t.Context(), before, refuted(false), nil)
	if got := s.stored(p).State; err != nil || got != repair.Canary {
		t.Errorf("it is %s: %v", got, err)
	}
}

func TestACanaryIsAdoptedAfterItsRunsAndThenStays(t *testing.T) {
	s := newShop(t)
	p := s.approve(s.relabel(0, "Add"))
	for run := range approval.CanaryRuns {
		if got := s.stored(p).State; got != repair.Canary {
			t.Fatalf("after %d runs it is %s", run, got)
		}
		_, err := s.Observe(t.Context(), s.bundle(), &replay.Result{Outcome: replay.Verified}, nil)
		rig.Check(t, err)
	}
	_, err := s.Observe(t.Context(), s.bundle(), refuted(false), nil)
	if got := s.stored(p); err != nil || got.State != repair.Adopted || got.Evidence == nil {
		t.Errorf("it is %s with the evidence %v: %v", got.State, got.Evidence, err)
	}
}
